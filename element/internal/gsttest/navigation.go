package gsttest

// #include "gsttest.h"
import "C"

// Navigate sends a navigation event upstream from a sink pad, given its fields as text.
func (o Object) Navigate(fields string) {
	o.tb.Helper()
	structure := C.gst_structure_new_from_string(cString(o.tb, "application/x-gst-navigation, "+fields))
	if structure == nil {
		o.tb.Fatalf("%q is not a structure's fields", fields)
	}
	C.gst_pad_push_event(o.pad(), C.gst_event_new_navigation(structure))
}
