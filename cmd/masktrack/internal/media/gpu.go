package media

// #include "media.h"
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"masktrack/engine"
	"masktrack/internal/gstcuda"
)

// OnGPU reports whether the pixels have yet to be downloaded.
func (f *Frame) OnGPU() bool { return f.onGPU }

// readOnGPU lends the picture to use, with the pool that the trackers have on its GPU.
func (f *Frame) readOnGPU(use func(*engine.FramePool, engine.DeviceFrame) error) error {
	return gstcuda.Read(f.Buffer(), unsafe.Pointer(&f.mapped.info), func(frame gstcuda.Frame) error {
		pool, err := engine.OpenFramePool(fmt.Sprint("cuda:", frame.GPU), 0)
		if err != nil {
			return err
		}
		defer pool.Close()
		return use(pool, frame.DeviceFrame)
	})
}

// download does not have GStreamer map the frame, which would leave each of the decoder's buffers with a twin in pinned memory.
func (f *Frame) download() (*Frame, error) {
	info := &f.mapped.info
	buffer := C.gst_buffer_new_allocate(nil, info.size, nil)
	C.gst_buffer_copy_into(buffer, f.buffer, C.GST_BUFFER_COPY_FLAGS|C.GST_BUFFER_COPY_TIMESTAMPS, 0, ^C.gsize(0))
	host, err := newFrame(buffer, C.gst_video_info_to_caps(info), C.GST_MAP_READ|C.GST_MAP_WRITE, f.PTS)
	if err != nil {
		return nil, err
	}
	err = f.readOnGPU(func(pool *engine.FramePool, frame engine.DeviceFrame) error {
		stored, err := pool.Download(frame)
		if err != nil {
			return err
		}
		defer stored.Release()
		for i, from := range stored.Components { // U and V share their rows, so those are copied twice
			to, row := host.Components[i], (f.Width-1)>>from.ShiftX*from.Step+(stored.Depth+7)/8
			for y := range (f.Height-1)>>from.ShiftY + 1 {
				copy(to.Pix[y*to.Stride:], from.Pix[y*from.Stride:][:row])
			}
		}
		return nil
	})
	if err != nil {
		host.Close()
		return nil, err
	}
	return host, nil
}

// Shrink returns a frame that is OnGPU at another size, and downloads only that.
func (f *Frame) Shrink(size image.Point) (small *Frame, err error) {
	err = f.readOnGPU(func(pool *engine.FramePool, frame engine.DeviceFrame) error {
		picture, err := pool.Store(frame)
		if err != nil {
			return err
		}
		defer picture.Release()
		img, err := imageOf(picture, size)
		if err == nil {
			small, err = FromImage(img)
		}
		return err
	})
	return small, err
}
