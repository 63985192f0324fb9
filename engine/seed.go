package engine

import (
	"image"

	"masktrack/engine/command"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/mask"
)

// An order is a command that has been checked against its frame.
type order struct {
	command.Command
	seed    *seed // of a Seed that is not refused
	refusal error
}

// A seed is what starts an object.
type seed struct {
	forModel runner.Prompt
	drawn    *mask.Mask // the user's own mask, which is that frame's result
}

// prepare does the part of a frame's commands that takes time and needs no lock.
func prepare(f Frame, size int) []order {
	orders := make([]order, len(f.Commands))
	for i, cmd := range f.Commands {
		orders[i] = order{Command: cmd, refusal: cmd.Validate()}
		if orders[i].refusal == nil && cmd.Op == command.Seed {
			orders[i].seed, orders[i].refusal = newSeed(cmd, image.Pt(f.Width, f.Height), size)
		}
	}
	return orders
}

// newSeed takes a command's prompt from the frame's pixels to the model's.
func newSeed(cmd command.Command, frame image.Point, size int) (*seed, error) {
	p, err := cmd.Prompt(frame.X, frame.Y)
	if err != nil {
		return nil, err
	}
	if p.Mask != nil {
		return &seed{runner.Prompt{Drawn: raster.Stretch(p.Mask, frame, image.Pt(size, size))}, p.Mask}, nil
	}
	var points []sam2.Point
	add := func(x, y float64, label sam2.Label) {
		points = append(points, sam2.Point{X: x * float64(size) / float64(frame.X), Y: y * float64(size) / float64(frame.Y), Label: label})
	}
	if p.Box != nil {
		add(p.Box[0], p.Box[1], sam2.TopLeft)
		add(p.Box[2], p.Box[3], sam2.BottomRight)
	}
	for _, click := range p.Points {
		if click.Off {
			add(click.X, click.Y, sam2.Off)
		} else {
			add(click.X, click.Y, sam2.On)
		}
	}
	return &seed{forModel: runner.Prompt{Points: points}}, nil
}
