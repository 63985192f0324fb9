package gstc

// #include "gstc.h"
import "C"

import (
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// ImplAt returns the Go value of a GObject of the named type, which is one of ours. For any other it returns nil.
func ImplAt(object unsafe.Pointer, typeName string) glib.GoObjectSubclass {
	if object == nil || C.GoString(C.g_type_name_from_instance((*C.GTypeInstance)(object))) != typeName {
		return nil
	}
	return glib.FromObjectUnsafePrivate(object)
}
