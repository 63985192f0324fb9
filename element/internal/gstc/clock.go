package gstc

// #include "gstc.h"
import "C"

import (
	"time"
	"unsafe"
)

// NoTime stands for GST_CLOCK_TIME_NONE.
const NoTime time.Duration = -1

// RunningTime is the element's clock less its base time, or NoTime if it has no clock.
func (e Element) RunningTime() time.Duration {
	return time.Duration(C.gst_element_get_current_running_time(e.p))
}

// RunningTime is when a buffer is due, before latency, or NoTime.
func (s Segment) RunningTime(b Buffer) time.Duration {
	if s.c.format != C.GST_FORMAT_TIME {
		return NoTime
	}
	return time.Duration(C.gst_segment_to_running_time(&s.c, C.GST_FORMAT_TIME, b.p.pts))
}

// Duration is how long the buffer lasts, or NoTime.
func (b Buffer) Duration() time.Duration { return time.Duration(b.p.duration) }

// epochs are the reference clocks that tell the date, and when each began.
var epochs = map[string]time.Time{
	"timestamp/x-ntp":  time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC),
	"timestamp/x-unix": time.Unix(0, 0).UTC(),
}

// Captured is the time in the buffer's reference timestamp, if it has one that tells the date. Of several on one clock
// it is the latest: a depayloader joins what is left of a lost frame to the next, timestamps and all.
func (b Buffer) Captured() (t time.Time, ok bool) {
	var state C.gpointer
	var chosen string
	for {
		meta := (*C.GstReferenceTimestampMeta)(unsafe.Pointer(
			C.gst_buffer_iterate_meta_filtered(b.p, &state, C.gst_reference_timestamp_meta_api_get_type())))
		if meta == nil {
			return t, chosen != ""
		}
		if C.gst_caps_get_size(meta.reference) == 0 {
			continue
		}
		clock := C.GoString(C.gst_structure_get_name(C.gst_caps_get_structure(meta.reference, 0)))
		epoch, ok := epochs[clock]
		at := epoch.Add(time.Duration(meta.timestamp))
		if ok && time.Duration(meta.timestamp) >= 0 && (chosen == "" || chosen == clock && at.After(t)) {
			t, chosen = at, clock
		}
	}
}

// Latency is the answer to a latency query.
type Latency struct {
	Live     bool
	Min, Max time.Duration // Max may be NoTime
}

// Latency reads the answer to a latency query.
func (q Query) Latency() Latency {
	var live C.gboolean
	var least, most C.GstClockTime
	C.gst_query_parse_latency(q.p, &live, &least, &most)
	return Latency{live != 0, time.Duration(least), time.Duration(most)}
}

// SetLatency answers a latency query.
func (q Query) SetLatency(l Latency) {
	C.gst_query_set_latency(q.p, gboolean(l.Live), C.GstClockTime(l.Min), C.GstClockTime(l.Max))
}

// PeerLatency asks upstream of a sink pad.
func (p Pad) PeerLatency() (l Latency, ok bool) {
	q := Query{C.gst_query_new_latency()}
	defer C.gst_query_unref(q.p)
	ok = C.gst_pad_peer_query(p.p, q.p) != 0
	return q.Latency(), ok
}

// RunningTimeOnShow asks the sinks downstream of a source pad how far they have got, preferring those that take raw
// video. It is NoTime if none knows.
func (p Pad) RunningTimeOnShow() time.Duration {
	return time.Duration(C.gstc_pad_running_time_on_show(p.p))
}

// PrerollSinks gives a gap to each sink downstream of a source pad that is waiting for its first buffer. It does not wait.
func (p Pad) PrerollSinks() { C.gstc_pad_preroll_sinks(p.p) }

// LatencyChanged asks the application to have the pipeline's latency worked out again.
func (e Element) LatencyChanged() {
	C.gst_element_post_message(e.p, C.gst_message_new_latency((*C.GstObject)(unsafe.Pointer(e.p))))
}

// Rate is the frames a second in the caps of an allocation query, or 0 if they do not say.
func (q Query) Rate() float64 {
	var caps *C.GstCaps
	var info C.GstVideoInfo
	C.gst_query_parse_allocation(q.p, &caps, nil)
	if caps == nil || C.gst_video_info_from_caps(&info, caps) == 0 {
		return 0
	}
	return float64(info.fps_n) / float64(info.fps_d)
}
