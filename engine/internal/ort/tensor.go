package ort

/*
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The binding cannot wrap memory that is not Go's, so these few calls go straight to the runtime's table of functions.
// Its entries never move.
enum {
	API_VERSION = 24,
	GET_ERROR_MESSAGE = 2,
	CREATE_TENSOR_WITH_DATA = 49,
	CREATE_MEMORY_INFO = 68,
	RELEASE_STATUS = 93,
	RELEASE_MEMORY_INFO = 94,
	RELEASE_VALUE = 96,
};

static void **api;

static int find_api(const char *path) {
	typedef struct { void **(*get)(uint32_t); } base;
	void *library = dlopen(path, RTLD_LAZY);
	base *(*get_base)(void) = library ? dlsym(library, "OrtGetApiBase") : NULL;
	api = get_base ? get_base()->get(API_VERSION) : NULL;
	return api != NULL;
}

static void release(int which, void *object) { ((void (*)(void *))api[which])(object); }

// wrap returns NULL, or an error message to free.
static char *wrap(int gpu, uintptr_t data, size_t size, int64_t *shape, size_t rank, int type, void **value) {
	enum { DEVICE_ALLOCATOR = 0, DEFAULT_MEMORY = 0 };
	void *place;
	void *status = ((void *(*)(const char *, int, int, int, void **))api[CREATE_MEMORY_INFO])(
		gpu < 0 ? "Cpu" : "Cuda", DEVICE_ALLOCATOR, gpu < 0 ? 0 : gpu, DEFAULT_MEMORY, &place);
	if (!status) {
		status = ((void *(*)(void *, void *, size_t, int64_t *, size_t, int, void **))api[CREATE_TENSOR_WITH_DATA])(
			place, (void *)data, size, shape, rank, type, value);
		release(RELEASE_MEMORY_INFO, place);
	}
	if (!status) return NULL;
	char *message = strdup(((const char *(*)(void *))api[GET_ERROR_MESSAGE])(status));
	release(RELEASE_STATUS, status);
	return message;
}
*/
import "C"

import (
	"errors"
	"unsafe"

	onnx "github.com/yalue/onnxruntime_go"

	"masktrack/engine/internal/graph"
)

func findAPI(path string) error {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	if C.find_api(name) == 0 {
		return errors.New("it lacks version 24 of the C API")
	}
	return nil
}

// A Tensor is a view of memory outside Go's heap, on the CPU or a GPU.
type Tensor struct {
	onnx.Value                // nil: a session calls only GetInternals
	handle     unsafe.Pointer // the OrtValue
}

// The binding's internals must be that one pointer.
var _ [unsafe.Sizeof(onnx.ValueInternalData{})]byte = [unsafe.Sizeof(Tensor{}.handle)]byte{}

// Wrap views the provider's memory at address as a tensor. The memory must outlive it.
func Wrap(p Provider, address uintptr, t graph.Type, shape []int) (*Tensor, error) {
	dims := make([]C.int64_t, len(shape))
	for i, d := range shape {
		dims[i] = C.int64_t(d)
	}
	gpu := -1
	if p.CUDA {
		gpu = p.GPU
	}
	var handle unsafe.Pointer
	size := C.size_t(graph.Elements(shape) * t.Size())
	if message := C.wrap(C.int(gpu), C.uintptr_t(address), size, &dims[0], C.size_t(len(dims)), C.int(t), &handle); message != nil {
		defer C.free(unsafe.Pointer(message))
		return nil, errors.New(C.GoString(message))
	}
	return &Tensor{handle: handle}, nil
}

// GetInternals hands the tensor to the binding.
func (t *Tensor) GetInternals() *onnx.ValueInternalData {
	return (*onnx.ValueInternalData)(unsafe.Pointer(&t.handle))
}

// Destroy releases the view, but not the memory.
func (t *Tensor) Destroy() error {
	C.release(C.RELEASE_VALUE, t.handle)
	t.handle = nil
	return nil
}
