// Package gstframe describes GStreamer's raw video to the overlay and the scaler. The elements and the tool share it.
// Each cgo package has its own C types, so they cross as bare pointers.
package gstframe

/*
#cgo pkg-config: gstreamer-video-1.0
#include <gst/video/video.h>
*/
import "C"

import (
	"strings"
	"unsafe"

	"masktrack/overlay"
)

// Formats are the pixel formats that Picture can describe.
var Formats = []string{
	"I420", "YV12", "NV12", "NV21", "P010_10LE", "Y42B", "Y444", "YUY2", "UYVY",
	"I420_10LE", "I422_10LE", "Y444_10LE",
	"RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR", "GRAY8",
}

// Caps is raw video of any size in any of the Formats.
var Caps = "video/x-raw, format={ " + strings.Join(Formats, ", ") + " }, " + AnyGeometry

// AnyGeometry is the fields of caps that allow any size and rate.
const AnyGeometry = "width=(int)[ 1, max ], height=(int)[ 1, max ], framerate=(fraction)[ 0, max ]"

// Colours returns a GstVideoInfo's matrix, and whether its levels take the full range. With no matrix the weights are 0,
// which means BT.601.
func Colours(videoInfo unsafe.Pointer) (kr, kb float64, fullRange bool) {
	colorimetry := (*C.GstVideoInfo)(videoInfo).colorimetry
	C.gst_video_color_matrix_get_Kr_Kb(colorimetry.matrix, (*C.gdouble)(&kr), (*C.gdouble)(&kb))
	return kr, kb, colorimetry._range == C.GST_VIDEO_COLOR_RANGE_0_255
}

// Cosited reports, for each axis of a GstVideoInfo, whether a subsampled chroma sample lies on the first of its pixels
// and not midway.
func Cosited(videoInfo unsafe.Pointer) (x, y bool) {
	site := (*C.GstVideoInfo)(videoInfo).chroma_site
	return site&C.GST_VIDEO_CHROMA_SITE_H_COSITED != 0, site&C.GST_VIDEO_CHROMA_SITE_V_COSITED != 0
}

// Picture describes a GstVideoFrame, for as long as it is mapped.
func Picture(videoFrame unsafe.Pointer) overlay.Picture {
	frame := (*C.GstVideoFrame)(videoFrame)
	info, layout := &frame.info, frame.info.finfo
	pic := overlay.Picture{
		Width: int(info.width), Height: int(info.height), Depth: int(layout.depth[0]), LowBits: layout.shift[0] == 0,
		YUV: layout.flags&C.GST_VIDEO_FORMAT_FLAG_RGB == 0,
	}
	pic.Kr, pic.Kb, pic.FullRange = Colours(unsafe.Pointer(info))
	for i := range min(layout.n_components, 3) { // the fourth is alpha
		plane := layout.plane[i]
		c := overlay.Component{
			Stride: int(info.stride[plane]), Step: int(layout.pixel_stride[i]),
			ShiftX: uint(layout.w_sub[i]), ShiftY: uint(layout.h_sub[i]),
		}
		sampleBytes := (pic.Depth + 7) / 8
		offset := (int(layout.poffset[i]) + sampleBytes - 1) / sampleBytes * sampleBytes // 1.22 puts P010's V at 1
		length := (pic.Height-1)>>c.ShiftY*c.Stride + (pic.Width-1)>>c.ShiftX*c.Step + sampleBytes
		c.Pix = unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(frame.data[plane]), offset)), length)
		pic.Components = append(pic.Components, c)
	}
	return pic
}
