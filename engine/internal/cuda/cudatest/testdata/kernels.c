/* Our own kernels on the stand-in driver, to be compiled between driver.c and their source. The threads of a launch run
 * one after another, the last first. */

#define KERNEL_FUNCTION static void
#define HELPER static
static struct { unsigned x, y; } blockIdx, blockDim, threadIdx; /* guarded by the lock */
static _Atomic int broken;

typedef void kernel_function(const unsigned char *table);
static kernel_function scale, erase;

int cuModuleLoadData(char **module, const char *ptx) { IN_CONTEXT; *module = strcpy(made(strlen(ptx) + 1), ptx); return OK; }
int cuModuleUnload(char *module) { return released(module); }
int cuModuleGetFunction(kernel_function **out, const char *module, const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ".visible .entry %s(", name);
  *out = !strcmp(name, "scale") ? scale : !strcmp(name, "erase") ? erase : NULL;
  CHECK(*out && strstr(module, entry));
  return OK;
}

typedef struct { kernel_function *function; unsigned columns, rows, threads; const unsigned char *table; } launch;

static int run_threads(uintptr_t argument) {
  launch *l = (launch *)argument;
  blockDim.x = l->threads;
  for (blockIdx.y = l->rows; blockIdx.y--;)
    for (blockIdx.x = l->columns - broken; blockIdx.x--;)
      for (threadIdx.x = l->threads; threadIdx.x--;) l->function(l->table);
  free(l);
  return OK;
}

int cuLaunchKernel(kernel_function *function, unsigned columns, unsigned rows, unsigned layers, unsigned threads, unsigned block_rows,
                   unsigned block_layers, unsigned shared, stream *s, void **arguments, void **extra) {
  CHECK(columns > 0 && rows > 0 && rows <= 65535 && layers == 1 && threads <= 1024 && block_rows == 1 && block_layers == 1);
  CHECK(!shared && !extra && !s->captured);
  launch *l = malloc(sizeof *l);
  *l = (launch){function, columns, rows, threads, *(const unsigned char **)arguments[0]};
  launches++;
  return stand_in_launch(s, run_threads, (uintptr_t)l, 0);
}

void stand_in_break(void) { broken = 1; }

