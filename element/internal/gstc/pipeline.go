package gstc

// #include "pipeline.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"strings"
	"time"
	"unsafe"
)

// A Pipeline is one that an element runs by itself. Its changes of state and its messages concern nobody else.
type Pipeline struct{ Element }

// NewPipeline builds one from gst-launch's syntax, which must be our own text. Its errors go to fail, on any thread.
// If it has sinks, end is called once they have all finished.
func NewPipeline(description string, fail func(Failure), end func()) (Pipeline, error) {
	text := newText(description)
	defer freeText(text)
	var failure *C.GError
	p := C.gst_parse_launch_full(text, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if p == nil {
		defer C.g_error_free(failure)
		return Pipeline{}, fmt.Errorf("GStreamer lacks a plugin, which scripts/setup installs: %s", C.GoString(failure.message))
	}
	C.gst_object_ref_sink(C.gpointer(p))
	C.gstc_pipeline_listen(p, C.uintptr_t(cgo.NewHandle(listener{fail, end})))
	return Pipeline{Element{p}}, nil
}

type listener struct {
	fail func(Failure)
	end  func()
}

func (p Pipeline) bin() *C.GstBin { return (*C.GstBin)(unsafe.Pointer(p.p)) }

// Child lends an element, which the pipeline keeps alive.
func (p Pipeline) Child(name string) Element {
	child := Element{C.gst_bin_get_by_name(p.bin(), literal(name))}
	child.Unref()
	return child
}

// HearDirectly has an element's messages bypass the bins that it is in.
func (p Pipeline) HearDirectly(e Element) {
	bus := C.gst_element_get_bus(p.p)
	defer C.gst_object_unref(C.gpointer(bus))
	C.gst_element_set_bus(e.p, bus)
}

// Play starts the pipeline on the system's clock, and does not wait.
func (p Pipeline) Play() bool {
	clock := C.gst_system_clock_obtain()
	defer C.gst_object_unref(C.gpointer(clock))
	C.gst_pipeline_use_clock((*C.GstPipeline)(unsafe.Pointer(p.p)), clock)
	return C.gst_element_set_state(p.p, C.GST_STATE_PLAYING) != C.GST_STATE_CHANGE_FAILURE
}

// Close waits for the pipeline's threads to end, and frees it.
func (p Pipeline) Close() {
	C.gst_element_set_state(p.p, C.GST_STATE_NULL)
	p.Unref()
}

// A Failure is an error message from a Pipeline.
type Failure struct {
	Cause        Cause
	Text, Detail string // either may quote an address
	Status       int    // of the RTSP or HTTP reply that it is about, or 0
}

// More causes, which sources and sinks report.
var (
	CauseNotFound     = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_NOT_FOUND}
	CauseUnauthorized = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_NOT_AUTHORIZED}
	CauseOpen         = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_OPEN_READ}
	CauseConnect      = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_OPEN_READ_WRITE}
	CauseRead         = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_READ}
	CauseWrite        = Cause{C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_WRITE}
	CauseDamaged      = Cause{C.gst_stream_error_quark(), C.GST_STREAM_ERROR_DECODE}
)

//export gstcPipelineMessage
func gstcPipelineMessage(message *C.GstMessage, handle C.uintptr_t) {
	defer Element{}.Recover()
	if l := cgo.Handle(handle).Value().(listener); message._type == C.GST_MESSAGE_ERROR {
		l.fail(failureOf(message))
	} else if l.end != nil {
		l.end()
	}
}

func failureOf(message *C.GstMessage) Failure {
	var err *C.GError
	var detail *C.gchar
	C.gst_message_parse_error(message, &err, &detail)
	defer C.g_error_free(err)
	defer C.g_free(C.gpointer(detail))
	text := strings.TrimSuffix(strings.Join(strings.Fields(C.GoString(err.message)), " "), ".")
	var details *C.GstStructure
	var status C.guint
	if C.gst_message_parse_error_details(message, &details); details != nil {
		C.gst_structure_get_uint(details, literal("rtsp-status-code"), &status)
		C.gst_structure_get_uint(details, literal("http-status-code"), &status)
	}
	return Failure{Cause{err.domain, err.code}, text, C.GoString(detail), int(status)}
}

