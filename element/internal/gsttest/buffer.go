package gsttest

// #include "gsttest.h"
import "C"

import (
	"slices"
	"testing"
	"time"
	"unsafe"

	"masktrack/element/internal/gstc"
)

// A Buffer is a GstBuffer.
type Buffer struct {
	gstc.Buffer
	p *C.GstBuffer
}

func wrapBuffer(p *C.GstBuffer) Buffer { return Buffer{gstc.BufferAt(unsafe.Pointer(p)), p} }

func newBuffer(data []byte) Buffer {
	return wrapBuffer(C.gst_buffer_new_memdup(C.gconstpointer(unsafe.SliceData(data)), C.gsize(len(data))))
}

// NewBuffer returns a buffer with a copy of data, which lasts until the test ends.
func NewBuffer(tb testing.TB, data []byte) Buffer {
	b := newBuffer(data)
	tb.Cleanup(b.Unref)
	return b
}

// Bytes returns a copy of the buffer's contents.
func (b Buffer) Bytes() (data []byte) {
	if err := b.Read(func(lent []byte) { data = slices.Clone(lent) }); err != nil {
		panic(err)
	}
	return data
}

// Memory returns the address of the buffer's first GstMemory.
func (b Buffer) Memory() uintptr { return uintptr(unsafe.Pointer(C.gst_buffer_peek_memory(b.p, 0))) }

// Times returns the buffer's timestamp and duration, each -1 when absent.
func (b Buffer) Times() [2]time.Duration {
	return [2]time.Duration{time.Duration(b.p.pts), time.Duration(b.p.duration)}
}

// ClearTimes removes the buffer's timestamps.
func (b Buffer) ClearTimes() { b.p.pts, b.p.dts = C.GST_CLOCK_TIME_NONE, C.GST_CLOCK_TIME_NONE }

// CountMetas returns how many metas of a name the buffer has.
func (b Buffer) CountMetas(name string) int {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return int(C.gst_buffer_get_n_meta(b.p, C.gst_meta_get_info(text).api))
}

// Push sends a buffer that shares b's memory from an appsrc.
func (o Object) Push(b Buffer) {
	C.gst_app_src_push_buffer((*C.GstAppSrc)(unsafe.Pointer(o.p)), C.gst_buffer_copy(b.p))
}

// End ends an appsrc's stream.
func (o Object) End() { C.gst_app_src_end_of_stream((*C.GstAppSrc)(unsafe.Pointer(o.p))) }

// A Picture is one video frame, which lasts until the test ends.
type Picture struct {
	Buffer
	Caps   string
	Format *gstc.Format
}

// Capture returns the first frame that a pipeline's source makes. If padding is not 0, the frame's rows and planes
// are spaced out by about that many pixels of junk, as a GstVideoMeta tells.
func Capture(tb testing.TB, source string, padding int) Picture {
	tb.Helper()
	p := Launch(tb, "%s ! appsink name=capture", source)
	p.Reach(Paused)
	sample := C.gst_app_sink_pull_preroll((*C.GstAppSink)(unsafe.Pointer(p.Element("capture").p)))
	defer p.SetState(Null)
	defer C.gst_sample_unref(sample)

	caps := C.gst_caps_to_string(C.gst_sample_get_caps(sample))
	defer C.g_free(C.gpointer(caps))
	format, err := ParseFormat(C.GoString(caps))
	if err != nil {
		tb.Fatal(err)
	}
	var b Buffer
	if padding == 0 {
		b = wrapBuffer(C.gst_buffer_copy_deep(C.gst_sample_get_buffer(sample)))
	} else {
		b = wrapBuffer(C.gsttest_padded_copy(sample, C.guint(padding)))
	}
	tb.Cleanup(b.Unref)
	return Picture{b, C.GoString(caps), format}
}

// ParseFormat returns the format that fixed caps within gstc.VideoCaps describe.
func ParseFormat(caps string) (*gstc.Format, error) {
	event := gstc.NewCaps(caps)
	defer event.Unref()
	return event.Format()
}
