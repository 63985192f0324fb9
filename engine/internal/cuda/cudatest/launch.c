#include <dlfcn.h>

#include "_cgo_export.h"

int cudatest_launch(const char *library, uintptr_t stream, uintptr_t handle, int on_host) {
  int (*launch)(uintptr_t, int (*)(uintptr_t), uintptr_t, int) = dlsym(dlopen(library, RTLD_NOW), "stand_in_launch");
  return launch(stream, cudatestKernel, handle, on_host);
}

uintptr_t cudatest_call(const char *library, const char *function, uintptr_t a, uintptr_t b, const void *c, uintptr_t d) {
  uintptr_t (*call)(uintptr_t, uintptr_t, const void *, uintptr_t) = dlsym(dlopen(library, RTLD_NOW), function);
  return call(a, b, c, d);
}
