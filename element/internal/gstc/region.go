package gstc

// #include "gstc.h"
import "C"

import (
	"image"
	"unsafe"
)

// A Quark is a GQuark: a string that is never freed.
type Quark uint32

// NewQuark returns the quark of a string.
func NewQuark(s string) Quark {
	text := newText(s)
	defer freeText(text)
	return Quark(C.g_quark_from_string(text))
}

// String returns the quark's string, which is empty for quark 0.
func (q Quark) String() string { return C.GoString(C.g_quark_to_string(C.GQuark(q))) }

// A Region is a borrowed GstVideoRegionOfInterestMeta.
type Region struct {
	p *C.GstVideoRegionOfInterestMeta
}

// AddRegion adds a region to a writable buffer, and takes over its parameters.
func (b Buffer) AddRegion(label Quark, box image.Rectangle, id, parent int, params ...Structure) {
	p := C.gst_buffer_add_video_region_of_interest_meta_id(b.p, C.GQuark(label),
		C.guint(box.Min.X), C.guint(box.Min.Y), C.guint(box.Dx()), C.guint(box.Dy()))
	p.id, p.parent_id = C.gint(id), C.gint(parent)
	for _, s := range params {
		C.gst_video_region_of_interest_meta_add_param(p, s.p)
	}
}

// RemoveRegion takes one of its regions off a writable buffer.
func (b Buffer) RemoveRegion(r Region) { C.gst_buffer_remove_meta(b.p, &r.p.meta) }

// Regions lends the buffer's regions.
func (b Buffer) Regions() (regions []Region) {
	var state C.gpointer
	for {
		meta := C.gst_buffer_iterate_meta_filtered(b.p, &state, C.gst_video_region_of_interest_meta_api_get_type())
		if meta == nil {
			return regions
		}
		regions = append(regions, Region{(*C.GstVideoRegionOfInterestMeta)(unsafe.Pointer(meta))})
	}
}

// Label returns the region's roi_type.
func (r Region) Label() Quark { return Quark(r.p.roi_type) }

// ID returns the region's id.
func (r Region) ID() int { return int(r.p.id) }

// Parent returns the region's parent_id.
func (r Region) Parent() int { return int(r.p.parent_id) }

// Box returns the region's place. Its unsigned fields are read as signed, since detectors overshoot the top and left.
func (r Region) Box() image.Rectangle {
	return rectangle(C.gint(r.p.x), C.gint(r.p.y), C.gint(r.p.w), C.gint(r.p.h))
}

// Param lends the region's parameter of a name, if it has one.
func (r Region) Param(name string) (s Structure, ok bool) {
	p := C.gst_video_region_of_interest_meta_get_param(r.p, literal(name))
	return Structure{p}, p != nil
}

// rectangle is empty for a negative size.
func rectangle(x, y, w, h C.gint) image.Rectangle {
	return image.Rectangle{Min: image.Pt(int(x), int(y)), Max: image.Pt(int(x)+int(w), int(y)+int(h))}
}
