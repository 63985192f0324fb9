package media

// #include "media.h"
import "C"

import (
	"errors"
	"image"
	"time"
	"unsafe"

	"masktrack/engine"
	"masktrack/engine/mask"
	"masktrack/internal/gstcuda"
	"masktrack/internal/gstframe"
	"masktrack/internal/scale"
)

// A Frame is a picture in GStreamer's memory. Its pixels are valid until Close, and may be written only on a Copy.
//
// A Tracker's frame may be on a GPU. It then has no Components, and its pixels are to be had from Copy or Shrink.
type Frame struct {
	scale.Source
	PTS time.Duration // stream time, or mask.NoPTS

	buffer *C.GstBuffer
	caps   *C.GstCaps
	mapped *C.GstVideoFrame // on a GPU, only its info is set
	onGPU  bool
}

// newFrame takes over a reference to the buffer, and one to the caps.
func newFrame(buffer *C.GstBuffer, caps *C.GstCaps, flags C.GstMapFlags, pts time.Duration) (*Frame, error) {
	f := &Frame{PTS: pts, buffer: buffer, caps: caps, mapped: new(C.GstVideoFrame)}
	var info C.GstVideoInfo
	known := C.gst_video_info_from_caps(&info, caps) != 0
	if known && gstcuda.Holds(unsafe.Pointer(buffer), unsafe.Pointer(&info)) && C.media_is_cuda(caps) != 0 {
		f.mapped.info, f.onGPU, f.Width, f.Height = info, true, int(info.width), int(info.height)
		return f, nil
	}
	if !known || C.gst_video_frame_map(f.mapped, &info, buffer, flags|C.GST_VIDEO_FRAME_MAP_FLAG_NO_REF) == 0 {
		C.gst_buffer_unref(buffer)
		C.gst_caps_unref(caps)
		return nil, errors.New("a frame cannot be read: it is smaller than its format says, or not in system memory")
	}
	f.Picture = gstframe.Picture(unsafe.Pointer(f.mapped))
	f.CositedX, f.CositedY = gstframe.Cosited(unsafe.Pointer(&info))
	return f, nil
}

// FromImage copies an image, whose rows have no padding, and ignores its alpha.
func FromImage(img *image.RGBA) (*Frame, error) {
	if err := Initialize(); err != nil {
		return nil, err
	}
	var info C.GstVideoInfo
	if C.gst_video_info_set_format(&info, C.GST_VIDEO_FORMAT_RGBx, C.guint(img.Rect.Dx()), C.guint(img.Rect.Dy())) == 0 || img.Rect.Empty() {
		return nil, errors.New("the picture is empty or too large")
	}
	buffer := C.gst_buffer_new_memdup(C.gconstpointer(&img.Pix[0]), C.gsize(len(img.Pix)))
	return newFrame(buffer, C.gst_video_info_to_caps(&info), C.GST_MAP_READ, mask.NoPTS)
}

// Size is the picture's width and height.
func (f *Frame) Size() image.Point { return image.Pt(f.Width, f.Height) }

// Duration is how long the frame is shown for, or 0 if that is not stated.
func (f *Frame) Duration() time.Duration { return max(time.Duration(f.buffer.duration), 0) } // none is -1

// Bytes is how much memory the pixels take.
func (f *Frame) Bytes() int { return int(C.gst_buffer_get_size(f.buffer)) }

// PixelAspect is a pixel's width over its height, as a player shows it.
func (f *Frame) PixelAspect() float64 {
	return float64(f.mapped.info.par_n) / float64(f.mapped.info.par_d)
}

// Copy returns a frame that may be drawn on, and that keeps no decoder waiting for its memory.
func (f *Frame) Copy() (*Frame, error) {
	if f.onGPU {
		return f.download()
	}
	return newFrame(C.gst_buffer_copy_deep(f.buffer), C.gst_caps_ref(f.caps), C.GST_MAP_READ|C.GST_MAP_WRITE, f.PTS)
}

// Share returns the same pixels with another owner.
func (f *Frame) Share() (*Frame, error) {
	return newFrame(C.gst_buffer_ref(f.buffer), C.gst_caps_ref(f.caps), C.GST_MAP_READ, f.PTS)
}

// Buffer lends the *GstBuffer.
func (f *Frame) Buffer() unsafe.Pointer { return unsafe.Pointer(f.buffer) }

// Image returns the picture stretched to a size.
func (f *Frame) Image(size image.Point) (*image.RGBA, error) { return imageOf(f, size) }

type picture interface {
	engine.Picture
	Size() image.Point
}

func imageOf(f picture, size image.Point) (*image.RGBA, error) {
	rgb := make([]byte, 3*size.X*size.Y)
	if err := f.Scale(rgb, size.X, size.Y, image.Rectangle{Max: f.Size()}); err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		copy(img.Pix[4*i:], rgb[3*i:][:3])
		img.Pix[4*i+3] = 255
	}
	return img, nil
}

// Close frees the frame.
func (f *Frame) Close() {
	if !f.onGPU {
		C.gst_video_frame_unmap(f.mapped)
	}
	C.gst_buffer_unref(f.buffer)
	C.gst_caps_unref(f.caps)
	*f = Frame{}
}
