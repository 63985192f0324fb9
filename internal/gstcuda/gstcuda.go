// Package gstcuda describes GStreamer's frames in CUDA memory to the engine, and the engine's CUDA contexts to GStreamer.
// It loads libgstcuda when it is first needed, which without a GPU is never. As in gstframe, C types cross as bare pointers.
package gstcuda

/*
#cgo pkg-config: gstreamer-video-1.0
#cgo CFLAGS: -Wall
#cgo LDFLAGS: -ldl
#include "gstcuda.h"
*/
import "C"

import (
	"errors"
	"sync"
	"unsafe"

	"masktrack/engine"
	"masktrack/internal/gstframe"
)

// Caps is the video that can stay on a GPU.
const Caps = "video/x-raw(" + C.GSTCUDA_FEATURE + "), format={ NV12, P010_10LE }, " + gstframe.AnyGeometry

// Available reports whether the running GStreamer can keep frames in CUDA memory.
var Available = sync.OnceValue(func() bool { return C.gstcuda_load(gstframe.OpenLibrary("libgstcuda-1.0.so.0")) != 0 })

var (
	mu       sync.Mutex
	contexts = map[int]*C.GstContext{}
)

// Context lends the process's GstContext for a GPU, which wraps the CUDA context that the model runs in. It is nil if there
// is no such GPU, or GStreamer cannot use it.
func Context(gpu int) unsafe.Pointer {
	mu.Lock()
	defer mu.Unlock()
	if contexts[gpu] == nil && Available() {
		if handle, device, err := engine.CUDAContext(gpu); err == nil {
			contexts[gpu] = C.gstcuda_wrap(C.uintptr_t(handle), C.gint(device))
		}
	}
	return unsafe.Pointer(contexts[gpu])
}

// Holds reports whether a GstBuffer, which a GstVideoInfo describes, is one that Read can take.
func Holds(buffer, videoInfo unsafe.Pointer) bool {
	format := (*C.GstVideoInfo)(videoInfo).finfo.format
	return (format == C.GST_VIDEO_FORMAT_NV12 || format == C.GST_VIDEO_FORMAT_P010_10LE) && InMemory(buffer) && Available()
}

// InMemory reports whether a GstBuffer's pixels are in CUDA memory.
func InMemory(buffer unsafe.Pointer) bool { return C.gstcuda_holds((*C.GstBuffer)(buffer)) != 0 }

// A Frame is a picture on a GPU. Its maker's work on it may still be pending, on its Stream.
type Frame struct {
	engine.DeviceFrame
	GPU int
}

// Read lends the picture of a buffer that it Holds to use. No pixel comes to the host.
func Read(buffer, videoInfo unsafe.Pointer, use func(Frame) error) error {
	info := (*C.GstVideoInfo)(videoInfo)
	var place C.GstcudaPlace
	mapped := C.gstcuda_map(info, (*C.GstBuffer)(buffer), &place)
	if mapped == nil {
		return errors.New("cannot map a video buffer in CUDA memory: it is not what its caps say")
	}
	defer C.gstcuda_unmap(mapped)
	f := Frame{GPU: int(place.gpu)}
	f.Address, f.Context, f.Stream = uintptr(place.planes[0]), uintptr(place.context), uintptr(place.stream)
	f.Width, f.Height, f.P010 = int(info.width), int(info.height), info.finfo.format == C.GST_VIDEO_FORMAT_P010_10LE
	f.Offsets, f.Strides = [2]int{0, int(place.planes[1] - place.planes[0])}, [2]int{int(place.strides[0]), int(place.strides[1])}
	f.Kr, f.Kb, f.FullRange = gstframe.Colours(videoInfo)
	f.CositedX, f.CositedY = gstframe.Cosited(videoInfo)
	return use(f)
}

// MendCopy corrects the GstVideoMeta of a GstBuffer's deep copy. GStreamer copies that as it is, though the copy of a
// decoder's own surface is laid out afresh.
func MendCopy(buffer unsafe.Pointer) { C.gstcuda_mend_copy((*C.GstBuffer)(buffer)) }
