/* A stand-in for NVIDIA's driver, with its functions' published signatures. Its two GPUs are host memory, which starts as
 * NaN. It is as unhelpful as a real one may be:
 *  - Work is done as late as can be: only when the host waits for it, and only what that wait depends on.
 *  - A copy's destination is spoilt as early as can be: as soon as nothing holds its stream back.
 *  - Every call needs a context to be current on its thread, and a stream needs its own. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_CONTEXT = 201, LAUNCH_FAILED = 719, CAPTURING = 900, SPOILT = 901 };
#define CHECK(condition) if (!(condition)) return INVALID_VALUE
#define IN_CONTEXT if (!current) return INVALID_CONTEXT

static const size_t capacity = (size_t)16 << 30;
static char contexts[2]; /* the primary ones */
static __thread void *current, *pushed_over[256]; /* GStreamer leaves one pushed for each codec that a GPU lacks */
static __thread int pushed;
static _Atomic size_t live; /* allocations, streams, events, graphs, modules and context references */
static _Atomic size_t bytes_up, bytes_down, launches;

int cuInit(unsigned flags) { return getenv("FAKE_NO_GPU") ? NO_DEVICE : flags; }
int cuGetErrorString(int code, const char **text) {
  *text = code == OUT_OF_MEMORY ? "out of memory"
        : code == NO_DEVICE     ? "no CUDA-capable device is detected"
        : code == LAUNCH_FAILED ? "unspecified launch failure"
        : code == CAPTURING     ? "operation not permitted when stream is capturing"
                                : NULL;
  return *text ? OK : INVALID_VALUE;
}
int cuDeviceGetCount(int *count) { *count = 2; return OK; }
#ifndef FIRST_DEVICE
#define FIRST_DEVICE 7 /* a handle need not be an index */
#endif
#define CHECK_DEVICE CHECK(device == FIRST_DEVICE || device == FIRST_DEVICE + 1)
int cuDeviceGet(int *device, int index) { CHECK(index == 0 || index == 1); *device = FIRST_DEVICE + index; return OK; }
int cuDeviceGetName(char *name, int size, int device) { CHECK_DEVICE; snprintf(name, size, "Fake, %zu live", live); return OK; }
int cuDeviceGetAttribute(int *value, int which, int device) {
  CHECK_DEVICE;
  CHECK(which == 14 || which == 18 || which == 75 || which == 76);
  *value = which == 14 ? 512 : which == 18 ? !!getenv("FAKE_INTEGRATED") : which == 75 ? 8 : 6;
  return OK;
}
int cuDevicePrimaryCtxRetain(void **out, int device) { CHECK_DEVICE; live++; *out = &contexts[device - FIRST_DEVICE]; return OK; }
int cuDevicePrimaryCtxRelease_v2(int device) { CHECK_DEVICE; live--; return OK; }
int cuCtxSetCurrent(void *to) { current = to; return OK; }
int cuCtxPushCurrent_v2(void *to) { CHECK(pushed < 256); pushed_over[pushed++] = current, current = to; return OK; }
int cuCtxPopCurrent_v2(void **was) {
  CHECK(pushed > 0);
  if (was) *was = current;
  current = pushed_over[--pushed];
  return OK;
}

static void *made(size_t size) { return live++, calloc(1, size); }
static int released(void *object) { IN_CONTEXT; live--; free(object); return OK; }

int cuMemGetInfo_v2(size_t *available, size_t *total) {
  IN_CONTEXT;
  *available = getenv("FAKE_INTEGRATED") ? 1 : capacity / 2, *total = capacity;
  return OK;
}
int cuMemAlloc_v2(uint64_t *address, size_t size) {
  IN_CONTEXT;
  if (size > capacity) return OUT_OF_MEMORY;
  live++;
  *address = (uint64_t)aligned_alloc(256, size / 256 * 256 + 256);
#ifdef UNSPOILT /* for kernels that write nothing; large blocks come as zeros, and cost nothing until they are touched */
  memset((void *)*address, 0, size < 64 << 20 ? size : 0);
#else
  memset((void *)*address, 0xff, size < 1 << 30 ? size : 0); /* a default pool of frames would take seconds */
#endif
  return OK;
}
int cuMemFree_v2(uint64_t address) { return released((void *)address); }
int cuMemHostAlloc(void **start, size_t size, unsigned flags) { IN_CONTEXT; CHECK(!flags); *start = made(size); return OK; }
int cuMemFreeHost(void *start) { return released(start); }

