/* Plays the OpenCL driver of the maker whose id is in the file `vendor`, well enough for the quick
   profile. Transfers are real copies that last as long as they would at a simulated rate. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>
#include "machine.h"

enum { NVIDIA = 0x10de, AMD = 0x1002 };
#define BYTES_PER_NANOSECOND 0.8
static cl_icd_dispatch calls;
typedef struct { void *dispatch; int card; cl_uint *data; cl_ulong start, end; char name[8]; cl_ulong arguments[4]; } object;
static object platform = {&calls};

static object *new_object(cl_int *status) {
  object *made = calloc(1, sizeof *made);
  made->dispatch = &calls;
  if (status) *status = 0;
  return made;
}

static int answer(const void *value, size_t size, size_t room, void *to, size_t *written) {
  if (to && room < size) return CL_INVALID_VALUE;
  if (to) memcpy(to, value, size);
  if (written) *written = size;
  return 0;
}
#define TEXT(text) return answer(text, strlen(text) + 1, room, to, written)
#define VALUE(type, ...) return answer((type[]){__VA_ARGS__}, sizeof (type[]){__VA_ARGS__}, room, to, written)
#define BY_MAKER(nvidia, amd, intel) (setting("vendor", -1) == NVIDIA ? nvidia : setting("vendor", -1) == AMD ? amd : intel)

static int platforms(cl_uint room, object **to, cl_uint *count) {
  start_driver();
  if (setting("no-fabric", -1) || setting("no-devices", -1)) return CL_PLATFORM_NOT_FOUND_KHR;
  if (to) *to = &platform;
  if (count) *count = 1;
  return 0;
}

static int platform_info(object *unused, cl_uint query, size_t room, void *to, size_t *written) {
  switch (query) {
    case CL_PLATFORM_NAME: TEXT(BY_MAKER("NVIDIA CUDA", "AMD Accelerated Parallel Processing", "Intel(R) OpenCL Graphics"));
    case CL_PLATFORM_VERSION: TEXT("OpenCL 3.0 stand-in");
    default: TEXT("cl_khr_icd");
  }
}

static int devices(object *unused, cl_device_type type, cl_uint room, card **to, cl_uint *count) {
  /* With a card in MIG mode, NVIDIA's driver lists one device at the most. */
  unsigned listed = setting("mig", -1) ? 1 : card_count - setting("hidden", -1);
  if (!(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT))) return CL_DEVICE_NOT_FOUND;
  for (unsigned i = 0; to && i < room && i < listed; i++) (to[i] = &cards[i])->dispatch = &calls;
  if (count) *count = listed;
  return 0;
}

static int device_info(card *device, cl_uint query, size_t room, void *to, size_t *written) {
  unsigned domain, bus, slot, function, peer_count = 0;
  card *peers[MOST_CARDS];
  sscanf(device->pci, "%x:%x:%x.%x", &domain, &bus, &slot, &function);
  for (unsigned i = 0; i < card_count; i++) {
    if (&cards[i] != device && direct(device - cards, i)) peers[peer_count++] = &cards[i];
  }
  switch (query) {
    case CL_DEVICE_TYPE: VALUE(cl_ulong, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID: VALUE(cl_uint, setting("vendor", -1));
    case CL_DEVICE_GLOBAL_MEM_SIZE: case CL_DEVICE_MAX_MEM_ALLOC_SIZE: VALUE(cl_ulong, 8ULL << 30);
    case CL_DEVICE_NAME: TEXT("Simulated card");
    case CL_DRIVER_VERSION: TEXT(BY_MAKER("580.10", "3581.0 (HSA1.1,LC)", "24.35"));
    case CL_DEVICE_VERSION: TEXT("OpenCL 2.0");
    case CL_DEVICE_EXTENSIONS:
      TEXT(setting("vendor", -1) == AMD ? "cl_amd_device_attribute_query cl_amd_copy_buffer_p2p" : "cl_khr_pci_bus_info cl_khr_device_uuid");
    case 0x410F: VALUE(cl_uint, domain, bus, slot, function);
    case 0x106A: VALUE(cl_uint, 1, domain, bus, slot);
    case 0x4037: VALUE(cl_uchar, 1, [21] = bus, slot, function);
    case 0x4088: VALUE(cl_uint, peer_count);
    case 0x4089: return answer(peers, peer_count * sizeof *peers, room, to, written);
    default: return CL_INVALID_VALUE;
  }
}

static object *context(void *properties, cl_uint count, card **devices, void *notify, void *data, cl_int *status) {
  FILE *mark = open_file("open", *devices - cards, "w");
  fprintf(mark, "%d", getpid());
  fclose(mark);
  return new_object(status);
}

static object *queue(object *context, card *device, cl_ulong properties, cl_int *status) {
  object *made = new_object(status);
  made->card = device - cards;
  return made;
}

static object *buffer(object *context, cl_ulong flags, size_t size, void *host, cl_int *status) {
  object *made = new_object(status);
  made->data = aligned_alloc(4096, size + 4096);
  return made;
}

static cl_ulong now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Cards that are open behind one switch share its rate. */
static int move(object *queue, void *to, const void *from, size_t size, object **event) {
  int sharing = 1;
  for (unsigned i = 0; i < card_count; i++) {
    int pid = cards[i].uplink == cards[queue->card].uplink ? setting("open", i) : 0;
    sharing += pid && pid != getpid() && !kill(pid, 0);
  }
  object *done = new_object(NULL);
  done->start = now();
  done->end = done->start + 1 + sharing * size / BYTES_PER_NANOSECOND;
  if (size) memcpy(to, from, size);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){done->end / 1000000000, done->end % 1000000000}, NULL);
  if (event) *event = done;
  return 0;
}