// Set sets a property of any type from text.
func (e Element) Set(property, value string) {
	text := C.CString(value) // a file's name need not be UTF-8
	defer freeText(text)
	C.gstc_object_set(C.gpointer(e.p), literal(property), text)
}

// Pad lends one of the element's always pads.
func (e Element) Pad(name string) Pad {
	pad := Pad{C.gst_element_get_static_pad(e.p, literal(name))}
	pad.Unref()
	return pad
}

// Factory describes the element's kind.
func (e Element) Factory() Factory { return Factory{C.gst_element_get_factory(e.p)} }

// IsVideoDecoder reports whether the element is a GstVideoDecoder.
func (e Element) IsVideoDecoder() bool { return C.gstc_is_video_decoder(e.p) != 0 }

// A Factory is a GstElementFactory. An element that was made without one has the zero Factory.
type Factory struct{ p *C.GstElementFactory }

// Name is what gst-launch calls the element.
func (f Factory) Name() string {
	if f.p == nil {
		return ""
	}
	return C.GoString((*C.GstObject)(unsafe.Pointer(f.p)).name)
}

// Is reports whether the element's classification has a word, such as Demuxer.
func (f Factory) Is(word string) bool {
	return f.p != nil && strings.Contains(C.GoString(C.gst_element_factory_get_metadata(f.p, literal("klass"))), word)
}

// Arguments are those of a signal, after its sender. What they give is borrowed.
type Arguments []C.GValue

func (a Arguments) pointer(i int) unsafe.Pointer {
	return unsafe.Pointer(C.g_value_peek_pointer(&a[i]))
}

// Element returns an argument of that type.
func (a Arguments) Element(i int) Element { return Element{(*C.GstElement)(a.pointer(i))} }

// Factory returns an argument of that type.
func (a Arguments) Factory(i int) Factory { return Factory{(*C.GstElementFactory)(a.pointer(i))} }

// Pad returns an argument of that type.
func (a Arguments) Pad(i int) Pad { return Pad{(*C.GstPad)(a.pointer(i))} }

// Caps returns an argument of that type.
func (a Arguments) Caps(i int) Caps { return Caps{(*C.GstCaps)(a.pointer(i))} }

// Uint returns an argument of that type.
func (a Arguments) Uint(i int) int { return int(C.g_value_get_uint(&a[i])) }

// IsDescribe reports whether an argument, which is an RTSP message, is a DESCRIBE request.
func (a Arguments) IsDescribe(i int) bool { return C.gstc_is_describe(C.gpointer(a.pointer(i))) != 0 }

// On handles a signal that has no result.
func (e Element) On(signal string, handle func(Arguments)) {
	e.Decide(signal, func(a Arguments) bool { handle(a); return false })
}

// Decide handles a signal whose result is a boolean, or an enum in which false stands for 0 and true for 1.
func (e Element) Decide(signal string, decide func(Arguments) bool) {
	C.gstc_connect(e.p, literal(signal), C.uintptr_t(cgo.NewHandle(decide)))
}

//export gstcSignal
func gstcSignal(values *C.GValue, n C.guint, handle C.uintptr_t) C.gint {
	arguments := Arguments(unsafe.Slice(values, n))
	defer arguments.Element(0).Recover()
	return gboolean(cgo.Handle(handle).Value().(func(Arguments) bool)(arguments[1:]))
}

// Caps are borrowed GstCaps, of which only the first structure counts.
type Caps struct{ p *C.GstCaps }

// Caps lends those of a caps event.
func (e Event) Caps() (c Caps) {
	C.gst_event_parse_caps(e.p, &c.p)
	return c
}

// MediaType is as in video/x-raw, or empty.
func (c Caps) MediaType() string {
	if c.p == nil || C.gst_caps_get_size(c.p) == 0 {
		return ""
	}
	return C.GoString(C.gst_structure_get_name(C.gst_caps_get_structure(c.p, 0)))
}

