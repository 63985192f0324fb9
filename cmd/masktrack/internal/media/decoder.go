package media

// #include "media.h"
import "C"

import (
	"context"
	"fmt"
	"io"
	"time"
	"unsafe"

	"masktrack/engine/mask"
	"masktrack/internal/gstframe"
)

// upright decodes the first video stream, and turns it as its orientation tag says. It passes each frame once.
var upright = " ! decodebin ! videoconvert ! videoflip video-direction=auto" +
	" ! videoconvert ! " + gstframe.Caps + " ! appsink name=app sync=false enable-last-sample=false "

// A Decoder gives a video's frames, the right way up.
type Decoder struct {
	*pipeline
	patience time.Duration // if set, how long Next waits
}

// OpenFile decodes every frame of a file. It is an error if one takes longer than patience.
func OpenFile(path string, patience time.Duration) (Decoder, error) {
	p, err := play("filesrc name=io"+upright+"max-buffers=2", property{"location", path})
	return Decoder{p, patience}, err
}

// OpenRTSP decodes a live stream, and keeps only its newest frame. The user and password may be empty.
func OpenRTSP(address, user, password string) (Decoder, error) {
	properties := []property{{"location", address}}
	if user != "" {
		properties = append(properties, property{"user-id", user}, property{"user-pw", password})
	}
	p, err := build("rtspsrc name=io protocols=tcp latency=200 ! application/x-rtp,media=video" + upright + "max-buffers=1 drop=true")
	if err == nil {
		C.media_start_at_key_frames(p.bin)
		C.media_limit_redirects(p.child("io"))
		p, err = p.play(properties...)
	}
	return Decoder{pipeline: p}, err
}

// Next waits for a frame, which the caller closes. After the last it returns io.EOF.
func (d Decoder) Next(ctx context.Context) (*Frame, error) {
	sink := (*C.GstAppSink)(unsafe.Pointer(d.app))
	// The clock would also count the time for which the process was suspended.
	for waited := time.Duration(0); ctx.Err() == nil; waited += pollInterval {
		ended := C.gst_app_sink_is_eos(sink) != 0 // asked first, since an error is posted before the end that it causes
		if err := d.failure(); err != nil {
			return nil, err
		}
		if ended {
			return nil, io.EOF
		}
		if d.patience > 0 && waited > d.patience {
			return nil, fmt.Errorf("GStreamer has given neither a frame nor the end for %.0f s: convert the file to MP4", d.patience.Seconds())
		}
		if sample := C.gst_app_sink_try_pull_sample(sink, C.GstClockTime(pollInterval)); sample != nil {
			return frameOf(sample)
		}
	}
	return nil, context.Cause(ctx)
}

// failure also knows a file whose other streams end before they find that nothing takes them, and so post no error.
func (d Decoder) failure() error {
	for {
		warning, err := d.await(C.GST_MESSAGE_WARNING, 0)
		if warning == nil {
			return err
		}
		var cause *C.GError
		C.gst_message_parse_warning(warning, &cause, nil)
		unlinked := cause.domain == C.gst_parse_error_quark() && cause.code == C.GST_PARSE_ERROR_DELAYED_LINK
		C.g_error_free(cause)
		C.gst_message_unref(warning)
		if unlinked {
			return errNoVideo
		}
	}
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
func (d Decoder) Seek(pts time.Duration) bool {
	const flags = C.GST_SEEK_FLAG_FLUSH | C.GST_SEEK_FLAG_KEY_UNIT | C.GST_SEEK_FLAG_SNAP_BEFORE
	return C.gst_element_seek_simple(d.bin, C.GST_FORMAT_TIME, flags, C.gint64(pts)) != 0
}

// Duration is how long the file says that it is, or 0.
func (d Decoder) Duration() time.Duration {
	var duration C.gint64
	C.gst_element_query_duration(d.bin, C.GST_FORMAT_TIME, &duration)
	return max(time.Duration(duration), 0)
}

// Reached is how far the furthest of the file's streams has been read. Only Matroska and WebM tell.
func (d Decoder) Reached() (position time.Duration, known bool) {
	position = time.Duration(C.media_matroska_position(d.bin))
	return position, position >= 0
}

// Close stops decoding. Frames that were handed out stay valid.
func (d Decoder) Close() { d.close() }
