package gstc

// #include "gstc.h"
import "C"

import "time"

// EventType is a GstEventType.
type EventType uint32

// The events that the elements act on.
const (
	EventFlushStart  EventType = C.GST_EVENT_FLUSH_START
	EventFlushStop   EventType = C.GST_EVENT_FLUSH_STOP
	EventStreamStart EventType = C.GST_EVENT_STREAM_START
	EventCaps        EventType = C.GST_EVENT_CAPS
	EventSegment     EventType = C.GST_EVENT_SEGMENT
	EventSegmentDone EventType = C.GST_EVENT_SEGMENT_DONE
	EventTag         EventType = C.GST_EVENT_TAG
	EventGap         EventType = C.GST_EVENT_GAP
	EventEOS         EventType = C.GST_EVENT_EOS
	EventQOS         EventType = C.GST_EVENT_QOS
	EventReconfigure EventType = C.GST_EVENT_RECONFIGURE
)

// Serialized reports whether events of this type keep their place among the buffers.
func (t EventType) Serialized() bool { return t&C.GST_EVENT_TYPE_SERIALIZED != 0 }

// An Event is a GstEvent. The zero Event is none.
type Event struct{ p *C.GstEvent }

// NewStreamStart returns the event that starts a new sparse stream.
func NewStreamStart() Event {
	id := C.g_uuid_string_random()
	defer C.g_free(C.gpointer(id))
	event := C.gst_event_new_stream_start(id)
	C.gst_event_set_group_id(event, C.gst_util_group_id_next())
	C.gst_event_set_stream_flags(event, C.GST_STREAM_FLAG_SPARSE)
	return Event{event}
}

// NewCaps returns a caps event.
func NewCaps(text string) Event {
	caps := C.gst_caps_from_string(literal(text))
	defer C.gst_caps_unref(caps)
	return Event{C.gst_event_new_caps(caps)}
}

// NewTimeSegment returns the event for an endless segment that starts at time 0.
func NewTimeSegment() Event {
	var segment C.GstSegment
	C.gst_segment_init(&segment, C.GST_FORMAT_TIME)
	return Event{C.gst_event_new_segment(&segment)}
}

// NewGap returns an empty gap at time 0, on which a sink can preroll.
func NewGap() Event { return Event{C.gst_event_new_gap(0, 0)} }

// NewEOS returns an end-of-stream event.
func NewEOS() Event { return Event{C.gst_event_new_eos()} }

// NewReconfigure returns the event that has upstream negotiate again.
func NewReconfigure() Event { return Event{C.gst_event_new_reconfigure()} }

// Type returns the event's type.
func (e Event) Type() EventType { return EventType(e.p._type) }

// Unref gives up a reference.
func (e Event) Unref() { C.gst_event_unref(e.p) }

// WithoutPictures takes over a tag event, and returns one with no cover, thumbnail or attachment.
func (e Event) WithoutPictures() Event {
	defer e.Unref()
	var tags *C.GstTagList
	C.gst_event_parse_tag(e.p, &tags)
	tags = C.gst_tag_list_copy(tags)
	for _, name := range []string{C.GST_TAG_IMAGE, C.GST_TAG_PREVIEW_IMAGE, C.GST_TAG_ATTACHMENT} {
		C.gst_tag_list_remove_tag(tags, literal(name))
	}
	return Event{C.gst_event_new_tag(tags)}
}

// A Segment is a GstSegment. The zero Segment gives no times.
type Segment struct{ c C.GstSegment }

// Segment returns the segment of a segment event.
func (e Event) Segment() Segment {
	var from *C.GstSegment
	C.gst_event_parse_segment(e.p, &from)
	// Its padding must stay behind. That holds whatever was on its sender's stack, Go takes it for pointers, and one that
	// cannot be valid aborts the process.
	return Segment{C.GstSegment{
		flags: from.flags, rate: from.rate, applied_rate: from.applied_rate, format: from.format, base: from.base,
		offset: from.offset, start: from.start, stop: from.stop, time: from.time, position: from.position, duration: from.duration,
	}}
}

// StreamTime returns a buffer's timestamp as a position in its stream, if it has one.
func (s Segment) StreamTime(b Buffer) (t time.Duration, ok bool) {
	if s.c.format != C.GST_FORMAT_TIME || b.p.pts == C.GST_CLOCK_TIME_NONE {
		return 0, false
	}
	var position C.guint64
	sign := C.gst_segment_to_stream_time_full(&s.c, C.GST_FORMAT_TIME, b.p.pts, &position)
	return time.Duration(position), sign > 0
}
