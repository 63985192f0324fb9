package gstc

/*
#cgo pkg-config: gstreamer-rtp-1.0
#include "rtp.h"
*/
import "C"

import (
	"time"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// ExtendsPayloader is the parent of an RTP payloader written in Go, which must be a PayloaderImpl. The base class
// has the usual properties, negotiates, and numbers and stamps the packets.
var ExtendsPayloader glib.Extendable = payloaderParent{}

// A PayloaderImpl has its methods called under the sink pad's stream lock.
type PayloaderImpl interface {
	SetMedia(p Payloader, mediaType string) bool // calls SetEncoding
	Payload(Payloader, Buffer) Flow              // borrows the buffer
	Notice(Payloader, Event)                     // borrows a serialized event, before the base class acts on it
}

type payloaderParent struct{}

func (payloaderParent) Type() glib.Type     { return glib.Type(C.gst_rtp_base_payload_get_type()) }
func (payloaderParent) ClassSize() int64    { return C.sizeof_GstRTPBasePayloadClass }
func (payloaderParent) InstanceSize() int64 { return C.sizeof_GstRTPBasePayload }

func (payloaderParent) InitClass(class unsafe.Pointer, impl glib.GoObjectSubclass) {
	glib.ExtendsObject.InitClass(class, impl)
	C.gstc_payloader_class_init((*C.GstRTPBasePayloadClass)(class))
}

// A Payloader is a GstRTPBasePayload.
type Payloader struct{ Element }

func (p Payloader) base() *C.GstRTPBasePayload { return (*C.GstRTPBasePayload)(unsafe.Pointer(p.p)) }

func (p Payloader) impl() PayloaderImpl {
	return glib.FromObjectUnsafePrivate(unsafe.Pointer(p.p)).(PayloaderImpl)
}

// MTU is the longest packet.
func (p Payloader) MTU() int { return int(p.base().mtu) }

// SetEncoding negotiates a stream of application media with a dynamic payload type.
func (p Payloader) SetEncoding(name string, clockRate int) bool {
	return C.gstc_payloader_set_encoding(p.base(), literal(name), C.guint(clockRate)) != 0
}

// Push sends packets that share a timestamp, which may be NoTime.
func (p Payloader) Push(packets [][]byte, pts time.Duration) Flow {
	for _, packet := range packets {
		b := NewBuffer(packet)
		b.p.pts = C.GstClockTime(pts)
		if flow := Flow(C.gst_rtp_base_payload_push(p.base(), b.p)); flow != FlowOK {
			return flow
		}
	}
	return FlowOK
}

// PTS is the buffer's timestamp, or NoTime.
func (b Buffer) PTS() time.Duration { return time.Duration(b.p.pts) }

// InTime reports whether the segment's positions are times.
func (s Segment) InTime() bool { return s.c.format == C.GST_FORMAT_TIME }

//export gstcPayloaderCaps
func gstcPayloaderCaps(element *C.GstElement, mediaType *C.gchar) C.gboolean {
	p := Payloader{Element{element}}
	defer p.Recover()
	return gboolean(p.impl().SetMedia(p, C.GoString(mediaType)))
}

//export gstcPayloaderBuffer
func gstcPayloaderBuffer(element *C.GstElement, buffer *C.GstBuffer) (flow C.GstFlowReturn) {
	flow = C.GST_FLOW_ERROR // stands after a panic
	p := Payloader{Element{element}}
	defer p.Recover()
	defer Buffer{buffer}.Unref()
	return C.GstFlowReturn(p.impl().Payload(p, Buffer{buffer}))
}

//export gstcPayloaderEvent
func gstcPayloaderEvent(element *C.GstElement, event *C.GstEvent) {
	p := Payloader{Element{element}}
	defer p.Recover()
	if e := (Event{event}); e.Type().Serialized() {
		p.impl().Notice(p, e)
	}
}
