package engine

import (
	"image"

	"golang.org/x/image/draw"
)

// A Picture is a frame's pixels, in any format. The Engine asks for them only inside Track, on the caller's goroutine,
// and only if the camera has objects. For frames on a GPU, see FramePool.
type Picture interface {
	// Scale stretches a region of the frame to width × height, and writes it to dst as packed full-range RGB with no
	// padding. The model was trained on pictures from a triangle filter that widens as it shrinks.
	Scale(dst []byte, width, height int, region image.Rectangle) error
}

// ImagePicture is the Picture of an image. The frame's origin is the corner of its bounds.
func ImagePicture(img image.Image) Picture { return imagePicture{img} }

type imagePicture struct{ image.Image }

func (p imagePicture) Scale(dst []byte, width, height int, region image.Rectangle) error {
	scaled := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(scaled, scaled.Rect, p.Image, region.Add(p.Bounds().Min), draw.Src, nil)
	for i := range width * height {
		copy(dst[3*i:], scaled.Pix[4*i:][:3])
	}
	return nil
}
