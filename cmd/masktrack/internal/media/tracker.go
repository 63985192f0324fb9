package media

// #include "tracker.h"
import "C"

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"masktrack/element"
	"masktrack/engine"
	"masktrack/engine/command"
)

// A reader that falls behind loses the oldest frames, and never holds up the camera. Frames that are on a GPU stay there.
const tracking = "masksrc name=io ! masktrack name=tracker mode=realtime navigation=false standard-meta=none" +
	" ! appsink name=app sync=false async=false enable-last-sample=false max-buffers=8 drop=true" +
	` caps="video/x-raw; video/x-raw(memory:CUDAMemory)"`

// A Tracker is one camera's pipeline through the masktrack element. It is for one goroutine at a time.
type Tracker struct {
	*pipeline
	link    element.Link
	inbox   inbox
	element *C.GstElement
	pad     *C.GstPad
	entered *C.gint64 // the timestamp of the latest buffer to reach the pad
}

// OpenTracker starts a pipeline, given the engine, and the properties of masksrc, of the element and of its sink pad.
func OpenTracker(config engine.Config, source, properties, pad map[string]string) (*Tracker, error) {
	p, err := build(tracking)
	if err != nil {
		return nil, err
	}
	t, name := &Tracker{pipeline: p, element: p.child("tracker")}, C.CString("sink_0")
	defer free(name)
	t.pad = C.gst_element_get_static_pad(t.element, name)
	C.gst_object_unref(C.gpointer(t.pad)) // the element keeps it alive
	t.entered = C.media_watch_entries(t.pad)

	if err := errors.Join(t.join(config), set(C.gpointer(p.child("io")), source), set(C.gpointer(t.element), properties), t.SetPad(pad)); err != nil {
		p.close()
		return nil, err
	}
	if err := p.start(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tracker) join(config engine.Config) (err error) {
	if t.link, err = element.LinkTo(unsafe.Pointer(t.element)); err == nil {
		t.link.UseEngine(config)
		t.link.AskForLikenesses()
		t.link.OnEvent(t.inbox.add)
	}
	return err
}

// SetPad changes properties of the sink pad.
func (t *Tracker) SetPad(properties map[string]string) error {
	return set(C.gpointer(t.pad), properties)
}

// A Mark is a place among a Tracker's frames.
type Mark int64

// Mark returns the place that the input has reached. The frames that it Precedes are tracked with the properties set so far.
func (t *Tracker) Mark() Mark { return Mark(atomic.LoadInt64((*int64)(unsafe.Pointer(t.entered)))) }

// Precedes reports whether a frame went in after the Mark. One with no time did not.
func (m Mark) Precedes(f *Frame) bool { return int64(f.buffer.pts) > int64(m) }

func set(object C.gpointer, properties map[string]string) error {
	for key, value := range properties {
		name, text := C.CString(key), C.CString(value)
		known := C.media_set(object, name, text) != 0
		free(name)
		free(text)
		if !known {
			return fmt.Errorf("there is no property %q", key)
		}
	}
	return nil
}

// Command gives the element a command.
func (t *Tracker) Command(c command.Command) { t.link.Command(c) }

// News is what a Tracker has to tell.
type News struct {
	Events   []command.Event
	Warnings []string // the element's
	Losses   []*Loss  // of the camera
	Frame    *Frame   // for the caller to close; no older than the Events say
}

// Next waits for a frame at most so long. After an error the Tracker can only be closed, but the News is still good.
func (t *Tracker) Next(timeout time.Duration) (news News, err error) {
	if sample := C.gst_app_sink_try_pull_sample((*C.GstAppSink)(unsafe.Pointer(t.app)), C.GstClockTime(timeout)); sample != nil {
		news.Frame, err = frameOf(sample)
	}
	for err == nil {
		message := C.gst_bus_pop(t.bus)
		if message == nil {
			break
		}
		err = t.read(message, &news)
		C.gst_message_unref(message)
	}
	news.Events = t.inbox.take()
	return news, err
}

func (t *Tracker) read(message *C.GstMessage, news *News) error {
	from := func(e *C.GstElement) bool {
		return C.gst_object_has_as_ancestor(message.src, (*C.GstObject)(unsafe.Pointer(e))) != 0
	}
	switch kind := message._type; {
	case kind == C.GST_MESSAGE_ELEMENT && lossOf(message) != nil:
		news.Losses = append(news.Losses, lossOf(message))
	case kind == C.GST_MESSAGE_ERROR:
		return errorOf(message)
	case kind == C.GST_MESSAGE_WARNING && from(t.element):
		var warning *C.GError
		C.gst_message_parse_warning(message, &warning, nil)
		news.Warnings = append(news.Warnings, take(warning).Error())
	}
	return nil
}

// Close frees the camera's objects. Frames that were handed out stay valid.
func (t *Tracker) Close() { t.close() }
