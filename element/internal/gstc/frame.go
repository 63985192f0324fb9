package gstc

// #include "frame.h"
import "C"

import (
	"errors"
	"image"
	"time"
	"unsafe"
)

var errUnmappable = errors.New("a frame cannot be read: it is smaller than its format says, or not in system memory")

// HDR is the colorimetry, as caps write it, of video with a high dynamic range. It is empty for any other.
func (f *Format) HDR() string {
	switch f.info.colorimetry.transfer {
	case C.GST_VIDEO_TRANSFER_ARIB_STD_B67:
		return C.GST_VIDEO_COLORIMETRY_BT2100_HLG
	case C.GST_VIDEO_TRANSFER_SMPTE2084:
		return C.GST_VIDEO_COLORIMETRY_BT2100_PQ
	}
	return ""
}

// IsDeepGrey reports whether the format is grey, in more than 8 bits.
func (f *Format) IsDeepGrey() bool {
	return f.info.finfo.flags&C.GST_VIDEO_FORMAT_FLAG_GRAY != 0 && f.info.finfo.depth[0] > 8
}

// Interval is the time from one frame to the next, or 0 if the rate varies.
func (f *Format) Interval() time.Duration {
	if f.info.fps_n <= 0 {
		return 0
	}
	return time.Second * time.Duration(f.info.fps_d) / time.Duration(f.info.fps_n)
}

// Recast returns the format of progressive video with this one's rate and shape of pixel, and other pixels. With no
// colorimetry it is in studio range, and has this one's colours.
func (f *Format) Recast(pixels, colorimetry string, size image.Point) *Format {
	to := new(Format)
	C.gst_video_info_set_format(&to.info, C.gst_video_format_from_string(literal(pixels)), C.guint(size.X), C.guint(size.Y))
	to.info.fps_n, to.info.fps_d, to.info.par_n, to.info.par_d = f.info.fps_n, f.info.fps_d, f.info.par_n, f.info.par_d
	yuv := f.info.finfo.flags&C.GST_VIDEO_FORMAT_FLAG_YUV != 0
	if yuv && f.info.chroma_site != C.GST_VIDEO_CHROMA_SITE_UNKNOWN {
		to.info.chroma_site = f.info.chroma_site
	}
	if colorimetry != "" {
		C.gst_video_colorimetry_from_string(&to.info.colorimetry, literal(colorimetry))
	} else if yuv {
		to.info.colorimetry = f.info.colorimetry
		to.info.colorimetry._range = C.GST_VIDEO_COLOR_RANGE_16_235
	}
	return to
}

// Sane trades the caps event of raw video for one without the nonsense that some demuxers state: a pixel of negative width,
// or grey with no matrix, which GStreamer would convert into colours.
func (e Event) Sane() Event {
	defer e.Unref()
	caps := C.gstc_sane_caps(e.Caps().p)
	defer C.gst_caps_unref(caps)
	return Event{C.gst_event_new_caps(caps)}
}

// CapsEvent announces the format.
func (f *Format) CapsEvent() Event {
	caps := C.gst_video_info_to_caps(&f.info)
	defer C.gst_caps_unref(caps)
	return Event{C.gst_event_new_caps(caps)}
}

// NewFrame returns a buffer for a picture, whose pixels are yet to be set.
func (f *Format) NewFrame() Buffer { return Buffer{C.gst_buffer_new_allocate(nil, f.info.size, nil)} }

// A Plane is the bytes of one of a frame's planes.
type Plane struct {
	Pix    []byte
	Stride int
}

// Planes lends those of a grey or planar frame to use, which may write to them if write is set.
func (f *Format) Planes(b Buffer, write bool, use func([]Plane)) error {
	flags := C.GstMapFlags(C.GST_MAP_READ | C.GST_VIDEO_FRAME_MAP_FLAG_NO_REF)
	if write {
		flags |= C.GST_MAP_WRITE
	}
	var frame C.GstVideoFrame
	if C.gst_video_frame_map(&frame, &f.info, b.p, flags) == 0 {
		return errUnmappable
	}
	defer C.gst_video_frame_unmap(&frame)
	layout := f.info.finfo
	planes := make([]Plane, layout.n_planes)
	for i := range planes {
		stride, last := int(frame.info.stride[i]), image.Pt(int(f.info.width-1)>>layout.w_sub[i], int(f.info.height-1)>>layout.h_sub[i])
		planes[i] = Plane{unsafe.Slice((*byte)(frame.data[i]), last.Y*stride+(last.X+1)*int(layout.pixel_stride[i])), stride}
	}
	use(planes)
	return nil
}

// Repack trades a frame from a file, whose rows may be padded otherwise than GStreamer assumes, for one that is as it
// assumes. If the frame is too short for any layout, it is left alone and the result is the zero Buffer.
func (f *Format) Repack(b Buffer) Buffer { return Buffer{C.gstc_repack(&f.info, b.p)} }

// WithPalette trades a frame that lacks the palette which its format needs for one that has it.
func (f *Format) WithPalette(b Buffer, palette []byte) Buffer {
	if f.info.finfo.flags&C.GST_VIDEO_FORMAT_FLAG_PALETTE == 0 || b.Size()+len(palette) != int(f.info.size) || palette == nil {
		return b
	}
	return Buffer{C.gst_buffer_append(b.p, NewBuffer(palette).p)}
}

// A Fitter converts frames from one format into a part of another's picture, and makes the rest black.
type Fitter struct {
	from, to  Format
	converter *C.GstVideoConverter
}

// NewFitter returns one that the caller closes.
func NewFitter(from, to *Format, part image.Rectangle) (*Fitter, error) {
	f := &Fitter{from: *from, to: *to}
	f.from.info.fps_n, f.from.info.fps_d, f.from.info.interlace_mode = to.info.fps_n, to.info.fps_d, to.info.interlace_mode
	f.converter = C.gstc_fitter_new(&f.from.info, &f.to.info, C.gint(part.Min.X), C.gint(part.Min.Y), C.gint(part.Dx()), C.gint(part.Dy()))
	if f.converter == nil {
		return nil, errors.New("video in " + from.Name() + " cannot be converted")
	}
	return f, nil
}

// Fit sets all the pixels of out.
func (f *Fitter) Fit(out, in Buffer) error {
	if C.gstc_fit(f.converter, &f.from.info, in.p, &f.to.info, out.p) == 0 {
		return errUnmappable
	}
	return nil
}

// Close frees the Fitter.
func (f *Fitter) Close() { C.gst_video_converter_free(f.converter) }