// Text returns a string field, or "".
func (c Caps) Text(field string) string {
	if c.MediaType() == "" {
		return ""
	}
	return C.GoString(C.gst_structure_get_string(C.gst_caps_get_structure(c.p, 0), literal(field)))
}

// NewLoosePad returns a pad of no element, by which Go feeds or drains a Pipeline. The caller ends it with Discard.
func NewLoosePad(sink bool, h Handlers) Pad {
	direction := C.GstPadDirection(C.GST_PAD_SRC)
	if sink {
		direction = C.GST_PAD_SINK
	}
	p := Pad{C.gst_pad_new(literal("loose"), direction)}
	C.gst_object_ref_sink(C.gpointer(p.p))
	p.Handle(h)
	C.gst_pad_set_active(p.p, C.TRUE)
	return p
}

// Discard stops a loose pad, and gives up its maker's reference.
func (p Pad) Discard() {
	C.gst_pad_set_active(p.p, C.FALSE)
	p.Unref()
}

// Link links a source pad. Caps are agreed on when they flow.
func (p Pad) Link(sink Pad) bool {
	return C.gst_pad_link_full(p.p, sink.p, C.GST_PAD_LINK_CHECK_NOTHING) == C.GST_PAD_LINK_OK
}

// Unlink parts a source pad from the sink pad that it is linked to.
func (p Pad) Unlink(sink Pad) { C.gst_pad_unlink(p.p, sink.p) }

// Name returns the pad's name.
func (p Pad) Name() string { return C.GoString(p.name()) }

// MediaType is that of the pad's present caps, or else of those that it offers.
func (p Pad) MediaType() string {
	caps := C.gst_pad_get_current_caps(p.p)
	if caps == nil {
		caps = C.gst_pad_query_caps(p.p, nil)
	}
	defer C.gst_caps_unref(caps)
	return Caps{caps}.MediaType()
}

// StreamID tells a stream from the others of its file. It is empty before the stream has started.
func (p Pad) StreamID() string {
	id := C.gst_pad_get_stream_id(p.p)
	defer C.g_free(C.gpointer(id))
	return C.GoString(id)
}

// PeerQuery puts a query to the pad's peer.
func (p Pad) PeerQuery(q Query) bool { return C.gst_pad_peer_query(p.p, q.p) != 0 }

// PeerDuration asks upstream of a sink pad how long the stream is. It is 0 if that is not known.
func (p Pad) PeerDuration() time.Duration {
	var duration C.gint64
	C.gst_pad_peer_query_duration(p.p, C.GST_FORMAT_TIME, &duration)
	return max(time.Duration(duration), 0)
}

// WatchBuffers shows each buffer that passes a pad to see, which returns it, or trades it for another, or leaves it
// alone and returns the zero Buffer to have it dropped.
func (p Pad) WatchBuffers(see func(Buffer) Buffer) {
	C.gstc_pad_watch(p.p, C.GST_PAD_PROBE_TYPE_BUFFER, C.uintptr_t(cgo.NewHandle(see)))
}

// AwaitKeyFrame drops the encoded frames that pass a pad before the first that can be decoded by itself.
func (p Pad) AwaitKeyFrame() { C.gstc_pad_await_key_frame(p.p) }

// WatchEvents shows each event that goes downstream through a pad to see, which returns it or trades it for another.
func (p Pad) WatchEvents(see func(Event) Event) {
	C.gstc_pad_watch(p.p, C.GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, C.uintptr_t(cgo.NewHandle(see)))
}

//export gstcWatchBuffer
func gstcWatchBuffer(buffer *C.GstBuffer, handle C.uintptr_t) *C.GstBuffer {
	defer Element{}.Recover()
	return cgo.Handle(handle).Value().(func(Buffer) Buffer)(Buffer{buffer}).p
}

//export gstcWatchEvent
func gstcWatchEvent(event *C.GstEvent, handle C.uintptr_t) (passed *C.GstEvent) {
	passed = event // stands after a panic
	defer Element{}.Recover()
	return cgo.Handle(handle).Value().(func(Event) Event)(Event{event}).p
}
