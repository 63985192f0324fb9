package gstc

// #cgo pkg-config: gstreamer-base-1.0
// #include "gstc.h"
import "C"

// Restart makes the sinks downstream of a source pad listen again after EOS, which takes a flush. It leaves the running
// time alone, and a filesink keeps what it has written.
func (p Pad) Restart() { C.gstc_pad_restart(p.p) }

// AwaitQueues returns once the queues downstream of a source pad have passed on all that it has pushed.
func (p Pad) AwaitQueues() {
	caps := C.gst_pad_get_current_caps(p.p)
	if caps == nil {
		return
	}
	defer C.gst_caps_unref(caps)
	// A drain query would also wait for an application to empty its appsink.
	query := C.gst_query_new_allocation(caps, C.FALSE)
	defer C.gst_query_unref(query)
	C.gst_pad_peer_query(p.p, query)
}
