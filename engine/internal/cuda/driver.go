// Package cuda is the little of NVIDIA's driver API that the engine needs: memory, streams, events, graphs and kernels.
// It loads the driver at run time, so nothing of CUDA is needed to build it.
package cuda

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// Every function but cuLaunchKernel takes at most four integers or pointers, all passed in registers, and returns a CUresult.
static int call(void *function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
	return ((int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d);
}

static int launch(void *function, uintptr_t kernel, unsigned columns, unsigned rows, unsigned threads, uintptr_t stream, uint64_t argument) {
	typedef unsigned u;
	void *arguments[] = {&argument};
	return ((int (*)(uintptr_t, u, u, u, u, u, u, u, uintptr_t, void **, void **))function)(
		kernel, columns, rows, 1, threads, 1, 1, 0, stream, arguments, NULL);
}

static void *open_library(const char *name, const char **error) {
	void *library = dlopen(name, RTLD_NOW);
	*error = library ? NULL : dlerror();
	return library;
}

static const char *error_text(void *function, int code) {
	const char *text = NULL;
	((int (*)(int, const char **))function)(code, &text);
	return text ? text : "unknown error";
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

// DriverLibrary is the library that comes with NVIDIA's driver.
const DriverLibrary = "libcuda.so.1"

var functions = []string{
	"cuInit", "cuGetErrorString", "cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetName", "cuDeviceGetAttribute",
	"cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease_v2", "cuCtxSetCurrent", "cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2",
	"cuStreamCreate", "cuStreamSynchronize", "cuStreamWaitEvent", "cuStreamDestroy_v2",
	"cuMemGetInfo_v2", "cuMemAlloc_v2", "cuMemFree_v2", "cuMemHostAlloc", "cuMemFreeHost",
	"cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2", "cuMemcpyDtoDAsync_v2", "cuMemcpyAsync", "cuMemcpyDtoH_v2",
	"cuModuleLoadData", "cuModuleGetFunction", "cuModuleUnload", "cuLaunchKernel",
	"cuEventCreate", "cuEventRecord", "cuEventSynchronize", "cuEventElapsedTime", "cuEventDestroy_v2",
	"cuStreamBeginCapture_v2", "cuStreamEndCapture", "cuGraphGetNodes", "cuGraphNodeGetType", "cuGraphMemcpyNodeGetParams",
	"cuGraphInstantiateWithFlags", "cuGraphLaunch", "cuGraphExecDestroy", "cuGraphDestroy",
}

// A driver is the driver's functions by name.
type driver map[string]unsafe.Pointer

func loadDriver(path string) (driver, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var message *C.char
	library := C.open_library(name, &message)
	if library == nil {
		return nil, fmt.Errorf("there is no NVIDIA driver (%s)", C.GoString(message))
	}
	d := driver{}
	for _, function := range functions {
		name := C.CString(function)
		d[function] = C.dlsym(library, name)
		C.free(unsafe.Pointer(name))
		if d[function] == nil {
			return nil, fmt.Errorf("the NVIDIA driver is too old: it lacks %s", function)
		}
	}
	if err := d.call("cuInit", 0); err != nil {
		return nil, fmt.Errorf("the NVIDIA driver offers no GPU (%w)", err)
	}
	return d, nil
}

// call calls a function. A Go pointer may be converted to uintptr in the call itself: the directive keeps it still.
//
//go:uintptrescapes
func (d driver) call(function string, args ...uintptr) error {
	var a [4]C.uintptr_t
	for i, x := range args {
		a[i] = C.uintptr_t(x)
	}
	return d.result(function, C.call(d[function], a[0], a[1], a[2], a[3]))
}

// launch queues a kernel of one argument, on a grid of blocks of so many threads.
func (d driver) launch(kernel uintptr, columns, rows, threads int, stream, argument uintptr) error {
	const function = "cuLaunchKernel"
	return d.result(function, C.launch(d[function], C.uintptr_t(kernel), C.uint(columns), C.uint(rows), C.uint(threads), C.uintptr_t(stream), C.uint64_t(argument)))
}

// A failure is a CUresult that is not success.
type failure struct {
	function, text string
	code           int
}

func (f failure) Error() string { return f.function + ": " + f.text }

func (d driver) result(function string, code C.int) error {
	if code != 0 {
		return failure{function, C.GoString(C.error_text(d["cuGetErrorString"], code)), int(code)}
	}
	return nil
}

// inContext calls the driver from any thread, and leaves that with the context that it had.
func (d driver) inContext(context uintptr, call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.call("cuCtxPushCurrent_v2", context); err != nil {
		return err
	}
	err := call()
	_ = d.call("cuCtxPopCurrent_v2", uintptr(unsafe.Pointer(new(uintptr)))) // fails only if nothing was pushed
	return err
}
