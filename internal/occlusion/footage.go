package occlusion

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"masktrack/engine/mask"
	"masktrack/internal/eval"
)

// readFrames decodes so many frames of a sequence.
func readFrames(davis, sequence string, first, count int) (frames []*image.RGBA, err error) {
	found, err := eval.Find(davis, []string{sequence})
	if err != nil {
		return nil, err
	}
	for _, path := range found[0].Frames[first:][:count] {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		img, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		frame := image.NewRGBA(img.Bounds())
		draw.Draw(frame, frame.Rect, img, image.Point{}, draw.Src)
		frames = append(frames, frame)
	}
	return frames, nil
}

// cutOut gives a figure's poses from a frame on, each in the middle of a clear square.
func cutOut(davis string, f Figure, first int, mirrored bool) ([]*image.RGBA, error) {
	if f == (Figure{}) {
		return nil, nil
	}
	found, err := eval.Find(davis, []string{f.Sequence})
	if err != nil {
		return nil, err
	}
	frames, err := readFrames(davis, f.Sequence, first, poses)
	if err != nil {
		return nil, err
	}
	for n, frame := range frames {
		labels, err := found[0].Labels(first + n)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(labels.Objects, func(o mask.Object) bool { return o.Name == f.Label })
		if i < 0 {
			return nil, fmt.Errorf("frame %d of %s has no object %s", first+n, f.Sequence, f.Label)
		}
		frames[n] = shrink(frame, labels.Objects[i].Mask, mirrored)
	}
	return frames, nil
}

func shrink(frame *image.RGBA, m *mask.Mask, mirrored bool) *image.RGBA {
	figure := image.NewRGBA(m.Box)
	draw.DrawMask(figure, m.Box, frame, m.Box.Min, &image.Alpha{Pix: m.Pix, Stride: m.Box.Dx(), Rect: m.Box}, m.Box.Min, draw.Src)
	down := side / float64(max(m.Box.Dx(), m.Box.Dy()))
	across, twiceCentre := down, m.Box.Min.Add(m.Box.Max)
	if mirrored {
		across = -down
	}
	square := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.BiLinear.Transform(square, f64.Aff3{
		across, 0, (side - across*float64(twiceCentre.X)) / 2,
		0, down, (side - down*float64(twiceCentre.Y)) / 2,
	}, figure, m.Box, draw.Src, nil)
	return square
}
