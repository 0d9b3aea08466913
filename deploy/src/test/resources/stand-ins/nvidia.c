/* Plays libcuda's copies between cards, and NVML, for cards that are idle unless `job` says otherwise. */
#include "machine.h"

enum { INVALID_ARGUMENT = 2, NOT_FOUND = 6 };
static int enabled[MOST_CARDS][MOST_CARDS];
static card *current;
static double clock_millis;

int cuInit(void) { return setting("no-fabric", -1) ? 802 : 0; }
int cuDeviceGetByPCIBusId(int *device, const char *pci) { return (*device = card_at(pci)) < 0; }
int cuCtxCreate_v2(card **context, unsigned flags, int device) { current = *context = &cards[device]; return 0; }
int cuCtxSetCurrent(card *context) { current = context; return 0; }
int cuCtxSynchronize(void) { return 0; }
int cuMemAlloc_v2(void **memory, size_t size) { *memory = malloc(size); return 0; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) { memcpy(to, from, size); return 0; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { memcpy(to, from, size); return 0; }
int cuDeviceCanAccessPeer(int *can, int from, int to) { *can = direct(from, to); return 0; }
int cuCtxEnablePeerAccess(card *peer, unsigned flags) { enabled[current - cards][peer - cards] = 1; return 0; }
int cuStreamCreate(void **stream, unsigned flags) { *stream = current; return 0; }
int cuStreamSynchronize(void *stream) { return 0; }
int cuStreamWaitEvent(void *stream, double *event, unsigned flags) { return 0; }
int cuEventCreate(double **event, unsigned flags) { *event = malloc(sizeof **event); return 0; }
int cuEventRecord(double *event, void *stream) { *event = clock_millis; return 0; }
int cuEventElapsedTime(float *millis, double *start, double *end) { *millis = *end - *start; return 0; }

/* 20 GB/s for each NVLink, and 0.5 GB/s unless access is enabled both ways. */
int cuMemcpyPeerAsync(void *to, card *receiver, const void *from, card *sender, size_t size, void *stream) {
  int links = sender->nvlinks < receiver->nvlinks ? sender->nvlinks : receiver->nvlinks;
  /* New content differs in every word, so a repeated copy need not move anything. */
  if (memcmp(to, from, 4)) memcpy(to, from, size);
  clock_millis += size / (enabled[sender - cards][receiver - cards] && enabled[receiver - cards][sender - cards] ? links * 20e6 : 0.5e6);
  return 0;
}

int nvmlInit_v2(void) { start_driver(); return setting("vendor", -1) != 0x10de || setting("no-devices", -1); }
int nvmlDeviceGetPersistenceMode(card *device, unsigned *on) { *on = !setting("slow-start", -1); return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = card_count; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, card **device) { *device = &cards[index]; return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, card **device) { *device = cards + card_at(pci); return card_at(pci) < 0 ? NOT_FOUND : 0; }
int nvmlDeviceGetPciInfo_v3(card *device, char *info) { sprintf(info + 36, "0000%s", device->pci); return 0; }
int nvmlDeviceGetComputeRunningProcesses_v3(card *device, unsigned *count, unsigned long long *list) {
  /* The file `job` gives the MiB that a job holds. */
  list[1] = (unsigned long long)setting("job", -1) << 20;
  *count = list[1] > 0;
  return 0;
}
int nvmlDeviceGetMPSComputeRunningProcesses_v3(card *device, unsigned *count, void *list) { *count = 0; return 0; }
int nvmlDeviceGetMemoryInfo_v2(card *device, unsigned long long *memory) { memory[4] = (unsigned long long)setting("job", -1) << 20; memory[3] = (8ULL << 30) - memory[4]; return 0; }
int nvmlDeviceGetComputeMode(card *device, unsigned *mode) { *mode = 0; return 0; }
int nvmlDeviceGetPerformanceState(card *device, unsigned *state) { *state = setting("job", -1) ? 0 : 8; return 0; }
int nvmlDeviceGetPcieThroughput(card *device, int direction, unsigned *kilobytes) { *kilobytes = setting("traffic", -1); return 0; }
int nvmlDeviceGetUtilizationRates(card *device, unsigned *percents) { percents[0] = setting("job", -1) ? 99 : 0; return 0; }
int nvmlDeviceGetMigMode(card *device, unsigned *now, unsigned *next) { *now = setting("mig", -1) == device - cards + 1; return 0; }
int nvmlDeviceGetNvLinkState(card *device, int link, unsigned *active) { *active = link < device->nvlinks; return link < 18 ? 0 : INVALID_ARGUMENT; }
int nvmlDeviceGetNvLinkErrorCounter(card *device, int link, int counter, unsigned long long *count) { *count = 1; return 0; }
