package gstc

// #include "gstc.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"
)

// Flow is a GstFlowReturn.
type Flow int32

// The results of a push.
const (
	FlowOK            Flow = C.GST_FLOW_OK
	FlowNotLinked     Flow = C.GST_FLOW_NOT_LINKED
	FlowFlushing      Flow = C.GST_FLOW_FLUSHING
	FlowNotNegotiated Flow = C.GST_FLOW_NOT_NEGOTIATED
	FlowError         Flow = C.GST_FLOW_ERROR
)

// String returns GStreamer's name for the flow.
func (f Flow) String() string { return C.GoString(C.gst_flow_get_name(C.GstFlowReturn(f))) }

// A Pad is a GstPad. The zero Pad is none.
type Pad struct{ p *C.GstPad }

// PadOf borrows the pad that go-gst passed to a callback.
func PadOf(pad *gst.Pad) Pad { return Pad{(*C.GstPad)(pad.Unsafe())} }

// Wrapper returns the pad for a callback to hand back to go-gst. It holds no reference.
func (p Pad) Wrapper() *gst.Pad { return &gst.Pad{Object: borrow(unsafe.Pointer(p.p))} }

// Impl returns the Go value of a pad whose type extends ExtendsPad.
func (p Pad) Impl() glib.GoObjectSubclass { return glib.FromObjectUnsafePrivate(unsafe.Pointer(p.p)) }

func (p Pad) object() *C.GObject { return (*C.GObject)(unsafe.Pointer(p.p)) }
func (p Pad) name() *C.gchar     { return p.p.object.name }

// Ref adds a reference.
func (p Pad) Ref() { C.gst_object_ref(C.gpointer(p.p)) }

// Unref gives up a reference.
func (p Pad) Unref() { C.gst_object_unref(C.gpointer(p.p)) }

// Handlers are a pad's functions. A panic in one becomes an element error.
type Handlers struct {
	Chain    func(Buffer) Flow // owns the buffer; required of a sink pad
	Event    func(Event) bool  // owns the event; nil forwards
	Query    func(Query) bool  // nil forwards
	Activate func(active bool) // may be nil
}

// Handle sets the pad's functions, once, before it is added. The pad works in push mode only, and forwards nothing
// until it is joined to another.
func (p Pad) Handle(h Handlers) { C.gstc_pad_handle(p.p, C.uintptr_t(cgo.NewHandle(&h))) }

// Join makes each of two pads the one that the other forwards events and queries to.
func Join(sink, src Pad) { join(sink, src, false) }

// JoinProxy is Join for pads that carry the same buffers, and so share caps and allocation too.
func JoinProxy(sink, src Pad) { join(sink, src, true) }

func join(sink, src Pad, proxy bool) {
	C.gstc_pad_join(sink.p, src.p, gboolean(proxy))
	C.gstc_pad_join(src.p, sink.p, gboolean(proxy))
}

// Push gives a buffer to the pad's peer.
func (p Pad) Push(b Buffer) Flow { return Flow(C.gst_pad_push(p.p, b.p)) }

// PushEvent gives an event to the pad's peer.
func (p Pad) PushEvent(e Event) bool { return C.gst_pad_push_event(p.p, e.p) != 0 }

// ForwardEvent takes an event that arrived on this pad and sends it out of the pad joined to it.
func (p Pad) ForwardEvent(e Event) bool { return C.gst_pad_event_default(p.p, nil, e.p) != 0 }

// ForwardQuery gives a query that arrived on this pad GStreamer's default treatment.
func (p Pad) ForwardQuery(q Query) bool { return C.gst_pad_query_default(p.p, nil, q.p) != 0 }

// SeeksInBytes reports whether the stream that feeds this sink pad can seek in bytes, as a file can.
func (p Pad) SeeksInBytes() bool { return C.gstc_pad_seeks_in_bytes(p.p) != 0 }

// CapsEvent returns the latest that has passed the pad. There must have been one.
func (p Pad) CapsEvent() Event { return Event{C.gst_pad_get_sticky_event(p.p, C.GST_EVENT_CAPS, 0)} }

// CopyStickyEvents stores this pad's sticky events on src, which sends the new ones before its next buffer.
func (p Pad) CopyStickyEvents(src Pad) { C.gstc_pad_copy_sticky_events(p.p, src.p) }

func handlers(handle C.uintptr_t) *Handlers { return cgo.Handle(handle).Value().(*Handlers) }

//export gstcPadChain
func gstcPadChain(parent *C.GstObject, buffer *C.GstBuffer, handle C.uintptr_t) (flow C.GstFlowReturn) {
	flow = C.GST_FLOW_ERROR // stands after a panic
	defer parentElement(parent).Recover()
	return C.GstFlowReturn(handlers(handle).Chain(Buffer{buffer}))
}

//export gstcPadEvent
func gstcPadEvent(pad *C.GstPad, parent *C.GstObject, event *C.GstEvent, handle C.uintptr_t) C.gboolean {
	defer parentElement(parent).Recover()
	if h := handlers(handle); h.Event != nil {
		return gboolean(h.Event(Event{event}))
	}
	return C.gst_pad_event_default(pad, parent, event)
}

//export gstcPadQuery
func gstcPadQuery(pad *C.GstPad, parent *C.GstObject, query *C.GstQuery, handle C.uintptr_t) C.gboolean {
	defer parentElement(parent).Recover()
	if h := handlers(handle); h.Query != nil {
		return gboolean(h.Query(Query{query}))
	}
	return C.gst_pad_query_default(pad, parent, query)
}

//export gstcPadActivate
func gstcPadActivate(parent *C.GstObject, active C.gboolean, handle C.uintptr_t) C.gboolean {
	defer parentElement(parent).Recover()
	if h := handlers(handle); h.Activate != nil {
		h.Activate(active != 0)
	}
	return C.TRUE
}

//export gstcDeleteHandle
func gstcDeleteHandle(handle C.uintptr_t) { cgo.Handle(handle).Delete() }
