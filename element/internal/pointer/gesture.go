package pointer

import (
	"image"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// An Action is what a Gesture asks for.
type Action int

// The actions.
const (
	Seed    Action = iota // track a new object
	Include               // this is part of an object
	Exclude               // this is not
	Drop                  // stop tracking the object here
)

// A Gesture is a finished click or drag.
type Gesture struct {
	Action Action
	At     image.Point     // where a click was
	Box    image.Rectangle // empty for a click
}

// stroke makes a gesture of a press and a release. A hand may slip by a hundredth of the picture in a click: a fixed
// number of its pixels would be next to nothing on a wall of small tiles.
func stroke(action Action, from, to, size image.Point) (Gesture, bool) {
	picture, box := image.Rectangle{Max: size}, image.Rectangle{Min: from, Max: to}.Canon()
	if slip := max(size.X/100, size.Y/100, 4); box.Dx() <= slip && box.Dy() <= slip {
		at := from.Add(to).Div(2)
		return Gesture{Action: action, At: at}, at.In(picture)
	}
	box = box.Intersect(picture)
	return Gesture{Action: action, Box: box}, action != Exclude && !box.Empty()
}

// Command returns what the gesture asks of the frame that it was made on. A Drop asks nothing where there is no object.
func (g Gesture) Command(shown mask.Frame) (command.Command, bool) {
	c := command.Command{Op: command.Refine, Frame: &shown.Number, Origin: command.Origin{Source: "window"}}
	switch g.Action {
	case Drop:
		c.Op, c.Name = command.Drop, objectAt(shown, g.At)
		return c, c.Name != ""
	case Seed:
		c.Op = command.Seed
	}
	if box := g.Box; box.Empty() {
		c.Points = []command.Point{{X: float64(g.At.X), Y: float64(g.At.Y), Off: g.Action == Exclude}}
	} else {
		c.Box = &[4]float64{float64(box.Min.X), float64(box.Min.Y), float64(box.Max.X), float64(box.Max.Y)}
	}
	return c, true
}

// objectAt names the smallest object that covers a pixel, since a larger one can be picked elsewhere.
func objectAt(frame mask.Frame, at image.Point) (name string) {
	var smallest *mask.Mask
	for _, o := range frame.Objects {
		m := o.Mask
		if m == nil || !at.In(m.Box) || m.Pix[(at.Y-m.Box.Min.Y)*m.Box.Dx()+at.X-m.Box.Min.X] == 0 {
			continue
		}
		if smallest == nil || m.Area <= smallest.Area {
			smallest, name = m, o.Name
		}
	}
	return name
}
