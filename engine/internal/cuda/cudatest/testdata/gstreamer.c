/* What GStreamer's libgstcuda needs of the stand-in driver besides. It is compiled after driver.c. */

enum { NOT_SUPPORTED = 801, HOST_MEMORY = 1 };
static _Atomic size_t contexts_made, planes_down, decoded[2];
size_t stand_in_gstreamer_count(int which) { return (size_t[]){contexts_made, planes_down, decoded[0], decoded[1]}[which]; }

int cuGetErrorName(int code, const char **name) { *name = "an error of the stand-in"; return OK; }
int cuDriverGetVersion(int *version) { *version = 12000; return OK; }
int cuDeviceCanAccessPeer(int *can, int device, int peer) { *can = 0; return OK; }
int cuCtxCreate_v2(void **out, unsigned flags, int device) { CHECK_DEVICE; contexts_made++; return cuCtxPushCurrent_v2(*out = stand_in_context()); }
int cuCtxDestroy_v2(void *context) { CHECK(context != &contexts[0] && context != &contexts[1]); return OK; }
int cuStreamDestroy(stream *s) { return cuStreamDestroy_v2(s); }
int cuMemAllocHost_v2(void **start, unsigned size) { return cuMemHostAlloc(start, size, 0); }
int cuMemAllocPitch_v2(uint64_t *address, size_t *pitch, size_t width, size_t height, unsigned element) {
  *pitch = (width + 511) / 512 * 512;
  return cuMemAlloc_v2(address, *pitch * height);
}

typedef struct { size_t x, y; int type; char *host, *device; void *array; size_t pitch; } side;
typedef struct { side from, to; size_t width, height; } rectangle_copy;

static char *row(const side *s, size_t y) { return (s->type == HOST_MEMORY ? s->host : s->device) + (s->y + y) * s->pitch + s->x; }

static int copy_rows(uintptr_t argument) {
  rectangle_copy *c = (rectangle_copy *)argument;
  for (size_t y = 0; y < c->height; y++) memcpy(row(&c->to, y), row(&c->from, y), c->width);
  free(c);
  return OK;
}

/* Work on the null stream is done at once. */
static int on_stream(stream *s, int (*call)(uintptr_t), const void *argument, size_t size) {
  IN_CONTEXT;
  uintptr_t kept = (uintptr_t)memcpy(malloc(size), argument, size);
  return s ? stand_in_launch(s, call, kept, 0) : call(kept);
}

int cuMemcpy2DAsync_v2(const rectangle_copy *c, stream *s) {
  planes_down += c->to.type == HOST_MEMORY;
  return on_stream(s, copy_rows, c, sizeof *c);
}
int cuMemcpy2D_v2(const rectangle_copy *c) { return cuMemcpy2DAsync_v2(c, NULL); }

/* GStreamer wants to find these, and decodes without them. */
#define ABSENT(name) int name(void) { return NOT_SUPPORTED; }
ABSENT(cuCtxSynchronize) ABSENT(cuCtxEnablePeerAccess) ABSENT(cuCtxDisablePeerAccess) ABSENT(cuCtxGetLimit) ABSENT(cuCtxSetLimit)
ABSENT(cuDeviceGetUuid) ABSENT(cuTexObjectCreate) ABSENT(cuTexObjectDestroy) ABSENT(cuMemcpyDtoD_v2) ABSENT(cuMemcpyHtoD_v2)
ABSENT(cuMemsetD2D8_v2) ABSENT(cuMemsetD2D16_v2) ABSENT(cuMemsetD2D32_v2)
ABSENT(cuMemsetD2D8Async) ABSENT(cuMemsetD2D16Async) ABSENT(cuMemsetD2D32Async)
ABSENT(cuIpcGetEventHandle) ABSENT(cuIpcOpenEventHandle) ABSENT(cuIpcGetMemHandle) ABSENT(cuIpcOpenMemHandle) ABSENT(cuIpcCloseMemHandle)
ABSENT(cuGraphicsMapResources) ABSENT(cuGraphicsUnmapResources) ABSENT(cuGraphicsResourceSetMapFlags_v2)
ABSENT(cuGraphicsSubResourceGetMappedArray) ABSENT(cuGraphicsResourceGetMappedPointer_v2) ABSENT(cuGraphicsUnregisterResource)
ABSENT(cuGraphicsGLRegisterImage) ABSENT(cuGraphicsGLRegisterBuffer) ABSENT(cuGLGetDevices) ABSENT(cuGLGetDevices_v2)