#define WAITING cl_uint waiting, void *list, object **event
static int upload(object *queue, object *to, cl_bool block, size_t offset, size_t size, void *from, WAITING) {
  return move(queue, to->data, from, size, event);
}
static int download(object *queue, object *from, cl_bool block, size_t offset, size_t size, void *to, WAITING) {
  return move(queue, to, from->data, size, event);
}
static int copy(object *queue, object *from, object *to, size_t from_offset, size_t to_offset, size_t size, WAITING) {
  return move(queue, to->data, from->data, size, event);
}
static void *map(object *queue, object *memory, cl_bool block, cl_ulong flags, size_t offset, size_t size, WAITING, cl_int *status) {
  *status = move(queue, NULL, NULL, 0, event);
  return memory->data;
}
static int unmap(object *queue, object *memory, void *region, WAITING) { return move(queue, NULL, NULL, 0, event); }

static object *program(object *context, cl_uint count, char **source, size_t *lengths, cl_int *status) { return new_object(status); }

static object *kernel(object *program, const char *name, cl_int *status) {
  object *made = new_object(status);
  strncpy(made->name, name, sizeof made->name - 1);
  return made;
}

static int set_argument(object *kernel, cl_uint index, size_t size, const void *value) {
  memcpy(&kernel->arguments[index], value, size);
  return 0;
}

/* What `fill` and `check` of kernels.cl do. */
static int launch(object *queue, object *kernel, cl_uint dimensions, void *offset, void *global, void *local, WAITING) {
  cl_uint *data = ((object *)kernel->arguments[0])->data, seed = kernel->arguments[2];
  int filling = !strcmp(kernel->name, "fill");
  for (cl_uint i = 0; i < kernel->arguments[1] / 4; i++) {
    cl_uint word = (((i + (i >> 16) * 40503u + seed) & 0xffffu) + 1u) * 0x9e3779b1u;
    word = (word ^ (word >> 15)) * 0x85ebca6bu;
    if (filling) data[i] = word;
    if (data[i] != word) *((object *)kernel->arguments[3])->data = 4 * i;
  }
  return move(queue, NULL, NULL, 0, event);
}

static int event_time(object *event, cl_uint query, size_t room, void *to, size_t *written) {
  VALUE(cl_ulong, query == CL_PROFILING_COMMAND_END ? event->end : event->start);
}

static int nothing(void) { return 0; }
static int unknown(void) { return CL_INVALID_VALUE; }
static void *extension(object *unused, const char *name) { return strcmp(name, "clEnqueueCopyBufferP2PAMD") ? NULL : (void *)copy; }

void *clGetExtensionFunctionAddress(const char *name) {
  for (size_t i = 0; i < sizeof calls / sizeof(void *); i++) ((void **)&calls)[i] = nothing;
#define CALL(name, function) calls.name = (void *)function
  CALL(clGetPlatformInfo, platform_info);
  CALL(clGetDeviceIDs, devices);
  CALL(clGetDeviceInfo, device_info);
  CALL(clCreateContext, context);
  CALL(clCreateCommandQueue, queue);
  CALL(clCreateBuffer, buffer);
  CALL(clCreateProgramWithSource, program);
  CALL(clCreateKernel, kernel);
  CALL(clGetKernelWorkGroupInfo, unknown);
  CALL(clSetKernelArg, set_argument);
  CALL(clEnqueueNDRangeKernel, launch);
  CALL(clEnqueueWriteBuffer, upload);
  CALL(clEnqueueReadBuffer, download);
  CALL(clEnqueueCopyBuffer, copy);
  CALL(clEnqueueMapBuffer, map);
  CALL(clEnqueueUnmapMemObject, unmap);
  CALL(clGetEventProfilingInfo, event_time);
  CALL(clGetExtensionFunctionAddressForPlatform, extension);
  return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)platforms : !strcmp(name, "clGetPlatformInfo") ? (void *)platform_info : NULL;
}
