package command

import (
	"fmt"

	"masktrack/engine/mask"
)

// A Prompt is what a Seed or a Refine shows the model, in the pixels of one frame and wholly inside it.
type Prompt struct {
	Box    *[4]float64 // left < right, top < bottom
	Part   Part        // if the Box is not round all of the object
	Points []Point
	Mask   *mask.Mask // comes alone
}

// Prompt validates a Seed or a Refine and fits it to a frame of the given size. It mends a box whose corners are swapped
// or which lies partly outside. The Prompt shares no memory with the Command.
func (c Command) Prompt(width, height int) (Prompt, error) {
	if err := c.Validate(); err != nil {
		return Prompt{}, err
	}
	if c.Op != Seed && c.Op != Refine {
		return Prompt{}, fmt.Errorf("%s has no prompt", c.Op)
	}
	if c.Mask != nil {
		if c.Mask.Width != width || c.Mask.Height != height {
			return Prompt{}, fmt.Errorf("mask size [%d,%d] is not the frame's [%d,%d] (height, width)",
				c.Mask.Height, c.Mask.Width, height, width)
		}
		decoded, err := c.Mask.Mask()
		return Prompt{Mask: decoded}, err
	}
	box, err := c.fitBox(float64(width), float64(height))
	if err != nil {
		return Prompt{}, err
	}
	points, err := c.fitPoints(float64(width), float64(height))
	if err != nil {
		return Prompt{}, err
	}
	return Prompt{Box: box, Part: c.Part, Points: points}, nil
}

func (c Command) fitBox(width, height float64) (*[4]float64, error) {
	if c.Box == nil {
		return nil, nil
	}
	x0, y0, x1, y1 := c.Box[0], c.Box[1], c.Box[2], c.Box[3]
	if c.Normalized {
		x0, y0, x1, y1 = x0*width, y0*height, x1*width, y1*height
	}
	left, right := max(min(x0, x1), 0), min(max(x0, x1), width)
	top, bottom := max(min(y0, y1), 0), min(max(y0, y1), height)
	if left >= right || top >= bottom {
		return nil, fmt.Errorf("box %s is outside the %vx%v frame", list(c.Box[:]...), width, height)
	}
	if !c.Normalized && right-left < 1 && bottom-top < 1 {
		return nil, fmt.Errorf(`box %s covers less than a pixel; for fractions of the frame, use "units":"normalized"`,
			list(c.Box[:]...))
	}
	return &[4]float64{left, top, right, bottom}, nil
}

func (c Command) fitPoints(width, height float64) ([]Point, error) {
	var points []Point
	for i, p := range c.Points {
		if c.Normalized { // 1 is the far edge, which belongs to the last pixel
			p.X, p.Y = min(p.X*width, width-0.5), min(p.Y*height, height-0.5)
		}
		if p.X < 0 || p.X >= width || p.Y < 0 || p.Y >= height {
			return nil, fmt.Errorf("points[%d] %s is outside the %vx%v frame", i, list(p.X, p.Y), width, height)
		}
		points = append(points, p)
	}
	return points, nil
}
