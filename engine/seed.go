package engine

import (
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
	seed    *seed   // of a Seed or a Refine that is not refused
	survey  *survey // of an Everything that is not refused
	refusal error
}

// A seed is all that the user has said of an object on one frame, in that frame's pixels.
type seed struct {
	command.Prompt                  // starts the object
	corrections    []command.Prompt // follow in turn
	tracked        bool             // the object was started on an earlier frame, and these correct what tracking finds
	frame          int64            // once the model has run it
}

// prepare does the part of a frame's commands that takes time and needs no lock.
func prepare(f Frame) []order {
	orders := make([]order, len(f.Commands))
	for i, cmd := range f.Commands {
		o := order{Command: cmd, refusal: cmd.Validate()}
		if o.refusal == nil && (cmd.Op == command.Seed || cmd.Op == command.Refine) {
			o.seed = &seed{}
			o.seed.Prompt, o.refusal = cmd.Prompt(f.Width, f.Height)
		}
		orders[i] = o
	}
	return orders
}

// bounds covers the mask, the box and the clicks.
func (s *seed) bounds() (box image.Rectangle) {
	if s.Mask != nil {
		box = s.Mask.Box
	}
	all := s.all()
	for _, b := range append(s.added(), s.Box, all.Box) {
		if b != nil {
			box = box.Union(image.Rect(int(b[0]), int(b[1]), int(math.Ceil(b[2])), int(math.Ceil(b[3]))))
		}
	}
	for _, click := range all.Points {
		if !click.Off {
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(int(click.X), int(click.Y))))
		}
	}
	return box
}

// added is the boxes of the parts that are added.
func (s *seed) added() (boxes []*[4]float64) {
	for _, c := range s.corrections {
		if c.Part == command.Add {
			boxes = append(boxes, c.Box)
		}
	}
	return boxes
}

func (s *seed) onlyClicks() bool { return s.Mask == nil && s.all().Box == nil && s.added() == nil }

// in takes the seed to a view's pixels.
func (s *seed) in(v search.View) runner.Prompt {
	p := runner.Prompt{Points: pointsIn(v, s.Prompt)}
	if s.Mask != nil {
		p.Drawn = raster.Stretch(s.Mask, v.Region, v.Size())
	}
	sum := s.Prompt
	for _, c := range s.corrections {
		if c.Part == "" {
			sum = merge(sum, c)
			c = sum
		} else {
			sum = command.Prompt{} // what was said before would undo it
		}
		p.Corrections = append(p.Corrections, runner.Correction{Points: pointsIn(v, c), Add: c.Part == command.Add, Cut: c.Part == command.Cut})
	}
	return p
}

// pointsIn takes a box and clicks to a view's pixels. Clicks outside the view, which can only be off the object, are
// left out.
func pointsIn(v search.View, p command.Prompt) (points []sam2.Point) {
	add := func(x, y float64, label sam2.Label) {
		points = append(points, sam2.Point{
			X:     (x - float64(v.Region.Min.X)) * float64(v.Size().X) / float64(v.Region.Dx()),
			Y:     (y - float64(v.Region.Min.Y)) * float64(v.Size().Y) / float64(v.Region.Dy()),
			Label: label,
		})
	}
	if p.Box != nil {
		add(p.Box[0], p.Box[1], sam2.TopLeft)
		add(p.Box[2], p.Box[3], sam2.BottomRight)
	}
	for _, click := range p.Points {
		switch {
		case !image.Pt(int(click.X), int(click.Y)).In(v.Region):
		case click.Off:
			add(click.X, click.Y, sam2.Off)
		default:
			add(click.X, click.Y, sam2.On)
		}
	}
	return points
}
