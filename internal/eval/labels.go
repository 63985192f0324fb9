package eval

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"strconv"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// The palette indices that are no object.
const background, void = 0, 255

// Labels is the truth about one frame.
type Labels struct {
	Size    image.Point
	Objects []mask.Object // named by their palette index, in its order
}

// Labels reads a frame's annotation, a PNG in which each object has a palette index of its own.
func (s Sequence) Labels(frame int) (Labels, error) {
	path := s.annotation(frame)
	img, err := decodeFile(path, png.Decode)
	if err != nil {
		return Labels{}, fmt.Errorf("reading an annotation: %w", err)
	}
	indexed, ok := img.(*image.Paletted)
	if !ok {
		return Labels{}, fmt.Errorf("%s has no palette: an annotation gives each object a palette index", path)
	}
	labels := Labels{Size: indexed.Rect.Size()}
	for index, box := range boxes(indexed) {
		if index != background && index != void && !box.Empty() {
			labels.Objects = append(labels.Objects, mask.Object{Name: strconv.Itoa(index), Mask: cut(indexed, byte(index), box)})
		}
	}
	return labels, nil
}

func decodeFile(path string, decode func(io.Reader) (image.Image, error)) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	img, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}

// boxes finds the box round each palette index.
func boxes(img *image.Paletted) (found [256]image.Rectangle) {
	for y := range img.Rect.Dy() {
		row, start := img.Pix[y*img.Stride:][:img.Rect.Dx()], 0
		for x, index := range row {
			if x+1 == len(row) || row[x+1] != index {
				found[index] = found[index].Union(image.Rect(start, y, x+1, y+1))
				start = x + 1
			}
		}
	}
	return found
}

// cut makes the mask of one palette index, which lies inside box.
func cut(img *image.Paletted, index byte, box image.Rectangle) *mask.Mask {
	pix := make([]byte, box.Dx()*box.Dy())
	for y := range box.Dy() {
		for x, label := range img.Pix[img.PixOffset(box.Min.X, box.Min.Y+y):][:box.Dx()] {
			if label == index {
				pix[y*box.Dx()+x] = 255
			}
		}
	}
	return mask.New(box, pix)
}

// Seeds has a command for each object, which gives its mask or only its box.
func (l Labels) Seeds(byBox bool) []command.Command {
	var commands []command.Command
	for _, o := range l.Objects {
		cmd := command.Command{Op: command.Seed, Name: o.Name}
		if box := o.Mask.Box; byBox {
			cmd.Box = &[4]float64{float64(box.Min.X), float64(box.Min.Y), float64(box.Max.X), float64(box.Max.Y)}
		} else {
			cmd.Mask = new(o.Mask.RLE(l.Size.X, l.Size.Y))
		}
		commands = append(commands, cmd)
	}
	return commands
}

// maskOf is the mask of the named object, or nil.
func maskOf(objects []mask.Object, name string) *mask.Mask {
	for _, o := range objects {
		if o.Name == name {
			return o.Mask
		}
	}
	return nil
}
