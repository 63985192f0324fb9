package gstc

// #cgo LDFLAGS: -ldl
// #include "analytics.h"
import "C"

import (
	"encoding/binary"
	"image"
	"sync"
	"unsafe"

	"masktrack/internal/gstframe"
)

// HasAnalytics reports whether the running GStreamer has GstAnalytics. Without it, buffers have no entries and get none.
var HasAnalytics = sync.OnceValue(func() bool {
	return C.gstc_analytics_load(gstframe.OpenLibrary("libgstanalytics-1.0.so.0")) != 0
})

// An Analysis is what GstAnalytics says of one object.
type Analysis struct {
	ID         int
	Label      Quark
	Confidence float32
	Box        image.Rectangle // empty for an object that is lost
	Mask       []byte          // the box's pixels, 255 on the object; may be nil
	Region     byte            // what stands for 255 in the segmentation
}

// AddAnalytics gives a writable buffer tracking, detection and segmentation entries in an owner's name.
func (b Buffer) AddAnalytics(owner Quark, objects []Analysis) {
	if !HasAnalytics() {
		return
	}
	segments := C.gstc_analytics_segments() != 0
	list := make([]C.GstcObject, len(objects))
	for i, o := range objects {
		list[i] = C.GstcObject{
			id: C.guint(o.ID), label: C.GQuark(o.Label), confidence: C.gfloat(o.Confidence), visible: gboolean(!o.Box.Empty()),
			x: C.gint(o.Box.Min.X), y: C.gint(o.Box.Min.Y), w: C.gint(o.Box.Dx()), h: C.gint(o.Box.Dy()), region: C.guint8(o.Region),
		}
		if size := o.Box.Dx() * o.Box.Dy(); segments && size > 0 && len(o.Mask) == size {
			pixels := C.g_malloc(C.gsize(size))
			copyAs(unsafe.Slice((*byte)(pixels), size), o.Mask, o.Region)
			list[i].pixels = (*C.guint8)(pixels)
		}
	}
	C.gstc_analytics_add(b.p, C.GQuark(owner), unsafe.SliceData(list), C.gsize(len(list)))
}

// copyAs copies a mask with value in place of 255, eight pixels at a time.
func copyAs(dst, src []byte, value byte) {
	values := uint64(value) * 0x0101010101010101
	for ; len(src) >= 8 && len(dst) >= 8; dst, src = dst[8:], src[8:] {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(src)&values)
	}
	for i, pixel := range src {
		dst[i] = pixel & value
	}
}

// HasAnalyticsOf reports whether the buffer has entries in an owner's name.
func (b Buffer) HasAnalyticsOf(owner Quark) bool {
	return HasAnalytics() && C.gstc_analytics_has(b.p, C.GQuark(owner)) != 0
}

// RemoveAnalytics takes an owner's entries off a writable buffer, and keeps the others and their relations.
func (b Buffer) RemoveAnalytics(owner Quark) {
	if HasAnalytics() {
		C.gstc_analytics_remove(b.p, C.GQuark(owner))
	}
}

// StopAnalyticsLeak releases what GStreamer has leaked of an owner's entries in making the move. Call it once.
func (m Move) StopAnalyticsLeak(owner Quark) {
	if HasAnalytics() {
		C.gstc_analytics_stop_leak(m.To.p, m.From.p, C.GQuark(owner), m.change, m.data)
	}
}

// Detections returns the label, confidence and box of each detection entry that is not an owner's.
func (b Buffer) Detections(except Quark) (found []Analysis) {
	if !HasAnalytics() {
		return nil
	}
	list := C.gstc_analytics_detections(b.p, C.GQuark(except))
	defer C.g_array_unref(list)
	for _, o := range unsafe.Slice((*C.GstcObject)(unsafe.Pointer(list.data)), list.len) {
		found = append(found, Analysis{Label: Quark(o.label), Confidence: float32(o.confidence), Box: rectangle(o.x, o.y, o.w, o.h)})
	}
	return found
}
