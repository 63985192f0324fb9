package eval

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"slices"

	"masktrack/engine/mask"
	"masktrack/internal/scale"
)

// A canvas is the frame that the engine sees: a clip's own, or a larger grey one with the clip in its middle.
type canvas struct {
	size   image.Point
	clip   image.Rectangle
	pixels *image.YCbCr // made when first needed
}

// newCanvas places a clip. An empty size means the clip's own.
func newCanvas(size, clip image.Point) (*canvas, error) {
	if size == (image.Point{}) {
		size = clip
	}
	if size.X < clip.X || size.Y < clip.Y {
		return nil, fmt.Errorf("frames of %dx%d do not fit on a canvas of %dx%d", clip.X, clip.Y, size.X, size.Y)
	}
	corner := size.Sub(clip).Div(8).Mul(4) // on a chroma sample, whatever the subsampling
	return &canvas{size: size, clip: image.Rectangle{corner, corner.Add(clip)}}, nil
}

// load decodes a frame. The picture lasts until the next call.
func (c *canvas) load(path string) (scale.Source, error) {
	img, err := decodeFile(path, jpeg.Decode)
	if err != nil {
		return scale.Source{}, err
	}
	if err := c.check(path, img.Bounds().Size()); err != nil {
		return scale.Source{}, err
	}
	frame := asYCbCr(img)
	if c.size != c.clip.Size() {
		frame = c.paste(frame)
	}
	return scale.YCbCr(frame), nil
}

// check refuses a file that is not of the clip's size.
func (c *canvas) check(path string, size image.Point) error {
	if size != c.clip.Size() {
		return fmt.Errorf("%s is %dx%d, but the sequence's first annotation is %dx%d", path, size.X, size.Y, c.clip.Dx(), c.clip.Dy())
	}
	return nil
}

// asYCbCr converts the rare JPEG that is grey, RGB or CMYK.
func asYCbCr(img image.Image) *image.YCbCr {
	out, ok := img.(*image.YCbCr)
	if ok {
		return out
	}
	out = image.NewYCbCr(img.Bounds(), image.YCbCrSubsampleRatio444)
	for i := range out.Y {
		pixel := color.YCbCrModel.Convert(img.At(i%out.YStride, i/out.YStride)).(color.YCbCr)
		out.Y[i], out.Cb[i], out.Cr[i] = pixel.Y, pixel.Cb, pixel.Cr
	}
	return out
}

func (c *canvas) paste(frame *image.YCbCr) *image.YCbCr {
	if c.pixels == nil || c.pixels.SubsampleRatio != frame.SubsampleRatio {
		c.pixels = image.NewYCbCr(image.Rectangle{Max: c.size}, frame.SubsampleRatio)
		for _, plane := range [][]byte{c.pixels.Y, c.pixels.Cb, c.pixels.Cr} {
			copy(plane, bytes.Repeat([]byte{128}, len(plane)))
		}
	}
	to, last := c.pixels, c.clip.Dx()-1
	for y := range c.clip.Dy() {
		copy(to.Y[to.YOffset(c.clip.Min.X, c.clip.Min.Y+y):], frame.Y[frame.YOffset(0, y):frame.YOffset(last, y)+1])
		at, start, end := to.COffset(c.clip.Min.X, c.clip.Min.Y+y), frame.COffset(0, y), frame.COffset(last, y)+1
		copy(to.Cb[at:], frame.Cb[start:end])
		copy(to.Cr[at:], frame.Cr[start:end])
	}
	return to
}

// fromClip moves a clip's labels onto the canvas.
func (c *canvas) fromClip(l Labels) Labels {
	return Labels{Size: c.size, Objects: move(l.Objects, image.Rectangle{Max: l.Size}, c.clip.Min)}
}

// toClip moves a result into the clip's own coordinates, and cuts off what lies on the grey.
func (c *canvas) toClip(f mask.Frame) mask.Frame {
	f.Width, f.Height, f.Objects = c.clip.Dx(), c.clip.Dy(), move(f.Objects, c.clip, c.clip.Min.Mul(-1))
	return f
}

// move copies the objects, with the part of each mask that lies inside area shifted by offset.
func move(objects []mask.Object, area image.Rectangle, offset image.Point) []mask.Object {
	objects = slices.Clone(objects)
	for i, o := range objects {
		if o.Mask == nil {
			continue
		}
		from, kept := o.Mask.Box, o.Mask.Box.Intersect(area)
		pix := make([]byte, 0, kept.Dx()*kept.Dy())
		for y := kept.Min.Y; y < kept.Max.Y; y++ {
			pix = append(pix, o.Mask.Pix[(y-from.Min.Y)*from.Dx()+kept.Min.X-from.Min.X:][:kept.Dx()]...)
		}
		objects[i].Mask = mask.New(kept.Add(offset), pix)
	}
	return objects
}
