package cudatest

/*
#include <stdint.h>
#include <stdlib.h>
uintptr_t cudatest_call(const char *library, const char *function, uintptr_t a, uintptr_t b, const void *c, uintptr_t d);
*/
import "C"

import (
	"testing"
	"unsafe"
)

// A Machine is the stand-in driver as the rest of a process sees it, such as a decoder. It has two GPUs. Any goroutine may
// use it. A context of 0 is the first GPU's primary one.
type Machine struct {
	Library string // the driver's path
}

// NewMachine builds a driver of its own.
func NewMachine(tb testing.TB) Machine { return Machine{Driver(tb)} }

func (m Machine) call(function string, a, b uintptr, data []byte) uintptr {
	library, name := C.CString(m.Library), C.CString(function)
	defer C.free(unsafe.Pointer(library))
	defer C.free(unsafe.Pointer(name))
	return uintptr(C.cudatest_call(library, name, C.uintptr_t(a), C.uintptr_t(b), unsafe.Pointer(unsafe.SliceData(data)), C.uintptr_t(len(data))))
}

// NewContext makes one that is not a GPU's primary one.
func (m Machine) NewContext(gpu int) uintptr { return m.call("stand_in_context", uintptr(gpu), 0, nil) }

// NewStream makes one in a context.
func (m Machine) NewStream(context uintptr) uintptr {
	return m.call("stand_in_stream", context, 0, nil)
}

// Put gives new memory on the device with those bytes. With a stream, it is spoilt until that has been waited for.
func (m Machine) Put(context, stream uintptr, data []byte) (address uintptr) {
	return m.call("stand_in_put", context, stream, data)
}

// Free spoils and releases what Put gave. Its stream must have been waited for.
func (m Machine) Free(address uintptr) { m.call("stand_in_free", address, 0, nil) }

// Traffic is how many bytes have been sent to the device and fetched from it so far, not counting Put.
func (m Machine) Traffic() (up, down int) { return m.count(0), m.count(1) }

// Launches is how often a kernel of our own has been launched.
func (m Machine) Launches() int { return m.count(2) }

// Live is how many allocations, streams, events, modules and references to a context have not been given back.
func (m Machine) Live() int { return m.count(3) }

func (m Machine) count(which uintptr) int { return int(m.call("stand_in_count", which, 0, nil)) }

// BreakScaler makes the kernels leave out a block of their threads from now on.
func (m Machine) BreakScaler() { m.call("stand_in_break", 0, 0, nil) }

// SpoilCaptures makes so many fail, as when another thread waits for the whole context meanwhile.
func (m Machine) SpoilCaptures(count int) { m.call("stand_in_spoil", uintptr(count), 0, nil) }
