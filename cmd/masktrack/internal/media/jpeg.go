package media

// #include "media.h"
import "C"

import (
	"context"
	"fmt"
	"image"
	"unsafe"
)

// A JPEGEncoder makes pictures of one size from frames of any. It is for one goroutine at a time.
type JPEGEncoder struct {
	*pipeline
	Size image.Point
}

// OpenJPEG starts an encoder.
func OpenJPEG(size image.Point) (*JPEGEncoder, error) {
	p, err := play(fmt.Sprintf("appsrc name=app format=time ! videoscale add-borders=false ! videoconvert"+
		" ! video/x-raw,format=RGBx ! videoconvert"+ // from YUV of the same matrix, it would leave the range as it is
		" ! video/x-raw,format=I420,width=%d,height=%d,colorimetry=1:4:0:0"+ // full-range BT.601, as JPEG is read
		" ! jpegenc quality=80 ! appsink name=out sync=false enable-last-sample=false", size.X, size.Y))
	if err != nil {
		return nil, err
	}
	return &JPEGEncoder{p, size}, nil
}

// Encode only reads the frame. After an error the encoder can only be closed.
func (e *JPEGEncoder) Encode(ctx context.Context, f *Frame) ([]byte, error) {
	source, sink := (*C.GstAppSrc)(unsafe.Pointer(e.app)), (*C.GstAppSink)(unsafe.Pointer(e.child("out")))
	buffer := C.gst_buffer_copy(f.buffer)
	C.media_strip(buffer)
	buffer.pts, buffer.dts = C.GST_CLOCK_TIME_NONE, C.GST_CLOCK_TIME_NONE
	C.gst_app_src_set_caps(source, f.caps)
	C.gst_app_src_push_buffer(source, buffer)
	for ctx.Err() == nil {
		if err := e.failure(); err != nil {
			return nil, err
		}
		if sample := C.gst_app_sink_try_pull_sample(sink, C.GstClockTime(pollInterval)); sample != nil {
			defer C.gst_sample_unref(sample)
			out := C.gst_sample_get_buffer(sample)
			data := make([]byte, C.gst_buffer_get_size(out))
			C.gst_buffer_extract(out, 0, C.gpointer(unsafe.SliceData(data)), C.gsize(len(data)))
			return data, nil
		}
	}
	return nil, context.Cause(ctx)
}

// Close stops the encoder.
func (e *JPEGEncoder) Close() { e.close() }