/* Streams. The kinds of work that a graph can hold are numbered as its nodes are. */
enum { KERNEL, COPY, HOST_CALL = 3, RECORD = 100, WAIT };
typedef struct stream stream;
typedef struct { stream *on; size_t number; } point; /* reached when that stream has done so many items */
typedef struct work {
  int kind, from_host, spoilt;
  void *to;
  const void *from;
  size_t size;
  int (*call)(uintptr_t);
  uintptr_t argument;
  point awaited;
  struct work *next;
} work;
typedef struct { work *first, *last; } list;
struct stream { void *context; list pending, *captured; _Atomic size_t queued; size_t done; };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stream streams[1024];
static _Atomic int stream_count;
static int failure;

static int reached(point p) { return !p.on || p.on->done >= p.number; }

static void append(list *to, work w) {
  work *added = memcpy(malloc(sizeof w), &w, sizeof w);
  added->next = NULL;
  *(to->first ? &to->last->next : &to->first) = added;
  to->last = added;
}

static void pop(stream *s) {
  work *w = s->pending.first;
  s->pending.first = w->next, s->done++;
  free(w);
}

/* Passes every record and wait that can be passed, and spoils what is about to be written. */
static void start_what_can(void) {
  for (int i = 0; i < stream_count; i++) {
    work *w = streams[i].pending.first;
    if (w && (w->kind == RECORD || (w->kind == WAIT && reached(w->awaited)))) pop(&streams[i]), i = -1;
    else if (w && w->kind == COPY && !w->spoilt) memset(w->to, 0xff, w->size), w->spoilt = 1;
  }
}

static void reach(point p) {
  while (!reached(p)) {
    work *w = p.on->pending.first;
    if (w->kind == WAIT) {
      reach(w->awaited);
    } else {
      if (w->kind == COPY) memcpy(w->to, w->from, w->size);
      else if (w->call(w->argument) && w->kind == KERNEL) failure = LAUNCH_FAILED;
      pop(p.on);
    }
    start_what_can();
  }
}

static int await(point p) {
  IN_CONTEXT;
  pthread_mutex_lock(&lock);
  reach(p);
  int result = failure;
  failure = OK;
  pthread_mutex_unlock(&lock);
  return result;
}

static int enqueue(stream *s, work w) {
  IN_CONTEXT;
  CHECK(s >= streams && s < streams + stream_count);
  if (s->context != current) return INVALID_CONTEXT;
  if (s->captured && w.kind >= RECORD) return CAPTURING;
  pthread_mutex_lock(&lock);
  append(s->captured ? s->captured : &s->pending, w);
  s->queued += !s->captured;
  start_what_can();
  pthread_mutex_unlock(&lock);
  return OK;
}

static stream *new_stream(void *context) {
  stream *s = &streams[stream_count++];
  return s->context = context, s;
}
int cuStreamCreate(stream **out, unsigned flags) { IN_CONTEXT; CHECK(flags <= 1 && stream_count < 1000); live++; *out = new_stream(current); return OK; }
int cuStreamDestroy_v2(stream *s) { CHECK(!s->pending.first); live--; return OK; }
int cuStreamSynchronize(stream *s) { return !s ? OK : s->captured ? CAPTURING : await((point){s, s->queued}); }

static int copy(void *to, const void *from, size_t size, int from_host, stream *s) {
  return enqueue(s, (work){.kind = COPY, .to = to, .from = from, .size = size, .from_host = from_host});
}
int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size, stream *s) { bytes_up += size; return copy((void *)to, from, size, 1, s); }
int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size, stream *s) { bytes_down += size; return copy(to, (void *)from, size, 0, s); }
int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size, stream *s) { return copy((void *)to, (void *)from, size, 0, s); }
int cuMemcpyAsync(uint64_t to, uint64_t from, size_t size, stream *s) { CHECK(!getenv("FAKE_NO_PEERS")); return cuMemcpyDtoDAsync_v2(to, from, size, s); }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { IN_CONTEXT; bytes_down += size; memcpy(to, (void *)from, size); return OK; }

