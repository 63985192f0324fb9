// Package photo decodes pictures as a viewer shows them.
package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // registers its decoder, as do the others
	_ "image/png"
	"slices"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"masktrack/internal/container"
	"masktrack/internal/levels"
)

// ErrTooLarge is wrapped by the error for a picture with too many pixels.
var ErrTooLarge = errors.New("more than the limit")

// Measure reads only a picture's header, and returns its number of pixels, which is from 1 to limit.
func Measure(data []byte, limit int) (pixels int, err error) {
	if container.PhotoFormat(data) != "" {
		return 0, container.Unreadable(data)
	} else if pages := len(Pages(bytes.NewReader(data))); pages > 1 {
		return 0, fmt.Errorf("it is a TIFF of %d pages, and not one picture", pages)
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	return measure(config, limit)
}

func measure(config image.Config, limit int) (pixels int, err error) {
	switch {
	case config.Width < 1 || config.Height < 1:
		return 0, fmt.Errorf("the size %dx%d is empty", config.Width, config.Height)
	case config.Width > limit/config.Height:
		return 0, fmt.Errorf("%dx%d is %w of %d pixels", config.Width, config.Height, ErrTooLarge, limit)
	}
	return config.Width * config.Height, nil
}

// A Photo is a picture as it is stored.
type Photo struct {
	stored      image.Image
	orientation uint16
}

// Read decodes a picture of at most limit pixels.
func Read(data []byte, limit int) (Photo, error) {
	if _, err := Measure(data, limit); err != nil {
		return Photo{}, err
	}
	stored, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Photo{}, err
	}
	return Photo{stored, container.ExifOrientation(bytes.NewReader(data), format)}, nil
}

// Decode reads a picture that stands alone, and returns it as it is shown.
func Decode(data []byte, limit int) (*image.RGBA, error) {
	p, err := Read(data, limit)
	if err != nil {
		return nil, err
	}
	return p.Shown(new(levels.Stretch), 0), nil
}

// Shown returns the picture upright, and on white where it is transparent. One of 16 bits is stretched as frame n of a clip.
func (p Photo) Shown(stretch *levels.Stretch, n int64) *image.RGBA {
	stored := shallow(p.stored, stretch, n)
	img := image.NewRGBA(image.Rectangle{Max: stored.Bounds().Size()})
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, img.Rect, stored, stored.Bounds().Min, draw.Over)
	return turn(img, p.orientation)
}

// shallow brings a picture of 16 bits down to 8.
func shallow(stored image.Image, stretch *levels.Stretch, n int64) image.Image {
	var in, out []byte
	channels := 4
	switch deep := stored.(type) {
	case *image.Gray16:
		grey := image.NewGray(deep.Rect)
		in, out, channels, stored = deep.Pix, grey.Pix, 1, grey
	case *image.NRGBA64:
		colour := image.NewNRGBA(deep.Rect)
		in, out, stored = deep.Pix, colour.Pix, colour
	case *image.RGBA64:
		if !deep.Opaque() { // its levels are multiplied by its alpha
			return stored
		}
		colour := image.NewNRGBA(deep.Rect)
		in, out, stored = deep.Pix, colour.Pix, colour
	default:
		return stored
	}
	const alpha = 3
	histogram := new(levels.Histogram)
	for i := range out {
		if i%channels != alpha {
			histogram[binary.BigEndian.Uint16(in[2*i:])]++
		}
	}
	window := stretch.Window(n, histogram)
	for i := range out {
		if out[i] = in[2*i]; i%channels != alpha {
			out[i] = window.Level(binary.BigEndian.Uint16(in[2*i:]))
		}
	}
	return stored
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
