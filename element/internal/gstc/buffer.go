package gstc

// #include "gstc.h"
import "C"

import (
	"errors"
	"unsafe"

	"masktrack/internal/gstcuda"
)

// A Buffer is a GstBuffer. The zero Buffer is none.
type Buffer struct{ p *C.GstBuffer }

// BufferAt borrows the GstBuffer at p.
func BufferAt(p unsafe.Pointer) Buffer { return Buffer{(*C.GstBuffer)(p)} }

// Pointer lends the GstBuffer.
func (b Buffer) Pointer() unsafe.Pointer { return unsafe.Pointer(b.p) }

// NewBuffer returns a buffer with a copy of data.
func NewBuffer(data []byte) Buffer {
	return Buffer{C.gst_buffer_new_memdup(C.gconstpointer(unsafe.SliceData(data)), C.gsize(len(data)))}
}

// Unref gives up a reference.
func (b Buffer) Unref() { C.gst_buffer_unref(b.p) }

// Writable trades b for a buffer whose metas may be changed. The two share their memory.
func (b Buffer) Writable() Buffer {
	return Buffer{(*C.GstBuffer)(unsafe.Pointer(C.gst_mini_object_make_writable(&b.p.mini_object)))}
}

// Detached trades b for a copy with memory of its own, so that b can go back to its pool.
func (b Buffer) Detached() Buffer {
	p := C.gst_buffer_copy_deep(b.p)
	if p == nil {
		return b
	}
	b.Unref()
	gstcuda.MendCopy(unsafe.Pointer(p))
	return Buffer{p}
}

// CopyTimes gives b the timestamps and duration of another buffer.
func (b Buffer) CopyTimes(from Buffer) {
	b.p.pts, b.p.dts, b.p.duration = from.p.pts, from.p.dts, from.p.duration
}

// Read lends the buffer's bytes to use.
func (b Buffer) Read(use func(data []byte)) error {
	var m C.GstMapInfo
	if C.gst_buffer_map(b.p, &m, C.GST_MAP_READ) == 0 {
		return errors.New("cannot map a buffer")
	}
	defer C.gst_buffer_unmap(b.p, &m)
	use(unsafe.Slice((*byte)(m.data), m.size))
	return nil
}