/* Not the driver's: what machine.go calls. A block of stand_in_put has its size before it, and what it is to hold after. */
void *stand_in_context(void) { return malloc(1); }
stream *stand_in_stream(void *context) { return new_stream(context ? context : contexts); }
void *stand_in_put(void *context, stream *s, const void *data, size_t size) {
  size_t *head = malloc(sizeof size + 2 * size);
  char *block = (char *)(head + 1);
  *head = size;
  if (!s) return memcpy(block, data, size);
  cuCtxPushCurrent_v2(context ? context : contexts);
  if (copy(memset(block, 0xff, size), memcpy(block + size, data, size), size, 0, s)) abort();
  cuCtxPopCurrent_v2(&context);
  return block;
}
void stand_in_free(size_t *block) { explicit_bzero(block, block[-1]), free(block - 1); }
size_t stand_in_count(int which) { return (size_t[]){bytes_up, bytes_down, launches, live}[which]; }

/* Not the driver's: queues a function as a kernel, which fails by returning other than 0, or as a callback on the host. */
int stand_in_launch(stream *s, int (*call)(uintptr_t), uintptr_t argument, int on_host) {
  return enqueue(s, (work){.kind = on_host ? HOST_CALL : KERNEL, .call = call, .argument = argument});
}

/* An event is the point of its last record. Each item of a stream takes a millisecond. */
int cuEventCreate(point **out, unsigned flags) { IN_CONTEXT; CHECK(flags <= 3); *out = made(sizeof(point)); return OK; }
int cuEventDestroy_v2(point *event) { return released(event); }
int cuEventRecord(point *event, stream *s) {
  if (s == (stream *)1) return OK; /* the null stream, on which nothing is ever queued */
  int result = enqueue(s, (work){.kind = RECORD});
  if (result == OK) *event = (point){s, s->queued};
  return result;
}
int cuStreamWaitEvent(stream *s, point *event, unsigned flags) { CHECK(!flags); return enqueue(s, (work){.kind = WAIT, .awaited = *event}); }
int cuEventSynchronize(point *event) { return await(*event); }
int cuEventElapsedTime(float *milliseconds, point *start, point *end) {
  IN_CONTEXT;
  pthread_mutex_lock(&lock);
  int known = start->on && start->on == end->on && reached(*start) && reached(*end);
  pthread_mutex_unlock(&lock);
  CHECK(known);
  *milliseconds = end->number - start->number;
  return OK;
}

/* A graph is a list of work, and an executable graph points to one. */
int cuStreamBeginCapture_v2(stream *s, int mode) { IN_CONTEXT; CHECK(mode == 2 && !s->captured); s->captured = made(sizeof(list)); return OK; }
int cuGraphDestroy(list *graph);
static _Atomic int captures_to_spoil;
void stand_in_spoil(int count) { captures_to_spoil = count; }
int cuStreamEndCapture(stream *s, list **graph) {
  CHECK(s->captured);
  *graph = s->captured, s->captured = NULL;
  if (!captures_to_spoil) return OK;
  captures_to_spoil--, cuGraphDestroy(*graph), *graph = NULL;
  return SPOILT;
}
int cuGraphGetNodes(list *graph, work **nodes, size_t *count) {
  *count = 0;
  for (work *w = graph->first; w; w = w->next, ++*count)
    if (nodes) nodes[*count] = w;
  return OK;
}
int cuGraphNodeGetType(work *node, int *kind) { *kind = node->kind; return OK; }
int cuGraphMemcpyNodeGetParams(work *node, char params[200]) {
  CHECK(node->kind == COPY);
  memset(params, 0, 200);
  *(int *)(params + 32) = node->from_host ? 1 : 2; /* srcMemoryType */
  return OK;
}
int cuGraphInstantiateWithFlags(list ***out, list *graph, unsigned long long flags) { CHECK(!flags); *(*out = made(sizeof graph)) = graph; return OK; }
int cuGraphLaunch(list **executable, stream *s) {
  int result = OK;
  for (work *w = (*executable)->first; w && result == OK; w = w->next) result = enqueue(s, *w);
  return result;
}
int cuGraphExecDestroy(list **executable) { return released(executable); }
int cuGraphDestroy(list *graph) {
  for (work *w = graph->first, *next; w; w = next) next = w->next, free(w);
  return released(graph);
}
