package engine

import (
	"errors"
	"image"
	"math"

	"masktrack/engine/command"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
)

// An order is a command that has been checked against its frame.
type order struct {
	command.Command
	seed    *seed   // of a Seed that is not refused
	survey  *survey // of an Everything that is not refused
	refusal error
}

// A seed is what starts an object, in its frame's pixels.
type seed struct{ command.Prompt }

// prepare does the part of a frame's commands that takes time and needs no lock.
func prepare(f Frame) []order {
	orders := make([]order, len(f.Commands))
	for i, cmd := range f.Commands {
		o := order{Command: cmd, refusal: cmd.Validate()}
		if o.refusal == nil && cmd.Op == command.Seed {
			o.seed = &seed{}
			o.seed.Prompt, o.refusal = cmd.Prompt(f.Width, f.Height)
		}
		if o.refusal == nil && cmd.Op == command.Refine {
			o.refusal = errors.New(`op "refine" is not supported by this version`)
		}
		orders[i] = o
	}
	return orders
}

// bounds covers the mask, the box and the clicks.
func (s *seed) bounds() (box image.Rectangle) {
	if s.Mask != nil {
		return s.Mask.Box
	}
	if b := s.Box; b != nil {
		box = image.Rect(int(b[0]), int(b[1]), int(math.Ceil(b[2])), int(math.Ceil(b[3])))
	}
	for _, click := range s.Points {
		if !click.Off {
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(int(click.X), int(click.Y))))
		}
	}
	return box
}

func (s *seed) onlyClicks() bool { return s.Mask == nil && s.Box == nil }

// in takes the prompt to a view's pixels. Clicks outside the view, which can only be off the object, are left out.
func (s *seed) in(v search.View) (p runner.Prompt) {
	if s.Mask != nil {
		return runner.Prompt{Drawn: raster.Stretch(s.Mask, v.Region, v.Size())}
	}
	add := func(x, y float64, label sam2.Label) {
		p.Points = append(p.Points, sam2.Point{
			X:     (x - float64(v.Region.Min.X)) * float64(v.Size().X) / float64(v.Region.Dx()),
			Y:     (y - float64(v.Region.Min.Y)) * float64(v.Size().Y) / float64(v.Region.Dy()),
			Label: label,
		})
	}
	if s.Box != nil {
		add(s.Box[0], s.Box[1], sam2.TopLeft)
		add(s.Box[2], s.Box[3], sam2.BottomRight)
	}
	for _, click := range s.Points {
		switch {
		case !image.Pt(int(click.X), int(click.Y)).In(v.Region):
		case click.Off:
			add(click.X, click.Y, sam2.Off)
		default:
			add(click.X, click.Y, sam2.On)
		}
	}
	return p
}
