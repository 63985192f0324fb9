package gstc

/*
#cgo pkg-config: gstreamer-base-1.0
#include <gst/base/gstbasesink.h>
#include "pipeline.h"
*/
import "C"

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"
)

// ExtendsSource is the parent of a source written in Go, which must be a SourceImpl and call MarkAsSource.
var ExtendsSource glib.Extendable = sourceParent{gst.ExtendsElement}

// A SourceImpl takes over the events that the application sends to it.
type SourceImpl interface{ Receive(Event) bool }

type sourceParent struct{ glib.Extendable }

func (p sourceParent) InitClass(class unsafe.Pointer, impl glib.GoObjectSubclass) {
	p.Extendable.InitClass(class, impl)
	C.gstc_source_class_init((*C.GstElementClass)(class))
}

// MarkAsSource has the element's pipeline send it the EOS by which an application ends all streams.
func (e Element) MarkAsSource() { C.gstc_set_flag(e.p, C.GST_ELEMENT_FLAG_SOURCE) }

//export gstcSourceEvent
func gstcSourceEvent(element *C.GstElement, event *C.GstEvent) C.gboolean {
	defer Element{element}.Recover()
	return gboolean(glib.FromObjectUnsafePrivate(unsafe.Pointer(element)).(SourceImpl).Receive(Event{event}))
}

// ExtendsSink is the parent of a video sink written in Go, which must be a SinkImpl.
var ExtendsSink glib.Extendable = sinkParent{}

// A SinkImpl has its methods called under the sink pad's stream lock. They borrow their arguments.
type SinkImpl interface {
	Render(Buffer) Flow
	Notice(Event) bool // of a serialized event, before the base class acts on it; false refuses it
}

type sinkParent struct{}

func (sinkParent) Type() glib.Type     { return glib.Type(C.gst_base_sink_get_type()) }
func (sinkParent) ClassSize() int64    { return C.sizeof_GstBaseSinkClass }
func (sinkParent) InstanceSize() int64 { return C.sizeof_GstBaseSink }

func (sinkParent) InitClass(class unsafe.Pointer, impl glib.GoObjectSubclass) {
	gst.ExtendsElement.InitClass(class, impl)
	C.gstc_sink_class_init(C.gpointer(class))
}

//export gstcSinkRender
func gstcSinkRender(element *C.GstElement, buffer *C.GstBuffer) (flow C.GstFlowReturn) {
	flow = C.GST_FLOW_ERROR // stands after a panic
	defer Element{element}.Recover()
	return C.GstFlowReturn(glib.FromObjectUnsafePrivate(unsafe.Pointer(element)).(SinkImpl).Render(Buffer{buffer}))
}

//export gstcSinkEvent
func gstcSinkEvent(element *C.GstElement, event *C.GstEvent) C.gboolean {
	defer Element{element}.Recover()
	return gboolean(glib.FromObjectUnsafePrivate(unsafe.Pointer(element)).(SinkImpl).Notice(Event{event}))
}

// What only sources and sinks meet.
const (
	FlowEOS       Flow      = C.GST_FLOW_EOS
	EventLatency  EventType = C.GST_EVENT_LATENCY
	QueryDuration QueryType = C.GST_QUERY_DURATION
)

// Post posts an element message.
func (e Element) Post(r Record) {
	source := (*C.GstObject)(unsafe.Pointer(e.p))
	C.gst_element_post_message(e.p, C.gst_message_new_element(source, structureOf(r.Name, reflect.ValueOf(r.Value))))
}

// ErrorAbout posts an error that names its subject. The reason alone is in its details, for an application that knows.
func (e Element) ErrorAbout(cause Cause, subject, reason string) {
	e.postAbout(C.GST_MESSAGE_ERROR, cause, subject, reason)
}

// WarnAbout is ErrorAbout for a warning.
func (e Element) WarnAbout(cause Cause, subject, reason string) {
	e.postAbout(C.GST_MESSAGE_WARNING, cause, subject, reason)
}

