/* Stand-ins for CUDA's runtime, cuBLAS and cuDNN, to be compiled after driver.c. With them ONNX Runtime's real CUDA
 * provider runs on what it takes for an H100. No kernel computes anything, but each is queued, so a capture holds what a
 * real one would. What would break on a real GPU ends the process. */

typedef struct { unsigned x, y, z; } dim3;
static _Atomic int captures;

static void refuse(const char *what) { fprintf(stderr, "the stand-in refuses %s\n", what), abort(); }
static int nothing(uintptr_t unused) { return 0; }

static int kernel(dim3 grid, dim3 block, stream *s) {
  if (grid.y > 65535 || grid.z > 65535 || block.x * block.y * block.z > 1024) refuse("a kernel whose grid is too large");
  captures |= s->captured != NULL;
  return stand_in_launch(s, nothing, 0, 0);
}

static __thread struct { dim3 grid, block; size_t shared; stream *on; } next;
int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, stream *s) { next = (typeof(next)){grid, block, shared, s}; return OK; }
int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, stream **s) {
  *grid = next.grid, *block = next.block, *shared = next.shared, *s = next.on;
  return OK;
}
int __cudaLaunchKernel(void *f, dim3 grid, dim3 block, void *arguments, size_t shared, stream *s) { return kernel(grid, block, s); }
int cudaLaunchKernel(void *f, dim3 grid, dim3 block, void *arguments, size_t shared, stream *s) { return kernel(grid, block, s); }
int cudaLaunchKernelExC(typeof(next) *config) { return kernel(config->grid, config->block, config->on); }
int cudaLaunchHostFunc(stream *s, int (*call)(uintptr_t), uintptr_t argument) { return stand_in_launch(s, call, argument, 1); }
int cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, stream *s) {
  enum { TO_DEVICE = 1 };
  return s ? copy(to, from, size, kind == TO_DEVICE, s) : OK;
}
int cudaStreamSynchronize(stream *s) { return s ? cuStreamSynchronize(s) : OK; }
int cudaStreamIsCapturing(stream *s, int *status) { *status = s && s->captured; return OK; }

int cudaMalloc(uint64_t *address, size_t size) {
  if (captures) refuse("memory of the runtime's own after a capture: it may replace some that a replay reads");
  return cuMemAlloc_v2(address, size);
}
int cudaMallocHost(void **start, size_t size) { *start = calloc(1, size); return OK; }
int cudaHostAlloc(void **start, size_t size) { return cudaMallocHost(start, size); }
int cudaMemGetInfo(size_t *available, size_t *total) { return cuMemGetInfo_v2(available, total); }

int cudaSetDevice(int index) { return cuCtxSetCurrent(contexts); }
int cudaGetDevice(int *index) { *index = 0; return OK; }
int cudaGetDeviceCount(int *count) { return cuDeviceGetCount(count); }
int cudaRuntimeGetVersion(int *version) { *version = CUDA_MAJOR * 1000; return OK; }
int cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
int cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks) { *blocks = 2; return OK; }
int cudaDeviceGetAttribute(int *value, int which) {
  enum { MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76 };
  *value = which == MULTIPROCESSORS ? 132 : which == MAJOR ? 9 : which == MINOR ? 0 : 232448; /* or shared memory */
  return OK;
}
int cudaGetDeviceProperties(char *properties) {
  static const struct { int in12, in13, value; } fields[] = { /* by their offsets in cudaDeviceProp */
    {296, 296, 49152}, {308, 308, 32}, {320, 320, 1024}, /* sharedMemPerBlock, warpSize, maxThreadsPerBlock */
    {336, 336, INT32_MAX}, {340, 340, 65535}, {344, 344, 65535}, /* maxGridSize */
    {360, 360, 9}, {388, 384, 132}, {624, 604, 2048}, /* major, multiProcessorCount, maxThreadsPerMultiProcessor */
    {640, 624, 233472}, {696, 672, 232448}, /* sharedMemPerMultiprocessor, sharedMemPerBlockOptin */
  };
  memset(properties, 0, 1008);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    *(int *)(properties + (CUDA_MAJOR == 12 ? fields[i].in12 : fields[i].in13)) = fields[i].value;
  return OK;
}
int cudaGetDeviceProperties_v2(char *properties) { return cudaGetDeviceProperties(properties); }
const char *cudaGetErrorString(int code) { const char *text; return cuGetErrorString(code, &text) ? "unknown" : text; }
const char *cudaGetErrorName(int code) { return cudaGetErrorString(code); }

int cublasCreate_v2(void **handle) { *handle = contexts; return OK; }
int cublasLtCreate(void **handle) { *handle = contexts; return OK; }
int cudnnCreate(void **handle) { *handle = contexts; return OK; }
int cudnnSetStream(void) { return OK; }
int cudnnDestroy(void) { return OK; }
size_t cudnnGetVersion(void) { return 91500; }
