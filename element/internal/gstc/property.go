package gstc

// #include "gstc.h"
import "C"

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// A Property ties a GObject property to a Go variable.
type Property struct {
	Name, Blurb string
	Value       any     // a *string, *bool, *int or *float64; or a Record, which is read-only
	Min, Max    float64 // the range of a number
	Enum        *Enum   // the choices of a string, or nil for any text
	Live        bool    // a change takes effect while playing, not at the next start
}

// An Enum is a GEnum type whose values are known in Go by their nicks.
type Enum struct {
	Type    string
	Choices []Choice // numbered from 0
}

// A Choice is one value of an Enum.
type Choice struct{ Nick, Blurb string }

// InstallProperties adds properties to a class, with their variables' present values as defaults. The id that
// go-glib later passes is an index into properties.
func InstallProperties(class *glib.ObjectClass, properties []Property) {
	specs := make([]*glib.ParamSpec, len(properties))
	for i, p := range properties {
		specs[i] = glib.ToParamSpec(unsafe.Pointer(p.spec()))
	}
	class.InstallProperties(specs)
}

func (p Property) spec() *C.GParamSpec {
	name, blurb := literal(p.Name), literal(p.Blurb)
	flags := C.GParamFlags(C.G_PARAM_READWRITE | C.GST_PARAM_MUTABLE_READY)
	if p.Live {
		flags = C.G_PARAM_READWRITE | C.GST_PARAM_MUTABLE_PLAYING
	}
	switch v := p.Value.(type) {
	case *string:
		if p.Enum != nil {
			return C.g_param_spec_enum(name, name, blurb, p.Enum.register(), p.Enum.number(*v), flags)
		}
		return C.g_param_spec_string(name, name, blurb, literal(*v), flags)
	case *bool:
		return C.g_param_spec_boolean(name, name, blurb, gboolean(*v), flags)
	case *int:
		return C.g_param_spec_int(name, name, blurb, C.gint(p.Min), C.gint(p.Max), C.gint(*v), flags)
	case *float64:
		return C.g_param_spec_double(name, name, blurb, C.gdouble(p.Min), C.gdouble(p.Max), C.gdouble(*v), flags)
	case Record:
		return C.g_param_spec_boxed(name, name, blurb, C.gst_structure_get_type(), C.G_PARAM_READABLE)
	}
	panic(fmt.Sprintf("property %s has the unsupported type %T", p.Name, p.Value))
}

// Set stores value, which GObject has already checked, in the property's variable.
func (p Property) Set(value *glib.Value) {
	g := (*C.GValue)(value.Unsafe())
	switch v := p.Value.(type) {
	case *string:
		if p.Enum != nil {
			*v = p.Enum.Choices[C.g_value_get_enum(g)].Nick
		} else {
			*v = C.GoString(C.g_value_get_string(g))
		}
	case *bool:
		*v = C.g_value_get_boolean(g) != 0
	case *int:
		*v = int(C.g_value_get_int(g))
	case *float64:
		*v = float64(C.g_value_get_double(g))
	}
}

// Get returns the variable's value for a GetProperty method to return. It belongs to the calling thread, because
// the collector may free one made by go-glib while GObject is still copying it.
func (p Property) Get() *glib.Value {
	var g *C.GValue
	switch v := p.Value.(type) {
	case *string:
		if p.Enum != nil {
			g = C.gstc_thread_value(C.g_type_from_name(literal(p.Enum.Type)))
			C.g_value_set_enum(g, p.Enum.number(*v))
			break
		}
		text := newText(*v)
		defer freeText(text)
		g = C.gstc_thread_value(C.G_TYPE_STRING)
		C.g_value_set_string(g, text)
	case *bool:
		g = C.gstc_thread_value(C.G_TYPE_BOOLEAN)
		C.g_value_set_boolean(g, gboolean(*v))
	case *int:
		g = C.gstc_thread_value(C.G_TYPE_INT)
		C.g_value_set_int(g, C.gint(*v))
	case *float64:
		g = C.gstc_thread_value(C.G_TYPE_DOUBLE)
		C.g_value_set_double(g, C.gdouble(*v))
	case Record:
		g = C.gstc_thread_value(C.gst_structure_get_type())
		C.g_value_take_boxed(g, C.gconstpointer(structureOf(v.Name, reflect.ValueOf(v.Value))))
	}
	return glib.ValueFromNative(unsafe.Pointer(g))
}

func (e *Enum) number(nick string) C.gint {
	return C.gint(slices.IndexFunc(e.Choices, func(c Choice) bool { return c.Nick == nick }))
}

// register returns the enum's type, which several classes may share.
func (e *Enum) register() C.GType {
	if known := C.g_type_from_name(literal(e.Type)); known != 0 {
		return known
	}
	n := len(e.Choices) + 1 // GLib keeps the table, and finds its end by a zero entry
	values := unsafe.Slice((*C.GEnumValue)(C.g_malloc0_n(C.gsize(n), C.sizeof_GEnumValue)), n)
	for i, c := range e.Choices {
		values[i] = C.GEnumValue{value: C.gint(i), value_name: literal(c.Blurb), value_nick: literal(c.Nick)}
	}
	return C.g_enum_register_static(literal(e.Type), &values[0])
}
