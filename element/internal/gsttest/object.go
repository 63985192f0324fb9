package gsttest

// #include "gsttest.h"
import "C"

import (
	"runtime/cgo"
	"testing"
	"unsafe"

	"github.com/go-gst/go-glib/glib"

	"masktrack/element/internal/gstc"
)

// An Object is an element or a pad, which lasts until its test ends.
type Object struct {
	tb testing.TB
	p  *C.GstObject
}

// own takes over a reference.
func own(tb testing.TB, p C.gpointer) Object {
	tb.Helper()
	if p == nil {
		tb.Fatal("there is no such element or pad")
	}
	tb.Cleanup(func() { C.gst_object_unref(p) })
	return Object{tb, (*C.GstObject)(p)}
}

func (o Object) element() *C.GstElement { return (*C.GstElement)(unsafe.Pointer(o.p)) }
func (o Object) bin() *C.GstBin         { return (*C.GstBin)(unsafe.Pointer(o.p)) }
func (o Object) pad() *C.GstPad         { return (*C.GstPad)(unsafe.Pointer(o.p)) }

// Element returns the element of a name in a bin.
func (o Object) Element(name string) Object {
	o.tb.Helper()
	return own(o.tb, C.gpointer(C.gst_bin_get_by_name(o.bin(), cString(o.tb, name))))
}

// Impl returns the Go value of an element that is written in Go.
func (o Object) Impl() any { return glib.FromObjectUnsafePrivate(unsafe.Pointer(o.p)) }

// Pointer returns the GObject.
func (o Object) Pointer() unsafe.Pointer { return unsafe.Pointer(o.p) }

// Set sets a property from text.
func (o Object) Set(name, value string) {
	o.tb.Helper()
	if C.gsttest_set(o.p, cString(o.tb, name), cString(o.tb, value)) == 0 {
		o.tb.Fatalf("there is no property %s", name)
	}
}

// Get returns a property as text.
func (o Object) Get(name string) string {
	text := C.gsttest_get(o.p, cString(o.tb, name))
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// Emit emits an action signal that takes a string.
func (o Object) Emit(signal, text string) {
	csignal, ctext := C.CString(signal), C.CString(text)
	defer C.free(unsafe.Pointer(csignal))
	defer C.free(unsafe.Pointer(ctext))
	C.gsttest_emit(o.p, csignal, ctext)
}

// SetState begins an element's change of state, and returns false if it fails.
func (o Object) SetState(state State) bool {
	return C.gst_element_set_state(o.element(), C.GstState(state)) != C.GST_STATE_CHANGE_FAILURE
}

// LockState keeps an element out of its pipeline's state changes.
func (o Object) LockState() { C.gst_element_set_locked_state(o.element(), C.TRUE) }

// PadCount returns how many pads an element has.
func (o Object) PadCount() int { return int(o.element().numpads) }

// Pad returns a pad that an element already has.
func (o Object) Pad(name string) Object {
	o.tb.Helper()
	return own(o.tb, C.gpointer(C.gst_element_get_static_pad(o.element(), cString(o.tb, name))))
}

// Request requests a pad of an element.
func (o Object) Request(name string) Object {
	o.tb.Helper()
	return own(o.tb, C.gpointer(C.gst_element_request_pad_simple(o.element(), cString(o.tb, name))))
}

// Release releases a request pad of an element.
func (o Object) Release(pad Object) { C.gst_element_release_request_pad(o.element(), pad.pad()) }

// Link links a source pad to a sink pad.
func (o Object) Link(sink Object) {
	o.tb.Helper()
	if result := C.gst_pad_link(o.pad(), sink.pad()); result != C.GST_PAD_LINK_OK {
		o.tb.Fatalf("cannot link: %s", C.GoString(C.gst_pad_link_get_name(result)))
	}
}

// OnBuffer lends each buffer that passes a pad to see, on the streaming thread.
func (o Object) OnBuffer(see func(Buffer)) {
	o.probe(C.GST_PAD_PROBE_TYPE_BUFFER, func(p unsafe.Pointer) { see(Buffer{gstc.BufferAt(p), (*C.GstBuffer)(p)}) })
}

// OnUpstreamEvent calls see with the name of each event that goes upstream through a pad.
func (o Object) OnUpstreamEvent(see func(name string)) {
	o.onEvent(C.GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, see)
}

// OnDownstreamEvent is OnUpstreamEvent for the other way.
func (o Object) OnDownstreamEvent(see func(name string)) {
	o.onEvent(C.GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, see)
}

func (o Object) onEvent(kind C.GstPadProbeType, see func(name string)) {
	o.probe(kind, func(p unsafe.Pointer) {
		see(C.GoString(C.gst_event_type_get_name((*C.GstEvent)(p)._type)))
	})
}

// OnAllocation calls see with the fewest and most buffers of the first pool in each answer that passes a pad.
func (o Object) OnAllocation(see func(least, most int)) {
	o.probe(C.GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM|C.GST_PAD_PROBE_TYPE_PULL, func(p unsafe.Pointer) {
		query := (*C.GstQuery)(p)
		if query._type == C.GST_QUERY_ALLOCATION && C.gst_query_get_n_allocation_pools(query) > 0 {
			var least, most C.guint
			C.gst_query_parse_nth_allocation_pool(query, 0, nil, nil, &least, &most)
			see(int(least), int(most))
		}
	})
}

// OfferPool answers the allocation queries that pass a pad with a pool of exactly n buffers.
func (o Object) OfferPool(n int) { C.gsttest_offer_pool(o.pad(), C.guint(n)) }

// SendLateness sends a QoS event upstream from a sink pad, as a window that is far behind would.
func (o Object) SendLateness() {
	C.gst_pad_push_event(o.pad(), C.gst_event_new_qos(C.GST_QOS_TYPE_UNDERFLOW, 10, 1e9, 0))
}

func (o Object) probe(kind C.GstPadProbeType, see func(unsafe.Pointer)) {
	C.gsttest_probe(o.pad(), kind, C.uintptr_t(cgo.NewHandle(see)))
}

//export gsttestProbe
func gsttestProbe(data C.gpointer, handle C.uintptr_t) {
	cgo.Handle(handle).Value().(func(unsafe.Pointer))(unsafe.Pointer(data))
}
