package media

// #include "media.h"
import "C"

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"
	"unsafe"

	"masktrack/engine/mask"
	"masktrack/internal/address"
)

const appSink = " ! appsink name=app sync=false enable-last-sample=false "

// A Decoder gives the frames of a masksrc.
type Decoder struct {
	*pipeline
	Notes   []string // what suggests that a file has lost frames
	Damaged bool     // it surely has
}

// OpenFile decodes every frame of a file, whose path is absolute. It is an error if one takes longer than patience.
func OpenFile(path string, patience time.Duration) (*Decoder, error) {
	p, err := play("masksrc name=io timeout="+strconv.FormatInt(patience.Milliseconds(), 10)+appSink+"max-buffers=2", property{"location", path})
	return &Decoder{pipeline: p}, err
}

// OpenCamera decodes a live stream, and keeps only its newest frame.
func OpenCamera(a address.Address) (*Decoder, error) {
	p, err := play("masksrc name=io transport=tcp stop-at-end=true"+appSink+"max-buffers=1 drop=true", property{"location", a.Reveal()})
	return &Decoder{pipeline: p}, err
}

// A Loss is the end of one connection to a camera, after which masksrc makes another.
type Loss struct {
	Reason  string // with nothing secret in it
	Refused bool   // the camera answered, and so waiting may not help
	Retry   time.Duration
	PTS     time.Duration // of the last frame so far, or mask.NoPTS
}

func (l *Loss) Error() string { return l.Reason }

// lossOf reads an element message. It is nil for any but masksrc's.
func lossOf(message *C.GstMessage) *Loss {
	var refused C.gboolean
	var retry C.gint
	var pts C.gint64
	reason := C.media_loss(message, &refused, &retry, &pts)
	if reason == nil {
		return nil
	}
	return &Loss{C.GoString(reason), refused != 0, time.Duration(retry) * time.Millisecond, time.Duration(pts)}
}

// Next waits for a frame, which the caller closes. After the last it returns io.EOF. After a *Loss it may be called again.
func (d *Decoder) Next(ctx context.Context) (*Frame, error) {
	sink := (*C.GstAppSink)(unsafe.Pointer(d.app))
	for ctx.Err() == nil {
		ended := C.gst_app_sink_is_eos(sink) != 0 // asked first, since an error is posted before the end that it causes
		if err := d.listen(); err != nil {
			return nil, err
		}
		if ended {
			return nil, io.EOF
		}
		if sample := C.gst_app_sink_try_pull_sample(sink, C.GstClockTime(pollInterval)); sample != nil {
			return frameOf(sample)
		}
	}
	return nil, context.Cause(ctx)
}

// listen reads the messages so far, up to the first that stops the frames.
func (d *Decoder) listen() (err error) {
	for err == nil {
		message := C.gst_bus_pop_filtered(d.bus, C.GST_MESSAGE_ERROR|C.GST_MESSAGE_WARNING|C.GST_MESSAGE_ELEMENT)
		if message == nil {
			break
		}
		reason, damage := reasonOf(message)
		switch loss := lossOf(message); {
		case loss != nil:
			err = loss
		case damage:
			d.Notes, d.Damaged = append(d.Notes, reason), d.Damaged || message._type == C.GST_MESSAGE_ERROR
		case message._type == C.GST_MESSAGE_ERROR:
			err = errors.New(reason)
		}
		C.gst_message_unref(message)
	}
	return err
}

// frameOf takes over a sample.
func frameOf(sample *C.GstSample) (*Frame, error) {
	defer C.gst_sample_unref(sample)
	buffer := C.gst_buffer_ref(C.gst_sample_get_buffer(sample))
	pts := mask.NoPTS
	if segment := C.gst_sample_get_segment(sample); segment.format == C.GST_FORMAT_TIME {
		pts = time.Duration(C.gst_segment_to_stream_time(segment, C.GST_FORMAT_TIME, buffer.pts)) // none is -1 here too
	}
	return newFrame(buffer, C.gst_caps_ref(C.gst_sample_get_caps(sample)), C.GST_MAP_READ, pts)
}

// Seek asks for the key frame at or before a time, and reports whether the file agreed. Some formats then miss it.
func (d *Decoder) Seek(pts time.Duration) bool {
	const flags = C.GST_SEEK_FLAG_FLUSH | C.GST_SEEK_FLAG_KEY_UNIT | C.GST_SEEK_FLAG_SNAP_BEFORE
	return C.gst_element_seek_simple(d.bin, C.GST_FORMAT_TIME, flags, C.gint64(pts)) != 0
}

// Duration is how long the file says that it is, or 0.
func (d *Decoder) Duration() time.Duration {
	var duration C.gint64
	C.gst_element_query_duration(d.bin, C.GST_FORMAT_TIME, &duration)
	return max(time.Duration(duration), 0)
}

// Close stops decoding. Frames that were handed out stay valid.
func (d *Decoder) Close() { d.close() }
