// Package media decodes, encodes and shows video with GStreamer, for the tool.
//
// It has no finalizers: whatever it hands out has one owner, who closes it. Descriptions of pipelines are our own text,
// and file names and addresses are only ever set as properties.
package media

/*
#cgo pkg-config: gstreamer-1.0 gstreamer-app-1.0 gstreamer-video-1.0
#cgo CFLAGS: -Wall
#include "media.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
	"unsafe"

	"masktrack/element"
)

// pollInterval is the longest that a call into GStreamer waits, and so how soon a context's end is noticed.
const pollInterval = 20 * time.Millisecond

// Initialize starts GStreamer, with our elements in it.
var Initialize = sync.OnceValue(func() error {
	// Plugins must be scanned in another process: ours would bring a second Go runtime into this one.
	_ = os.Unsetenv("GST_REGISTRY_FORK")
	return element.Register()
})

// A pipeline is a GstPipeline that Go feeds or drains through the element named "app".
type pipeline struct {
	bin, app *C.GstElement
	bus      *C.GstBus
}

// A property is a text to set on the element named "io".
type property struct{ name, text string }

// play builds a pipeline and starts it.
func play(description string, properties ...property) (*pipeline, error) {
	p, err := build(description)
	if err != nil {
		return nil, err
	}
	return p.play(properties...)
}

func (p *pipeline) play(properties ...property) (*pipeline, error) {
	for _, each := range properties {
		name, text := C.CString(each.name), C.CString(each.text)
		C.media_set_text(p.child("io"), name, text)
		free(name)
		free(text)
	}
	if err := p.start(); err != nil {
		return nil, err
	}
	return p, nil
}

func build(description string) (*pipeline, error) {
	if err := Initialize(); err != nil {
		return nil, err
	}
	text := C.CString(description)
	defer free(text)
	var failure *C.GError
	bin := C.gst_parse_launch_full(text, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if bin == nil {
		return nil, fmt.Errorf("GStreamer lacks a plugin, which scripts/setup installs: %w", take(failure))
	}
	C.gst_object_ref_sink(C.gpointer(bin))
	p := &pipeline{bin: bin, bus: C.gst_element_get_bus(bin)}
	p.app = p.child("app")
	return p, nil
}

// start closes a pipeline that cannot play.
func (p *pipeline) start() error {
	if C.gst_element_set_state(p.bin, C.GST_STATE_PLAYING) != C.GST_STATE_CHANGE_FAILURE {
		return nil
	}
	defer p.close()
	return cmp.Or(p.failure(), errors.New("GStreamer could not start"))
}

// child lends an element, which the pipeline keeps alive.
func (p *pipeline) child(name string) *C.GstElement {
	text := C.CString(name)
	defer free(text)
	child := C.gst_bin_get_by_name((*C.GstBin)(unsafe.Pointer(p.bin)), text)
	C.gst_object_unref(C.gpointer(child))
	return child
}

// await waits for a message of these types, and discards those of others. The caller unrefs it. It is nil if none came
// in time, or if the pipeline failed.
func (p *pipeline) await(types C.GstMessageType, timeout time.Duration) (*C.GstMessage, error) {
	message := C.gst_bus_timed_pop_filtered(p.bus, C.GstClockTime(timeout), types|C.GST_MESSAGE_ERROR)
	if message == nil || message._type != C.GST_MESSAGE_ERROR {
		return message, nil
	}
	defer C.gst_message_unref(message)
	return nil, errorOf(message)
}

// errorOf reads an error message.
func errorOf(message *C.GstMessage) error {
	reason, _ := reasonOf(message)
	return errors.New(reason)
}

// reasonOf reads an error or a warning, and says whether it is about damage to a file.
func reasonOf(message *C.GstMessage) (reason string, damage bool) {
	var isDamage C.gboolean
	text := C.media_reason(message, &isDamage)
	defer C.g_free(C.gpointer(text))
	return oneLine(text), isDamage != 0
}

func oneLine(text *C.gchar) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(C.GoString(text)), " "), ".")
}

// failure is the next error that the pipeline has posted.
func (p *pipeline) failure() error {
	_, err := p.await(0, 0)
	return err
}

// push hands a frame's buffer to an appsrc, and closes the frame.
func (p *pipeline) push(f *Frame) {
	source, buffer := (*C.GstAppSrc)(unsafe.Pointer(p.app)), C.gst_buffer_ref(f.buffer)
	C.gst_app_src_set_caps(source, f.caps)
	f.Close()
	C.gst_app_src_push_buffer(source, buffer)
}

func (p *pipeline) close() {
	C.gst_element_set_state(p.bin, C.GST_STATE_NULL)
	C.gst_object_unref(C.gpointer(p.bus))
	C.gst_object_unref(C.gpointer(p.bin))
}

// take frees a GError, and returns its text.
func take(failure *C.GError) error {
	defer C.g_error_free(failure)
	return errors.New(oneLine(failure.message))
}

func free(text *C.char) { C.free(unsafe.Pointer(text)) }
