package gstc

// #include "gstc.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"
)

// ExtendsPad is the parent of a pad type written in Go.
var ExtendsPad glib.Extendable = padParent{}

type padParent struct{}

func (padParent) Type() glib.Type     { return glib.Type(C.gst_pad_get_type()) }
func (padParent) ClassSize() int64    { return C.sizeof_GstPadClass }
func (padParent) InstanceSize() int64 { return C.sizeof_GstPad }

func (padParent) InitClass(class unsafe.Pointer, impl glib.GoObjectSubclass) {
	glib.ExtendsObject.InitClass(class, impl)
}

// A Template describes some of an element's pads.
type Template struct {
	Name      string
	Direction gst.PadDirection
	Presence  gst.PadPresence
	Caps      string
	Type      glib.Type // zero for a plain GstPad
}

// AddTemplates adds pad templates to an element class. A link that names no pad tries them in this order.
func AddTemplates(class *glib.ObjectClass, templates ...Template) {
	for _, t := range templates {
		if t.Type == 0 {
			t.Type = ExtendsPad.Type()
		}
		caps := C.gst_caps_from_string(literal(t.Caps))
		caps.mini_object.flags |= C.GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED
		C.gst_element_class_add_pad_template((*C.GstElementClass)(class.Unsafe()), C.gst_pad_template_new_with_gtype(
			literal(t.Name), C.GstPadDirection(t.Direction), C.GstPadPresence(t.Presence), caps, C.GType(t.Type)))
		C.gst_caps_unref(caps)
	}
}

// AddTextAction gives an element class an action signal that takes one string. The handler gets the element's Go
// value.
func AddTextAction(class *glib.ObjectClass, name string, handle func(impl glib.GoObjectSubclass, text string)) {
	C.gstc_add_text_action((*C.GTypeClass)(class.Unsafe()).g_type, literal(name), C.uintptr_t(cgo.NewHandle(handle)))
}

//export gstcTextAction
func gstcTextAction(element *C.GstElement, text *C.gchar, handle C.uintptr_t) {
	defer Element{element}.Recover()
	handler := cgo.Handle(handle).Value().(func(glib.GoObjectSubclass, string))
	handler(glib.FromObjectUnsafePrivate(unsafe.Pointer(element)), C.GoString(text))
}
