package ground

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"

	"masktrack/engine/internal/find"
)

// Qwen2.5-VL counts in the pixels of the picture as its server has resized it. By default the server leaves alone
// one whose sides are multiples of patch, and whose area is from 4 to 1280 patches.
const (
	patch     = 28
	minSide   = 2 * patch
	maxSide   = 72 * patch
	maxPixels = 1280 * patch * patch

	jpegQuality = 90
)

// An upload is a frame as it is sent.
type upload struct {
	jpeg []byte
	size image.Point
}

// fit gives a size of about the frame's shape that is within the bounds above.
func fit(frame image.Point) image.Point {
	w, h := float64(frame.X), float64(frame.Y)
	scale := min(1, math.Sqrt(maxPixels/(w*h)), maxSide/max(w, h))
	side := func(length float64) int { return max(int(length*scale)/patch*patch, minSide) }
	return image.Pt(side(w), side(h))
}

// newUpload stretches the whole frame to size.
func newUpload(p find.Picture, frame, size image.Point) (upload, error) {
	if frame.X <= 0 || frame.Y <= 0 {
		return upload{}, fmt.Errorf("a frame of %d by %d is empty", frame.X, frame.Y)
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	pixels := size.X * size.Y
	if err := p.Scale(img.Pix[:3*pixels], size.X, size.Y, image.Rectangle{Max: frame}); err != nil {
		return upload{}, err
	}
	for i := pixels - 1; i >= 0; i-- { // from RGB to RGBA, in place
		rgb := [3]byte(img.Pix[3*i:])
		*(*[4]byte)(img.Pix[4*i:]) = [4]byte{rgb[0], rgb[1], rgb[2], 255}
	}
	var out bytes.Buffer
	err := jpeg.Encode(&out, img, &jpeg.Options{Quality: jpegQuality})
	return upload{out.Bytes(), size}, err
}
