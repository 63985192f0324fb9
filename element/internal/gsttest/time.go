package gsttest

// #include "gsttest.h"
import "C"

import (
	"time"
	"unsafe"

	"masktrack/element/internal/gstc"
)

// SetPTS sets the buffer's timestamp; -1 is none.
func (b Buffer) SetPTS(pts time.Duration) { b.p.pts = C.GstClockTime(pts) }

// Stamp adds a reference timestamp on the clock of that name.
func (o Object) Stamp(b Buffer, clock string, timestamp time.Duration) {
	caps := C.gst_caps_from_string(cString(o.tb, clock))
	defer C.gst_caps_unref(caps)
	C.gst_buffer_add_reference_timestamp_meta(b.p, caps, C.GstClockTime(timestamp), C.GST_CLOCK_TIME_NONE)
}

// SoiledSegment is NewTimeSegment's event with rubbish in its padding, as from a sender that leaves that unset.
func SoiledSegment() gstc.Event {
	event := gstc.NewTimeSegment()
	var segment *C.GstSegment
	C.gst_event_parse_segment(*(**C.GstEvent)(unsafe.Pointer(&event)), &segment)
	C.memset(unsafe.Pointer(&segment._gst_reserved), 0x14, 1)
	return event
}

// Flush sends a flush into a sink pad, and then a new segment, and leaves the running time alone.
func (o Object) Flush() {
	var segment C.GstSegment
	C.gst_segment_init(&segment, C.GST_FORMAT_TIME)
	C.gst_pad_send_event(o.pad(), C.gst_event_new_flush_start())
	C.gst_pad_send_event(o.pad(), C.gst_event_new_flush_stop(C.FALSE))
	C.gst_pad_send_event(o.pad(), C.gst_event_new_segment(&segment))
}

// Latency puts a latency query to a source pad, or to an element.
func (o Object) Latency() (l gstc.Latency, ok bool) {
	query := C.gst_query_new_latency()
	defer C.gst_query_unref(query)
	if C.g_type_check_instance_is_a(&o.p.object.g_type_instance, C.gst_pad_get_type()) != 0 {
		ok = C.gst_pad_query(o.pad(), query) != 0
	} else {
		ok = C.gst_element_query(o.element(), query) != 0
	}
	var live C.gboolean
	var least, most C.GstClockTime
	C.gst_query_parse_latency(query, &live, &least, &most)
	return gstc.Latency{Live: live != 0, Min: time.Duration(least), Max: time.Duration(most)}, ok
}
