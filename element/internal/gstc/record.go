package gstc

// #include "gstc.h"
import "C"

import (
	"reflect"
	"strings"
)

// A Record is a Go struct that is read as a GstStructure, with the field names of its JSON. Slices are GstValueArrays.
type Record struct {
	Name  string
	Value any
}

// Structure returns the record, for SetStructure to take.
func (r Record) Structure() Structure {
	return Structure{structureOf(r.Name, reflect.ValueOf(r.Value))}
}

func structureOf(name string, record reflect.Value) *C.GstStructure {
	s := NewStructure(name)
	for field, v := range record.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		value := valueOf(name, v)
		C.gst_structure_take_value(s.p, literal(name), &value)
	}
	return s.p
}

// valueOf returns a GValue for the caller to own. A structure in it has that name, without the s of a plural.
func valueOf(name string, v reflect.Value) C.GValue {
	var value C.GValue
	switch v.Kind() {
	case reflect.Bool:
		C.g_value_set_boolean(C.g_value_init(&value, C.G_TYPE_BOOLEAN), gboolean(v.Bool()))
	case reflect.Int:
		C.g_value_set_int(C.g_value_init(&value, C.G_TYPE_INT), C.gint(v.Int()))
	case reflect.Int64:
		C.g_value_set_int64(C.g_value_init(&value, C.G_TYPE_INT64), C.gint64(v.Int()))
	case reflect.Float64:
		C.g_value_set_double(C.g_value_init(&value, C.G_TYPE_DOUBLE), C.gdouble(v.Float()))
	case reflect.String:
		text := newText(v.String())
		defer freeText(text)
		C.g_value_set_string(C.g_value_init(&value, C.G_TYPE_STRING), text)
	case reflect.Slice, reflect.Array:
		C.gst_value_array_init(&value, C.guint(v.Len()))
		for _, element := range v.Seq2() {
			item := valueOf(strings.TrimSuffix(name, "s"), element)
			C.gst_value_array_append_and_take_value(&value, &item)
		}
	default:
		C.g_value_take_boxed(C.g_value_init(&value, C.gst_structure_get_type()), C.gconstpointer(structureOf(name, v)))
	}
	return value
}

// Fill is the way back, for a pointer to a struct of numbers, texts and lists of them. It reports whether every field
// is there, with the type that a Record gives it.
func (s Structure) Fill(record any) bool {
	for field, v := range reflect.ValueOf(record).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value := C.gst_structure_get_value(s.p, literal(name)); value == nil || !fill(v, value) {
			return false
		}
	}
	return true
}

func fill(v reflect.Value, value *C.GValue) bool {
	switch kind, has := v.Kind(), value.g_type; {
	case kind == reflect.Int && has == C.G_TYPE_INT:
		v.SetInt(int64(C.g_value_get_int(value)))
	case kind == reflect.Int64 && has == C.G_TYPE_INT64:
		v.SetInt(int64(C.g_value_get_int64(value)))
	case kind == reflect.Float64 && has == C.G_TYPE_DOUBLE:
		v.SetFloat(float64(C.g_value_get_double(value)))
	case kind == reflect.String && has == C.G_TYPE_STRING:
		v.SetString(C.GoString(C.g_value_get_string(value)))
	case (kind == reflect.Slice || kind == reflect.Array) && has == C.gst_value_array_get_type():
		n := int(C.gst_value_array_get_size(value))
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range min(n, v.Len()) {
			if !fill(v.Index(i), C.gst_value_array_get_value(value, C.guint(i))) {
				return false
			}
		}
		return n == v.Len()
	default:
		return false
	}
	return true
}
