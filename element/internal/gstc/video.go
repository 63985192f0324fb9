package gstc

// #include "gstc.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"unsafe"

	"masktrack/overlay"
)

// Formats are the pixel formats that the elements take.
var Formats = []string{
	"I420", "YV12", "NV12", "NV21", "P010_10LE", "Y42B", "Y444", "YUY2", "UYVY",
	"RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR", "GRAY8",
}

// VideoCaps is raw video of any size in any of the Formats.
var VideoCaps = "video/x-raw, format={ " + strings.Join(Formats, ", ") + " }, " +
	"width=(int)[ 1, max ], height=(int)[ 1, max ], framerate=(fraction)[ 0, max ]"

// A Format is the layout and colour space of raw video: a GstVideoInfo that is never changed.
type Format struct{ info C.GstVideoInfo }

// Format returns the format of a caps event, which must be within VideoCaps.
func (e Event) Format() (*Format, error) {
	var caps *C.GstCaps
	C.gst_event_parse_caps(e.p, &caps)
	return formatOf(caps)
}

// ParseFormat returns the format that fixed caps within VideoCaps describe.
func ParseFormat(text string) (*Format, error) {
	ctext := newText(text)
	defer freeText(ctext)
	caps := C.gst_caps_from_string(ctext)
	if caps == nil {
		return nil, fmt.Errorf("%q is not caps", text)
	}
	defer C.gst_caps_unref(caps)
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

// Cosited reports, for each axis, whether a subsampled chroma sample lies on the first of its pixels and not midway.
func (f *Format) Cosited() (x, y bool) {
	site := f.info.chroma_site
	return site&C.GST_VIDEO_CHROMA_SITE_H_COSITED != 0, site&C.GST_VIDEO_CHROMA_SITE_V_COSITED != 0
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
	return use(f.picture(&frame))
}

func (f *Format) picture(frame *C.GstVideoFrame) overlay.Picture {
	layout, size := f.info.finfo, f.Size()
	var kr, kb C.gdouble // left at 0, which means BT.601, when the caps give no matrix
	C.gst_video_color_matrix_get_Kr_Kb(f.info.colorimetry.matrix, &kr, &kb)
	pic := overlay.Picture{
		Width: size.X, Height: size.Y, Depth: int(layout.depth[0]),
		YUV: layout.flags&C.GST_VIDEO_FORMAT_FLAG_RGB == 0, Kr: float64(kr), Kb: float64(kb),
		FullRange: f.info.colorimetry._range == C.GST_VIDEO_COLOR_RANGE_0_255,
	}
	for i := range min(layout.n_components, 3) { // the fourth is alpha
		plane := layout.plane[i]
		c := overlay.Component{
			Stride: int(frame.info.stride[plane]), Step: int(layout.pixel_stride[i]),
			ShiftX: uint(layout.w_sub[i]), ShiftY: uint(layout.h_sub[i]),
		}
		sampleBytes := (pic.Depth + 7) / 8
		offset := (int(layout.poffset[i]) + sampleBytes - 1) / sampleBytes * sampleBytes // 1.22 puts P010's V at 1
		length := (size.Y-1)>>c.ShiftY*c.Stride + (size.X-1)>>c.ShiftX*c.Step + sampleBytes
		c.Pix = unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(frame.data[plane]), offset)), length)
		pic.Components = append(pic.Components, c)
	}
	return pic
}
