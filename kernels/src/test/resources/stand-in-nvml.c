/* Plays NVML for a host with two cards, of which the first has an MPS server and one client. */
#include <stdio.h>
#include <string.h>

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, VERSION_MISMATCH = 25 };
typedef struct { unsigned pid; unsigned long long bytes; unsigned gpu_instance, compute_instance; } process;
typedef struct { unsigned version; unsigned long long total, reserved, free, used; } memory;
static int cards[2];

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, int **card) { *card = &cards[index]; return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, int **card) {
  *card = &cards[0];
  return strcmp(pci, "0000:17:00.0") ? NOT_FOUND : 0;
}
int nvmlDeviceGetComputeRunningProcesses_v3(int *card, unsigned *count, process *list) {
  *count = 2;
  list[0] = (process){40, 30 << 20, -1, -1};
  list[1] = (process){41, 5ULL << 30, -1, -1};
  return 0;
}
int nvmlDeviceGetMPSComputeRunningProcesses_v3(int *card, unsigned *count, process *list) {
  *count = 1;
  list[0] = (process){41, 5ULL << 30, -1, -1};
  return 0;
}
int nvmlSystemGetProcessName(unsigned pid, char *name, unsigned length) {
  snprintf(name, length, "nvidia-cuda-mps-server");
  return pid == 40 ? 0 : NOT_FOUND;
}
int nvmlDeviceGetMemoryInfo_v2(int *card, memory *out) {
  out->used = 6ULL << 30;
  return out->version == (sizeof *out | 2 << 24) ? 0 : VERSION_MISMATCH;
}
int nvmlDeviceGetUtilizationRates(int *card, unsigned *percents) { percents[0] = 80; percents[1] = 5; return 0; }
int nvmlDeviceGetComputeMode(int *card, unsigned *mode) { *mode = 3; return 0; }
int nvmlDeviceGetSerial(int *card, char *serial, unsigned length) { return NOT_SUPPORTED; }
int nvmlDeviceGetPcieReplayCounter(int *card, unsigned *count) { *count = 3000000000u; return 0; }
int nvmlDeviceGetTemperature(int *card, unsigned sensor, unsigned *celsius) { *celsius = 91; return 0; }
/* Idle, which is no reason, and both kinds of thermal slowdown. */
int nvmlDeviceGetCurrentClocksThrottleReasons(int *card, unsigned long long *bits) { *bits = 0x61; return 0; }
int nvmlDeviceGetPcieThroughput(int *card, unsigned direction, unsigned *kilobytes) {
  *kilobytes = card == &cards[1] && direction == 1 ? 20000000 : 0;
  return 0;
}
int nvmlDeviceGetPersistenceMode(int *card, unsigned *mode) { *mode = 0; return 0; }

/* As on Blackwell: two of three NVLinks are up and lead to a switch, and only the newer fields exist. */
typedef struct { unsigned id, scope; long long times[2]; unsigned type, status; unsigned long long value; } field;
int nvmlDeviceGetNvLinkState(int *card, unsigned link, unsigned *up) { *up = link < 2; return link < 3 ? 0 : 2; }
int nvmlDeviceGetNvLinkRemoteDeviceType(int *card, unsigned link, unsigned *type) { *type = 2; return 0; }
int nvmlDeviceGetFieldValues(int *card, int count, field *wanted) {
  wanted->type = 3;
  wanted->value = wanted->id == 215 ? 7 : wanted->id == 164 ? 50000 : 0;
  wanted->status = wanted->value ? 0 : NOT_SUPPORTED;
  return 0;
}
