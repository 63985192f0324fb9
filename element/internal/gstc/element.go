package gstc

// #include "gstc.h"
import "C"

import (
	"fmt"
	"os"
	"runtime/debug"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// An Element is a GstElement.
type Element struct{ p *C.GstElement }

// ElementOf borrows the element that go-glib passed to a callback.
func ElementOf(object *glib.Object) Element { return Element{(*C.GstElement)(object.Unsafe())} }

func parentElement(parent *C.GstObject) Element {
	return Element{(*C.GstElement)(unsafe.Pointer(parent))}
}

// Ref adds a reference.
func (e Element) Ref() { C.gst_object_ref(C.gpointer(e.p)) }

// Unref gives up a reference.
func (e Element) Unref() { C.gst_object_unref(C.gpointer(e.p)) }

// NewPad makes a pad from one of the element's templates. Its reference floats until AddPad.
func (e Element) NewPad(template, name string) Pad {
	text := newText(name)
	defer freeText(text)
	return Pad{C.gst_pad_new_from_template(C.gst_element_get_pad_template(e.p, literal(template)), text)}
}

// AddPad hands a pad to the element, which activates it if the element is running.
func (e Element) AddPad(pad Pad) { C.gst_element_add_pad(e.p, pad.p) }

// RemovePad deactivates a pad and drops the element's reference to it.
func (e Element) RemovePad(pad Pad) {
	C.gst_pad_set_active(pad.p, C.FALSE)
	C.gst_element_remove_pad(e.p, pad.p)
}

// ChildAdded tells the users of the element's child proxy about a new pad.
func (e Element) ChildAdded(pad Pad) {
	C.gst_child_proxy_child_added((*C.GstChildProxy)(unsafe.Pointer(e.p)), pad.object(), pad.name())
}

// ChildRemoved tells the users of the element's child proxy that a pad is going.
func (e Element) ChildRemoved(pad Pad) {
	C.gst_child_proxy_child_removed((*C.GstChildProxy)(unsafe.Pointer(e.p)), pad.object(), pad.name())
}

// AwaitStateChange returns once no thread is inside a state change of the element's pipeline. It does not wait for
// preroll. Nothing that a state change waits for may call it.
func (e Element) AwaitStateChange() { C.gstc_await_state_change(e.p) }

// A Cause is the domain and code of a GError.
type Cause struct {
	domain C.GQuark
	code   C.gint
}

// The causes that the elements report.
var (
	CauseSettings = Cause{C.gst_library_error_quark(), C.GST_LIBRARY_ERROR_SETTINGS}
	CauseInit     = Cause{C.gst_library_error_quark(), C.GST_LIBRARY_ERROR_INIT}
	CauseFailed   = Cause{C.gst_library_error_quark(), C.GST_LIBRARY_ERROR_FAILED}
	CauseStream   = Cause{C.gst_stream_error_quark(), C.GST_STREAM_ERROR_FAILED}
	CauseFormat   = Cause{C.gst_stream_error_quark(), C.GST_STREAM_ERROR_FORMAT}
)

// Error posts an error message.
func (e Element) Error(cause Cause, text string) { e.post(C.GST_MESSAGE_ERROR, cause, text, "") }

// Warn posts a warning message.
func (e Element) Warn(cause Cause, text string) { e.post(C.GST_MESSAGE_WARNING, cause, text, "") }

// Inform posts an info message. The text is also its debug string, which is the only part that gst-launch prints.
func (e Element) Inform(text string) { e.post(C.GST_MESSAGE_INFO, CauseInit, text, text) }

func (e Element) post(kind C.GstMessageType, cause Cause, text, detail string) {
	ctext := newText(text)
	defer freeText(ctext)
	var cdetail *C.gchar
	if detail != "" {
		cdetail = newText(detail)
		defer freeText(cdetail)
	}
	err := C.g_error_new_literal(cause.domain, cause.code, ctext)
	defer C.g_error_free(err)
	source := (*C.GstObject)(unsafe.Pointer(e.p))
	switch kind {
	case C.GST_MESSAGE_ERROR:
		C.gst_element_post_message(e.p, C.gst_message_new_error(source, err, cdetail))
	case C.GST_MESSAGE_WARNING:
		C.gst_element_post_message(e.p, C.gst_message_new_warning(source, err, cdetail))
	default:
		C.gst_element_post_message(e.p, C.gst_message_new_info(source, err, cdetail))
	}
}

// PostText posts an element message with one string field.
func (e Element) PostText(name, field, text string) {
	ctext := newText(text)
	defer freeText(ctext)
	C.gstc_post_text(e.p, literal(name), literal(field), ctext)
}

// Recover turns a panic into an error message, so that it does not abort the host. Defer it in every callback and
// goroutine. The zero Element has no bus, and reports on standard error.
func (e Element) Recover() {
	cause := recover()
	if cause == nil {
		return
	}
	text := fmt.Sprintf("internal error in masktrack: %v", cause)
	if e.p == nil {
		fmt.Fprintf(os.Stderr, "%s\n%s", text, debug.Stack())
		return
	}
	e.post(C.GST_MESSAGE_ERROR, CauseFailed, text, string(debug.Stack()))
}
