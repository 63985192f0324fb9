package gsttest

/*
#include <malloc.h>
#include "gsttest.h"
*/
import "C"

import "runtime"

// CheckLeaks shuts GStreamer down, and aborts if the leaks tracer finds an object alive. GST_DEBUG=GST_TRACER:7
// lists them.
func CheckLeaks() { C.gst_deinit() }

// BytesInUse returns how much memory the process holds, on the heaps of Go and C together.
func BytesInUse() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	info := C.mallinfo2()
	return int(stats.HeapAlloc) + int(info.uordblks) + int(info.hblkhd)
}
