package restream

// #include "server.h"
import "C"

import (
	"context"
	"runtime/cgo"
	"time"
	"unsafe"
)

// These are called by server.c, on GStreamer's threads.

// A starter takes over a reference to a media.FeedBin, and feeds it until it is stopped.
type starter func(bin unsafe.Pointer) (stop context.CancelFunc)

// restreamAdmit sets mounted, for the caller to free, if the request opens a stream.
//
//export restreamAdmit
func restreamAdmit(server C.guintptr, path, authorization *C.char, opens, tunnelled C.gboolean, mounted **C.char) C.int {
	status, at := cgo.Handle(server).Value().(*Server).admit(request{C.GoString(path), C.GoString(authorization), opens != 0, tunnelled != 0})
	if at != "" {
		*mounted = C.CString(at)
	}
	return C.int(status)
}

//export restreamKeeps
func restreamKeeps(server C.guintptr, mounted *C.char, idleMicroseconds C.gint64) C.gboolean {
	if cgo.Handle(server).Value().(*Server).keeps(C.GoString(mounted), time.Duration(idleMicroseconds)*time.Microsecond) {
		return C.TRUE
	}
	return C.FALSE
}

//export restreamStart
func restreamStart(start C.guintptr, bin *C.GstElement) (stop C.guintptr) {
	return C.guintptr(cgo.NewHandle(cgo.Handle(start).Value().(starter)(unsafe.Pointer(bin))))
}

//export restreamStop
func restreamStop(stop C.guintptr) { cgo.Handle(stop).Value().(context.CancelFunc)() }

//export restreamForget
func restreamForget(handle C.guintptr) { cgo.Handle(handle).Delete() }
