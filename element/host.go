package element

import (
	"slices"
	"unsafe"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

// ErrNoMeta is what ReadMeta returns for a buffer that has not passed through masktrack, or has lost its masks since.
var ErrNoMeta = meta.ErrAbsent

// ReadMeta returns the result that a buffer carries in its GstMaskTrackMeta. The result is a copy, and outlives the
// buffer.
//
// The argument is a *GstBuffer from any binding, which the caller holds for the length of the call. With go-gst it is
// unsafe.Pointer(buffer.Instance()).
func ReadMeta(buffer unsafe.Pointer) (mask.Frame, error) {
	if buffer == nil {
		return mask.Frame{}, ErrNoMeta
	}
	f, err := meta.Read(gstc.BufferAt(buffer))
	for _, o := range f.Objects {
		if o.Mask != nil {
			o.Mask.Pix = slices.Clone(o.Mask.Pix)
		}
	}
	return f, err
}
