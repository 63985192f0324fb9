// Package gstc is the thin layer of C under the elements: the parts of GStreamer for which go-gst is unsafe or has
// no binding.
//
// Its types are bare pointers with no finalizers. As in C, every reference has one owner, and each function says
// when it takes one over or hands one out.
package gstc

/*
#cgo pkg-config: gstreamer-1.0 gstreamer-video-1.0
#cgo CFLAGS: -Wall
#include <stdlib.h>
#include "gstc.h"
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"
)

var literals sync.Map // of string to *C.gchar

// literal returns a C string that is never freed. It is for names, of which there are only so many.
func literal(s string) *C.gchar {
	p, ok := literals.Load(s)
	if !ok {
		p, _ = literals.LoadOrStore(s, C.CString(s))
	}
	return p.(*C.gchar)
}

// newText returns s as the valid UTF-8 that GLib demands. The caller frees it with freeText.
func newText(s string) *C.gchar {
	return C.CString(strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD"))
}

func freeText(s *C.gchar) { C.free(unsafe.Pointer(s)) }

func gboolean(b bool) C.gboolean {
	if b {
		return C.TRUE
	}
	return C.FALSE
}
