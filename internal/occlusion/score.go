package occlusion

import (
	"context"
	"fmt"
	"image"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
	"masktrack/overlay"
)

// A Score is how an object fared in a Clip.
type Score struct {
	Fooled  float64 // the share of the hidden frames on which it had a mask
	Swapped float64 // the share of the frames after those on which it had a mask, but somewhere else
	After   float64 // its mean IoU with the labels, once it is clear of the wall again
}

// Play seeds the object by its mask, and tracks it to the clip's end.
func (c *Clip) Play(ctx context.Context, camera *engine.Camera) (s Score, err error) {
	const inTheOpen = out - side/pace + 1 // frames
	for n := range c.Len() {
		picture, truth := c.Frame(n)
		f := engine.Frame{Number: int64(n), PTS: mask.NoPTS, Width: picture.Rect.Dx(), Height: picture.Rect.Dy()}
		f.Picture = source(picture)
		if n == 0 {
			f.Commands = []command.Command{{Op: command.Seed, Mask: new(truth.RLE(f.Width, f.Height))}}
		}
		r, err := camera.Track(ctx, f)
		if err != nil {
			return s, err
		}
		if len(r.Frame.Objects) != 1 {
			return s, fmt.Errorf("the seed was refused: %+v", r.Events)
		}
		found := r.Frame.Objects[0].Mask
		if n >= goingIn+c.hidden && found != nil && !found.Box.Overlaps(truth.Box) {
			s.Swapped += 1.0 / out
		}
		switch {
		case n >= c.Len()-inTheOpen:
			s.After += mask.IoU(found, truth) / inTheOpen
		case n >= goingIn && n < goingIn+c.hidden && found != nil:
			s.Fooled += 1 / float64(c.hidden)
		}
	}
	return s, nil
}

func source(img *image.RGBA) scale.Source {
	p := overlay.Picture{Width: img.Rect.Dx(), Height: img.Rect.Dy(), Depth: 8, FullRange: true}
	for i := range 3 {
		p.Components = append(p.Components, overlay.Component{Pix: img.Pix[i:], Stride: img.Stride, Step: 4})
	}
	return scale.Source{Picture: p}
}
