package gstc

// #include "rtp.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// ExtendsDepayloader is the parent of an RTP depayloader written in Go, which must be a DepayloaderImpl. The base
// class has the usual properties, makes the segment, and gives each buffer the timestamp of its last packet.
var ExtendsDepayloader glib.Extendable = depayloaderParent{}

// A DepayloaderImpl has its methods called under the sink pad's stream lock.
type DepayloaderImpl interface {
	SetEncoding(d Depayloader, name string) bool // calls SetCaps
	Depayload(Depayloader, Buffer) Buffer        // borrows a packet, and may return the zero Buffer
	Notice(Event)                                // borrows a serialized event, before the base class acts on it
}

type depayloaderParent struct{}

func (depayloaderParent) Type() glib.Type     { return glib.Type(C.gst_rtp_base_depayload_get_type()) }
func (depayloaderParent) ClassSize() int64    { return C.sizeof_GstRTPBaseDepayloadClass }
func (depayloaderParent) InstanceSize() int64 { return C.sizeof_GstRTPBaseDepayload }

func (depayloaderParent) InitClass(class unsafe.Pointer, impl glib.GoObjectSubclass) {
	glib.ExtendsObject.InitClass(class, impl)
	C.gstc_depayloader_class_init((*C.GstRTPBaseDepayloadClass)(class))
}

// A Depayloader is a GstRTPBaseDepayload.
type Depayloader struct{ Element }

func (d Depayloader) base() *C.GstRTPBaseDepayload {
	return (*C.GstRTPBaseDepayload)(unsafe.Pointer(d.p))
}

func (d Depayloader) impl() DepayloaderImpl {
	return glib.FromObjectUnsafePrivate(unsafe.Pointer(d.p)).(DepayloaderImpl)
}

// TakeAnyOrder has late and repeated packets handed over too.
func (d Depayloader) TakeAnyOrder() { C.gstc_depayloader_init(d.base()) }

// SetCaps announces what the depayloader gives.
func (d Depayloader) SetCaps(text string) bool { return Pad{d.base().srcpad}.PushEvent(NewCaps(text)) }

// SetCaptured gives a writable buffer the reference timestamp that Captured reads.
func (b Buffer) SetCaptured(t time.Time) {
	const clock = "timestamp/x-ntp"
	caps := C.gst_caps_new_empty_simple(literal(clock))
	defer C.gst_caps_unref(caps)
	C.gst_buffer_add_reference_timestamp_meta(b.p, caps, C.GstClockTime(t.Sub(epochs[clock])), C.GST_CLOCK_TIME_NONE)
}

//export gstcDepayloaderCaps
func gstcDepayloaderCaps(element *C.GstElement, encoding *C.gchar) C.gboolean {
	d := Depayloader{Element{element}}
	defer d.Recover()
	return gboolean(d.impl().SetEncoding(d, C.GoString(encoding)))
}

//export gstcDepayloaderPacket
func gstcDepayloaderPacket(element *C.GstElement, packet *C.GstBuffer) *C.GstBuffer {
	d := Depayloader{Element{element}}
	defer d.Recover()
	return d.impl().Depayload(d, Buffer{packet}).p
}

//export gstcDepayloaderEvent
func gstcDepayloaderEvent(element *C.GstElement, event *C.GstEvent) {
	d := Depayloader{Element{element}}
	defer d.Recover()
	if e := (Event{event}); e.Type().Serialized() {
		d.impl().Notice(e)
	}
}
