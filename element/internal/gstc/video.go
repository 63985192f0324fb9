package gstc

// #include "gstc.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"masktrack/internal/gstframe"
	"masktrack/internal/scale"
	"masktrack/overlay"
)

// Formats are the pixel formats that the elements take.
var Formats = gstframe.Formats

// VideoCaps is raw video of any size in any of the Formats.
var VideoCaps = gstframe.Caps

// A Format is the layout and colour space of raw video: a GstVideoInfo that is never changed.
type Format struct{ info C.GstVideoInfo }

// Format returns the format of a caps event, which must be within VideoCaps.
func (e Event) Format() (*Format, error) {
	var caps *C.GstCaps
	C.gst_event_parse_caps(e.p, &caps)
	return formatOf(caps)
}

func formatOf(caps *C.GstCaps) (*Format, error) {
	f := new(Format)
	if C.gst_video_info_from_caps(&f.info, caps) == 0 || !slices.Contains(Formats, C.GoString(f.info.finfo.name)) {
		text := C.gst_caps_to_string(caps)
		defer C.g_free(C.gpointer(text))
		return nil, fmt.Errorf("cannot take %s: put videoconvert upstream", C.GoString(text))
	}
	return f, nil
}

// Size returns the picture's width and height.
func (f *Format) Size() image.Point { return image.Pt(int(f.info.width), int(f.info.height)) }

// DisplayAspect returns the picture's width over its height, as shown.
func (f *Format) DisplayAspect() float64 {
	return float64(f.info.width) * float64(f.info.par_n) / (float64(f.info.height) * float64(f.info.par_d))
}

// Source describes a picture of this format to the scaler.
func (f *Format) Source(pic overlay.Picture) scale.Source {
	source := scale.Source{Picture: pic}
	source.CositedX, source.CositedY = gstframe.Cosited(unsafe.Pointer(&f.info))
	return source
}

// Read lends a buffer's picture to use, honouring its GstVideoMeta.
func (f *Format) Read(b Buffer, use func(overlay.Picture) error) error {
	return f.lend(b, C.GST_MAP_READ, use)
}

// Write lends a writable buffer's picture to use. Memory that other buffers share is copied first.
func (f *Format) Write(b Buffer, use func(overlay.Picture) error) error {
	return f.lend(b, C.GST_MAP_READ|C.GST_MAP_WRITE, use)
}

func (f *Format) lend(b Buffer, flags C.GstMapFlags, use func(overlay.Picture) error) error {
	var frame C.GstVideoFrame
	if C.gst_video_frame_map(&frame, &f.info, b.p, flags|C.GST_VIDEO_FRAME_MAP_FLAG_NO_REF) == 0 {
		return errors.New("cannot map a video buffer: it is smaller than its caps say, or not in system memory")
	}
	defer C.gst_video_frame_unmap(&frame)
	frame.info.width, frame.info.height = f.info.width, f.info.height // a GstVideoMeta may describe a larger picture
	return use(gstframe.Picture(unsafe.Pointer(&frame)))
}
