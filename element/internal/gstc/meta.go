package gstc

// #include "gstc.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// A Move is the making of one buffer's picture from another's.
type Move struct {
	To, From             Buffer
	ToFormat, FromFormat *Format // nil unless it is a scaling

	change C.GQuark
	data   C.gpointer
}

// RegisterMeta registers a GstCustomMeta that depends on its picture's size and orientation. It follows copies of
// a buffer. An element that moves pixels either drops it or calls move, which attaches it to the new buffer if it can.
func RegisterMeta(name string, move func(Move) bool) {
	C.gstc_meta_register(literal(name), C.uintptr_t(cgo.NewHandle(move)))
}

//export gstcMetaMove
func gstcMetaMove(to, from *C.GstBuffer, change C.GQuark, data C.gpointer, handle C.uintptr_t) C.gboolean {
	defer Element{}.Recover()
	m := Move{To: Buffer{to}, From: Buffer{from}, change: change, data: data}
	if change == C.gst_video_meta_transform_scale_get_quark() {
		scale := (*C.GstVideoMetaTransform)(data)
		m.ToFormat, m.FromFormat = &Format{*scale.out_info}, &Format{*scale.in_info}
	}
	return gboolean(cgo.Handle(handle).Value().(func(Move) bool)(m))
}

// Meta borrows the structure of the buffer's custom meta, if it has one.
func (b Buffer) Meta(name string) (s Structure, ok bool) {
	meta := C.gst_buffer_get_custom_meta(b.p, literal(name))
	if meta == nil {
		return Structure{}, false
	}
	return Structure{C.gst_custom_meta_get_structure(meta)}, true
}

// ReplaceMeta gives a writable buffer an empty custom meta, in place of any of that name, and lends its structure.
// It comes after the buffer's other metas.
func (b Buffer) ReplaceMeta(name string) Structure {
	return Structure{C.gstc_meta_replace(b.p, literal(name))}
}

// A Structure is a GstStructure. Its getters return the zero value for a field that is absent or of another type.
type Structure struct{ p *C.GstStructure }

// NewStructure returns an empty structure, for SetStructure to take.
func NewStructure(name string) Structure { return Structure{C.gst_structure_new_empty(literal(name))} }

// Has reports whether the field is there.
func (s Structure) Has(field string) bool { return C.gst_structure_has_field(s.p, literal(field)) != 0 }

// SetInt sets a gint.
func (s Structure) SetInt(field string, v int) { C.gstc_set_int(s.p, literal(field), C.gint(v)) }

// Int gets a gint.
func (s Structure) Int(field string) int {
	v, _ := s.LookupInt(field)
	return v
}

// LookupInt gets a gint, and reports whether there is one.
func (s Structure) LookupInt(field string) (int, bool) {
	var v C.gint
	ok := C.gst_structure_get_int(s.p, literal(field), &v) != 0
	return int(v), ok
}

// SetInt64 sets a gint64.
func (s Structure) SetInt64(field string, v int64) {
	C.gstc_set_int64(s.p, literal(field), C.gint64(v))
}

// Int64 gets a gint64.
func (s Structure) Int64(field string) int64 {
	var v C.gint64
	C.gst_structure_get_int64(s.p, literal(field), &v)
	return int64(v)
}

// SetFloat sets a gdouble.
func (s Structure) SetFloat(field string, v float64) {
	C.gstc_set_double(s.p, literal(field), C.gdouble(v))
}

// Float gets a gdouble.
func (s Structure) Float(field string) float64 {
	var v C.gdouble
	C.gst_structure_get_double(s.p, literal(field), &v)
	return float64(v)
}

// SetBool sets a gboolean.
func (s Structure) SetBool(field string, v bool) {
	C.gstc_set_boolean(s.p, literal(field), gboolean(v))
}

// Bool gets a gboolean.
func (s Structure) Bool(field string) bool {
	var v C.gboolean
	C.gst_structure_get_boolean(s.p, literal(field), &v)
	return v != 0
}

// SetText sets a string.
func (s Structure) SetText(field, v string) {
	text := newText(v)
	defer freeText(text)
	C.gstc_set_string(s.p, literal(field), text)
}

// Text gets a string.
func (s Structure) Text(field string) string {
	return C.GoString(C.gst_structure_get_string(s.p, literal(field)))
}

// SetInts sets a GstValueArray of gint.
func (s Structure) SetInts(field string, v ...int) {
	numbers := make([]float64, len(v))
	for i, n := range v {
		numbers[i] = float64(n)
	}
	C.gstc_set_numbers(s.p, literal(field), C.G_TYPE_INT, (*C.gdouble)(&numbers[0]), C.gsize(len(v)))
}

// SetFloats sets a GstValueArray of gdouble.
func (s Structure) SetFloats(field string, v ...float64) {
	C.gstc_set_numbers(s.p, literal(field), C.G_TYPE_DOUBLE, (*C.gdouble)(&v[0]), C.gsize(len(v)))
}

// Numbers fills dst from a GstValueArray of gint or gdouble, and reports whether there is one of that length.
func (s Structure) Numbers(field string, dst []float64) bool {
	return C.gstc_get_numbers(s.p, literal(field), (*C.gdouble)(&dst[0]), C.gsize(len(dst))) != 0
}

// SetBytes sets a GBytes to a copy of v.
func (s Structure) SetBytes(field string, v []byte) {
	bytes := C.g_bytes_new(C.gconstpointer(unsafe.SliceData(v)), C.gsize(len(v)))
	C.gstc_take_boxed(s.p, literal(field), C.g_bytes_get_type(), C.gpointer(bytes))
}

// Bytes lends the contents of a GBytes, for reading, for as long as the field stays as it is.
func (s Structure) Bytes(field string) []byte {
	bytes := C.gstc_get_boxed(s.p, literal(field), C.g_bytes_get_type())
	if bytes == nil {
		return nil
	}
	var size C.gsize
	data := C.g_bytes_get_data((*C.GBytes)(bytes), &size)
	return unsafe.Slice((*byte)(data), size)
}

// SetStructure sets a nested structure, and takes it over.
func (s Structure) SetStructure(field string, v Structure) {
	C.gstc_take_boxed(s.p, literal(field), C.gst_structure_get_type(), C.gpointer(v.p))
}

// Structure lends a nested structure, if there is one.
func (s Structure) Structure(field string) (v Structure, ok bool) {
	p := C.gstc_get_boxed(s.p, literal(field), C.gst_structure_get_type())
	return Structure{(*C.GstStructure)(p)}, p != nil
}