func (e Element) postAbout(kind C.GstMessageType, cause Cause, subject, reason string) {
	text, ctext := newText(subject+": "+reason), newText(reason)
	defer freeText(text)
	defer freeText(ctext)
	err, details := C.g_error_new_literal(cause.domain, cause.code, text), NewStructure("details").p
	defer C.g_error_free(err)
	C.gstc_set_string(details, literal("reason"), ctext)
	if source := (*C.GstObject)(unsafe.Pointer(e.p)); kind == C.GST_MESSAGE_ERROR {
		C.gst_element_post_message(e.p, C.gst_message_new_error_with_details(source, err, nil, details))
	} else {
		C.gst_element_post_message(e.p, C.gst_message_new_warning_with_details(source, err, nil, details))
	}
}

// AnswerDuration answers a duration query, if it asks for a time.
func (q Query) AnswerDuration(d time.Duration) bool {
	var format C.GstFormat
	if C.gst_query_parse_duration(q.p, &format, nil); format != C.GST_FORMAT_TIME {
		return false
	}
	C.gst_query_set_duration(q.p, format, C.gint64(d))
	return true
}

// NewVideoStart returns the event that starts a new stream of video.
func NewVideoStart() Event {
	e := NewStreamStart()
	C.gst_event_set_stream_flags(e.p, C.GST_STREAM_FLAG_NONE)
	return e
}

// NewByteSegment returns the event for a stream of bytes that starts at the first.
func NewByteSegment() Event {
	var segment C.GstSegment
	C.gst_segment_init(&segment, C.GST_FORMAT_BYTES)
	return Event{C.gst_event_new_segment(&segment)}
}

// Endless trades a segment event for one that has no stop.
func (e Event) Endless() Event {
	defer e.Unref()
	segment := e.Segment()
	segment.c.stop = C.GST_CLOCK_TIME_NONE
	endless := C.gst_event_new_segment(&segment.c)
	C.gst_event_set_seqnum(endless, C.gst_event_get_seqnum(e.p))
	return Event{endless}
}

// HasStop reports whether a seek event says where to stop.
func (e Event) HasStop() bool {
	var kind C.GstSeekType
	var stop C.gint64
	C.gst_event_parse_seek(e.p, nil, nil, nil, nil, nil, &kind, &stop)
	return kind != C.GST_SEEK_TYPE_NONE && stop != -1
}

// WithoutOrientation trades a tag event for one that does not tell players to turn the picture.
func (e Event) WithoutOrientation() Event {
	defer e.Unref()
	var tags *C.GstTagList
	C.gst_event_parse_tag(e.p, &tags)
	tags = C.gst_tag_list_copy(tags)
	C.gst_tag_list_remove_tag(tags, literal(C.GST_TAG_IMAGE_ORIENTATION))
	return Event{C.gst_event_new_tag(tags)}
}

// ShownAt is the running time of an encoded frame, by when it is decoded if it does not say when it is shown. It is
// NoTime for one outside the segment.
func (s Segment) ShownAt(b Buffer) time.Duration {
	if s.c.format != C.GST_FORMAT_TIME || b.p.pts != C.GST_CLOCK_TIME_NONE {
		return s.RunningTime(b)
	}
	return time.Duration(C.gst_segment_to_running_time(&s.c, C.GST_FORMAT_TIME, b.p.dts))
}

// Overhang is for how long a frame that lasts into the segment is shown before it starts, or 0.
func (s Segment) Overhang(b Buffer) time.Duration {
	if hidden := time.Duration(s.c.start) - b.PTS(); b.PTS() != NoTime && hidden > 0 && hidden < b.Duration() {
		return hidden
	}
	return 0
}

// SetTimes gives a writable frame a time and a duration, which may be NoTime.
func (b Buffer) SetTimes(pts, duration time.Duration) {
	b.p.pts, b.p.dts, b.p.duration = C.GstClockTime(pts), C.GST_CLOCK_TIME_NONE, C.GstClockTime(duration)
}

// Size is the buffer's length in bytes.
func (b Buffer) Size() int { return int(C.gst_buffer_get_size(b.p)) }

// Blanked trades a piece of a file for one in which the file's bytes from and to those offsets are zero.
func (b Buffer) Blanked(from, to int64) Buffer {
	from, to = max(from-int64(b.p.offset), 0), min(to-int64(b.p.offset), int64(b.Size()))
	if from < to {
		b = b.Writable()
		C.gst_buffer_memset(b.p, C.gsize(from), 0, C.gsize(to-from))
	}
	return b
}
