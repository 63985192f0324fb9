// Package photo decodes pictures as a viewer shows them.
package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // registers its decoder, as do the others
	_ "image/png"
	"slices"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// ErrTooLarge is wrapped by the error for a picture with too many pixels.
var ErrTooLarge = errors.New("more than the limit")

// Measure reads only a picture's header, and returns its number of pixels, which is from 1 to limit.
func Measure(data []byte, limit int) (pixels int, err error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil:
		return 0, err
	case config.Width < 1 || config.Height < 1:
		return 0, fmt.Errorf("the size %dx%d is empty", config.Width, config.Height)
	case config.Width > limit/config.Height:
		return 0, fmt.Errorf("%dx%d is %w of %d pixels", config.Width, config.Height, ErrTooLarge, limit)
	}
	return config.Width * config.Height, nil
}

// Decode returns a picture of at most limit pixels upright, and on white where it is transparent.
func Decode(data []byte, limit int) (*image.RGBA, error) {
	if _, err := Measure(data, limit); err != nil {
		return nil, err
	}
	stored, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rectangle{Max: stored.Bounds().Size()})
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, img.Rect, stored, stored.Bounds().Min, draw.Over)
	return turn(img, orientation(data, format)), nil
}

// orientation is the EXIF tag's value. As in a viewer, a picture whose tag cannot be read is taken as it is stored.
func orientation(data []byte, format string) (value uint16) {
	formats := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: formats[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return value
}

// turn sets upright a picture that is stored in one of EXIF's eight orientations.
func turn(stored *image.RGBA, orientation uint16) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return stored
	}
	size := stored.Rect.Size()
	first, across, down := 0, 4, stored.Stride // where the upright picture starts in the stored bytes, and its steps
	if slices.Contains([]uint16{2, 3, 7, 8}, orientation) {
		first, across = first+(size.X-1)*across, -across
	}
	if slices.Contains([]uint16{3, 4, 6, 7}, orientation) {
		first, down = first+(size.Y-1)*down, -down
	}
	if orientation >= 5 {
		size, across, down = image.Pt(size.Y, size.X), down, across
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			copy(img.Pix[y*img.Stride+4*x:][:4], stored.Pix[first+x*across+y*down:])
		}
	}
	return img
}
