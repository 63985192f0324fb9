package scale

import (
	"image"
	"sync"

	"masktrack/overlay"
)

// scalers lets any goroutine scale, while cameras that are idle keep no working memory.
var scalers = sync.Pool{New: func() any { return new(Scaler) }}

// Scale makes a Source an engine.Picture. It is safe for concurrent use.
func (s Source) Scale(dst []byte, width, height int, region image.Rectangle) error {
	scaler := scalers.Get().(*Scaler)
	defer scalers.Put(scaler)
	return scaler.Scale(dst, image.Pt(width, height), s, region)
}

// subsampling is how far each ratio shifts x and y to reach a chroma sample.
var subsampling = map[image.YCbCrSubsampleRatio][2]uint{
	image.YCbCrSubsampleRatio444: {0, 0},
	image.YCbCrSubsampleRatio422: {1, 0},
	image.YCbCrSubsampleRatio420: {1, 1},
	image.YCbCrSubsampleRatio440: {0, 1},
	image.YCbCrSubsampleRatio411: {2, 0},
	image.YCbCrSubsampleRatio410: {2, 1},
}

// YCbCr describes a decoded JPEG, whose bounds start at the origin. It copies no pixels.
func YCbCr(img *image.YCbCr) Source {
	shift := subsampling[img.SubsampleRatio]
	return Source{Picture: overlay.Picture{
		Width: img.Rect.Dx(), Height: img.Rect.Dy(), YUV: true, Depth: 8, FullRange: true,
		Components: []overlay.Component{
			{Pix: img.Y, Stride: img.YStride, Step: 1},
			{Pix: img.Cb, Stride: img.CStride, Step: 1, ShiftX: shift[0], ShiftY: shift[1]},
			{Pix: img.Cr, Stride: img.CStride, Step: 1, ShiftX: shift[0], ShiftY: shift[1]},
		},
	}}
}

// NV12 describes a frame from a video decoder: limited-range BT.709, with even sides and no padding. It copies no
// pixels.
func NV12(pix []byte, width, height int) Source {
	return Layout{
		Width: width, Height: height, Offsets: [2]int{0, width * height}, Strides: [2]int{width, width}, Kr: 0.2126, Kb: 0.0722, CositedX: true,
	}.Source(pix)
}
