package gstc

// #include "gstc.h"
import "C"

// Negotiate sends out of a source pad the first of some media types that downstream takes, with any fields that it
// asks for, and returns that type. If downstream takes none, it is the first.
func (p Pad) Negotiate(types ...string) (chosen string, ok bool) {
	p.NeedsNegotiating()
	wanted := C.gst_pad_peer_query_caps(p.p, nil)
	defer C.gst_caps_unref(wanted)
	for _, chosen := range types {
		offer := C.gst_caps_from_string(literal(chosen))
		common := C.gst_caps_intersect(offer, wanted)
		C.gst_caps_unref(offer)
		if C.gst_caps_is_empty(common) != 0 {
			C.gst_caps_unref(common)
			continue
		}
		common = C.gst_caps_fixate(common)
		defer C.gst_caps_unref(common)
		return chosen, p.PushEvent(Event{C.gst_event_new_caps(common)})
	}
	return types[0], p.PushEvent(NewCaps(types[0]))
}

// NeedsNegotiating reports whether downstream of a source pad has changed since the last call.
func (p Pad) NeedsNegotiating() bool { return C.gst_pad_check_reconfigure(p.p) != 0 }
