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
	case reflect.Slice:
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
