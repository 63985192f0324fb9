package media

// #include "tracker.h"
import "C"

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"masktrack/element"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/gstframe"
)

// A reader that falls behind loses the oldest frames, and never holds up the camera.
const tracking = "masktrack name=tracker mode=realtime navigation=false standard-meta=none" +
	" ! appsink name=app sync=false async=false enable-last-sample=false max-buffers=8 drop=true"

// Other payloads could hold anything, such as a playlist, whose demuxer would open the files and addresses in it.
// MJPEG's has a number of its own, and may come with no name.
const cameraPayloads = "application/x-rtp,media=video,payload=26,encoding-name=JPEG;" +
	"application/x-rtp,media=video,encoding-name={H264,H265,JPEG,MP4V-ES,VP8,VP9,AV1}"

// ErrUnreachable is the loss of a source that could not connect.
var ErrUnreachable = errors.New("the camera cannot be reached")

// In decodebin3, H.264 is depayloaded as a byte stream, and a key frame with parameter sets between its slices comes apart,
// which leaves most of the picture green. The bin's async-handling keeps decodebin from holding up the pipeline.
var cameraSource = "rtspsrc name=io latency=200 ! capsfilter caps=\"" + cameraPayloads + "\" ! decodebin ! videoconvert" +
	" ! capsfilter name=out caps=\"" + gstframe.Caps + "\""

// A Tracker is one camera's pipeline through the masktrack element, which must have been registered. Its source can be
// replaced, and its objects stay. It is for one goroutine at a time.
type Tracker struct {
	*pipeline
	link    element.Link
	inbox   inbox
	element *C.GstElement
	pad     *C.GstPad
	source  *C.GstElement // nil while there is none
}

// OpenTracker starts a pipeline with no source, given the engine, and the properties of the element and of its sink pad.
func OpenTracker(config engine.Config, properties, pad map[string]string) (*Tracker, error) {
	p, err := build(tracking)
	if err != nil {
		return nil, err
	}
	t, name := &Tracker{pipeline: p, element: p.child("tracker")}, C.CString("sink_0")
	defer free(name)
	t.pad = C.gst_element_get_static_pad(t.element, name)
	C.gst_object_unref(C.gpointer(t.pad)) // the element keeps it alive

	clock := C.gst_system_clock_obtain() // a source's own would go with it
	defer C.gst_object_unref(C.gpointer(clock))
	C.gst_pipeline_use_clock((*C.GstPipeline)(unsafe.Pointer(p.bin)), clock)
	if err := errors.Join(t.join(config), set(C.gpointer(t.element), properties), t.SetPad(pad)); err != nil {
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
		t.link.OnEvent(t.inbox.add)
	}
	return err
}

// SetPad changes properties of the sink pad.
func (t *Tracker) SetPad(properties map[string]string) error {
	return set(C.gpointer(t.pad), properties)
}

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

// Connect gives the Tracker a new rtspsrc with these properties. How that went, Next tells.
func (t *Tracker) Connect(properties map[string]string) error {
	t.Disconnect()
	text := C.CString(cameraSource)
	defer free(text)
	var failure *C.GError
	source := C.gst_parse_bin_from_description_full(text, 0, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if source == nil {
		return fmt.Errorf("GStreamer lacks a plugin, which scripts/setup installs: %w", take(failure))
	}
	t.source = source
	C.media_attach(t.bin, source, t.pad)
	C.media_limit_redirects(t.child("io"))
	if err := set(C.gpointer(t.child("io")), properties); err != nil {
		return err
	}
	if C.gst_element_set_state(source, C.GST_STATE_PLAYING) == C.GST_STATE_CHANGE_FAILURE {
		return errors.New("GStreamer could not start the camera's source")
	}
	return nil
}

// Disconnect removes the source, if there is one.
func (t *Tracker) Disconnect() {
	if t.source != nil {
		C.gst_element_set_state(t.source, C.GST_STATE_NULL)
		C.gst_bin_remove((*C.GstBin)(unsafe.Pointer(t.bin)), t.source)
		t.source = nil
	}
}

// Command gives the element a command.
func (t *Tracker) Command(c command.Command) { t.link.Command(c) }

// News is what a Tracker has to tell.
type News struct {
	Events   []command.Event
	Warnings []string // the element's
	Lost     error    // the source has failed or ended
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
		return e != nil && C.gst_object_has_as_ancestor(message.src, (*C.GstObject)(unsafe.Pointer(e))) != 0
	}
	switch kind := message._type; {
	case from(t.source) && news.Lost != nil:
	case from(t.source) && kind == C.GST_MESSAGE_APPLICATION:
		news.Lost = errors.New("the camera closed the stream")
	case from(t.source) && kind == C.GST_MESSAGE_ERROR:
		news.Lost = causeOf(message)
	case kind == C.GST_MESSAGE_ERROR && from(t.bin): // which an earlier source's is not
		return errorOf(message)
	case kind == C.GST_MESSAGE_WARNING && from(t.element):
		var warning *C.GError
		C.gst_message_parse_warning(message, &warning, nil)
		news.Warnings = append(news.Warnings, take(warning).Error())
	}
	return nil
}

// causeOf says what a source's error most often means, in plainer words than GStreamer's.
func causeOf(message *C.GstMessage) error {
	switch C.media_resource_error(message) {
	case C.GST_RESOURCE_ERROR_NOT_AUTHORIZED:
		return errors.New("the camera wants another user name or password")
	case C.GST_RESOURCE_ERROR_NOT_FOUND:
		return errors.New("the camera has no stream at that path")
	case C.GST_RESOURCE_ERROR_OPEN_READ_WRITE:
		return ErrUnreachable
	}
	if status := C.media_rtsp_status(message); status != 0 {
		return fmt.Errorf("the camera answers with RTSP status %d", status)
	}
	if err := errorOf(message); !errors.Is(err, errNoVideo) {
		return err
	}
	return errors.New("the camera sends no video in H.264, H.265, MJPEG, MPEG-4, VP8, VP9 or AV1")
}

// Close frees the camera's objects. Frames that were handed out stay valid.
func (t *Tracker) Close() { t.close() }
