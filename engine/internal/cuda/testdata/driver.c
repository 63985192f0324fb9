/* A stand-in for NVIDIA's driver, with its functions' published signatures. Its one GPU is host memory. Copies wait on
 * the stream until it is synchronised, and every call needs the context to be current on its thread. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_CONTEXT = 201 };
#define CHECK(condition) if (!(condition)) return INVALID_VALUE
#define IN_CONTEXT if (current != &context) return INVALID_CONTEXT

static const size_t capacity = 1 << 20;
static char context, stream;
static __thread void *current;
static size_t live; /* allocations, streams and context references */
static struct { void *to; const void *from; size_t size; } queue[16];
static int queued;

int cuInit(unsigned flags) { return getenv("FAKE_NO_GPU") ? NO_DEVICE : flags; }
int cuGetErrorString(int code, const char **text) {
  *text = code == OUT_OF_MEMORY ? "out of memory" : code == NO_DEVICE ? "no CUDA-capable device is detected" : NULL;
  return *text ? OK : INVALID_VALUE;
}
int cuDeviceGetCount(int *count) { *count = 1; return OK; }
int cuDeviceGet(int *device, int index) { CHECK(index == 0); *device = 7; return OK; }
int cuDeviceGetName(char *name, int size, int device) { CHECK(device == 7); snprintf(name, size, "Fake, %zu live", live); return OK; }
int cuDeviceGetAttribute(int *value, int which, int device) {
  CHECK(device == 7 && (which == 75 || which == 76));
  *value = which == 75 ? 8 : 6;
  return OK;
}
int cuDevicePrimaryCtxRetain(void **out, int device) { CHECK(device == 7); live++; *out = &context; return OK; }
int cuDevicePrimaryCtxRelease_v2(int device) { CHECK(device == 7); live--; return OK; }
int cuCtxSetCurrent(void *to) { current = to; return OK; }
int cuStreamCreate(void **out, unsigned flags) { IN_CONTEXT; CHECK(flags <= 1); live++; *out = &stream; return OK; }
int cuStreamDestroy_v2(void *on) { CHECK(on == &stream); live--; return OK; }
int cuMemGetInfo_v2(size_t *available, size_t *total) { IN_CONTEXT; *available = capacity / 2; *total = capacity; return OK; }
int cuMemAlloc_v2(uint64_t *address, size_t size) {
  IN_CONTEXT;
  if (size > capacity) return OUT_OF_MEMORY;
  live++;
  *address = (uint64_t)malloc(size);
  return OK;
}
int cuMemFree_v2(uint64_t address) { IN_CONTEXT; live--; free((void *)address); return OK; }
int cuMemHostAlloc(void **start, size_t size, unsigned flags) { IN_CONTEXT; CHECK(!flags); live++; *start = calloc(1, size); return OK; }
int cuMemFreeHost(void *start) { IN_CONTEXT; live--; free(start); return OK; }

static int enqueue(void *to, const void *from, size_t size, void *on) {
  IN_CONTEXT;
  CHECK(on == &stream && queued < 16);
  queue[queued].to = to, queue[queued].from = from, queue[queued++].size = size;
  return OK;
}
int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size, void *on) { return enqueue((void *)to, from, size, on); }
int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size, void *on) { return enqueue(to, (void *)from, size, on); }
int cuStreamSynchronize(void *on) {
  CHECK(on == &stream);
  for (int i = 0; i < queued; i++) memcpy(queue[i].to, queue[i].from, queue[i].size);
  queued = 0;
  return OK;
}
