package gsttest

// #cgo LDFLAGS: -ldl
// #include "analytics.h"
import "C"

import "image"

// MinorVersion is that of the running GStreamer.
func MinorVersion() int {
	var major, minor, micro, nano C.guint
	C.gst_version(&major, &minor, &micro, &nano)
	return int(minor)
}

// Analytics gives a line for each GstAnalytics entry, which ends with those it relates to; or "absent". It needs
// GStreamer 1.26.
func (b Buffer) Analytics() string {
	text := C.gsttest_describe_analytics(b.p)
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// AddClassified adds a GstAnalytics detection with no type and no confidence, and a classification of it as a dog
// rather than a cat.
func (b Buffer) AddClassified(box image.Rectangle) {
	C.gsttest_add_classified(b.p, C.gint(box.Min.X), C.gint(box.Min.Y), C.gint(box.Dx()), C.gint(box.Dy()))
}
