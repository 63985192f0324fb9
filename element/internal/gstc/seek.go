package gstc

// #include "gstc.h"
import "C"

// EventSeek asks upstream to go to another position.
const EventSeek EventType = C.GST_EVENT_SEEK

// Ref adds a reference, and returns the event.
func (e Event) Ref() Event { return Event{C.gst_event_ref(e.p)} }

// Flushes reports whether a seek event flushes.
func (e Event) Flushes() bool {
	var flags C.GstSeekFlags
	C.gst_event_parse_seek(e.p, nil, nil, &flags, nil, nil, nil, nil)
	return flags&C.GST_SEEK_FLAG_FLUSH != 0
}

// NewRewind returns a flushing seek to a stream's first byte.
func NewRewind() Event {
	return Event{C.gst_event_new_seek(1, C.GST_FORMAT_BYTES, C.GST_SEEK_FLAG_FLUSH, C.GST_SEEK_TYPE_SET, 0, C.GST_SEEK_TYPE_NONE, -1)}
}

// IsLinked reports whether the pad has a peer.
func (p Pad) IsLinked() bool { return C.gst_pad_is_linked(p.p) != 0 }
