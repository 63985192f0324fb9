// Package occlusion measures how well an object is held while it is hidden and a similar thing is in view.
//
// Its clips are made from DAVIS: figures are cut out along their labels, and moved over other footage and behind a wall.
// So the labels still say where the object is. Nothing is random.
package occlusion

import (
	"cmp"
	"image"
	"image/draw"

	"masktrack/engine/mask"
)

// A Scene says what a clip is made of.
type Scene struct {
	Name              string
	Object, LookAlike Figure
	Ground, Wall      string // sequences: the one that plays behind, and the one whose first frame the wall is cut from
	Changed           int    // the frame of its own sequence that the object comes back as
	Copy              bool   // the look-alike has the object's own poses, and not later ones in a mirror
	Way               Way    // of the look-alike
}

// A Figure is one labelled object of a sequence. The zero value is none.
type Figure struct{ Sequence, Label string }

var (
	dog    = Figure{"libby", "1"}
	horse  = Figure{"horsejump-high", "1"}
	jockey = Figure{"horsejump-high", "2"}
	surfer = Figure{"kite-surf", "3"}
	biker  = Figure{"scooter-black", "1"}
	swan   = Figure{"blackswan", "1"}
)

// A Way gives the look-alike's top left corner on a frame.
type Way func(frame int) image.Point

// These walk at half the object's pace. None covers the object.
var (
	// paces goes to and fro just below the wall.
	paces Way = func(n int) image.Point { return image.Pt(wall.Max.X-pace/2*toAndFro(n, 36), wall.Max.Y-pace) }
	// passes comes the other way in front of the wall, crosses the place where the object went in, and stops.
	passes Way = func(n int) image.Point { return image.Pt(wall.Min.X+pace+pace/2*(goingIn-min(n, 50)), lane) }
	// stands in front of the wall, so that the object goes in and comes out right beside it.
	stands Way = func(int) image.Point { return image.Pt(wall.Min.X+pace, lane) }
	// nears comes from the far corner, and stops above the wall.
	nears Way = func(n int) image.Point {
		return image.Pt(max(760-pace/2*n, wall.Min.X), min(10+2*n, wall.Min.Y-pace))
	}
)

// Scenes are two in which the look-alike is another thing of the kind, five in which it is the object's twin, and two with
// none, in which it comes back much changed, to show what caution costs.
var Scenes = []Scene{
	{"dog and horse", dog, horse, "kite-surf", "blackswan", 16, false, paces},
	{"surfer and jockey", surfer, jockey, "scooter-black", "libby", 16, false, paces},
	{"two swans", swan, swan, "kite-surf", "libby", 16, false, paces},
	{"two surfers", surfer, surfer, "horsejump-high", "blackswan", 16, false, paces},
	{"two dogs", dog, dog, "blackswan", "kite-surf", 16, true, passes},
	{"two swans in line", swan, swan, "horsejump-high", "scooter-black", 16, true, stands},
	{"two bikers", biker, biker, "blackswan", "libby", 16, true, nears},
	{"horse alone", horse, Figure{}, "blackswan", "scooter-black", 35, false, nil},
	{"biker alone", biker, Figure{}, "libby", "kite-surf", 35, false, nil},
}

// The object walks to the right, goes behind the wall, and comes out on its other side.
const (
	side    = 72 // a figure's longer side, in pixels
	pace    = 12 // pixels a frame
	goingIn = 12 // frames before the object is hidden
	out     = 22 // frames after
)

// A figure plays so many frames of its sequence forwards and backwards: the object the first, and the look-alike the next.
const poses = 8

var wall = image.Rect(380, 200, 380+side+2*pace, 340)

// lane is the top of the object's square.
var lane = wall.Max.Y - pace - side

// A Clip is a Scene in which the object is hidden for a number of frames.
type Clip struct {
	hidden                   int
	way                      Way
	ground                   []*image.RGBA
	wall                     *image.RGBA
	before, after, lookAlike []*image.RGBA
}

// NewClip reads a scene's footage from a folder in the DAVIS layout.
func NewClip(davis string, s Scene, hidden int) (*Clip, error) {
	ground, groundErr := readFrames(davis, s.Ground, 0, poses)
	walls, wallErr := readFrames(davis, s.Wall, 0, 1)
	before, beforeErr := cutOut(davis, s.Object, 0, false)
	after, afterErr := cutOut(davis, s.Object, s.Changed, false)
	lookAlike, lookAlikeErr := cutOut(davis, s.LookAlike, poses, true)
	if s.Copy {
		lookAlike = before
	}
	if err := cmp.Or(groundErr, wallErr, beforeErr, afterErr, lookAlikeErr); err != nil {
		return nil, err
	}
	return &Clip{hidden, s.Way, ground, walls[0], before, after, lookAlike}, nil
}

// Len is the number of frames.
func (c *Clip) Len() int { return goingIn + c.hidden + out }

// Frame draws a frame, and gives the part of the object that shows: nil while it is hidden.
func (c *Clip) Frame(n int) (*image.RGBA, *mask.Mask) {
	ground := c.ground[toAndFro(n, poses)]
	frame := image.NewRGBA(ground.Rect)
	copy(frame.Pix, ground.Pix)

	steps := min(n-goingIn, 0) + max(n-(goingIn+c.hidden-1), 0)
	object, left := c.before[toAndFro(n, poses)], wall.Min.X+pace*steps
	if n >= goingIn {
		object, left = c.after[toAndFro(n, poses)], left+wall.Dx()-side
	}
	box := object.Rect.Add(image.Pt(left, lane))
	draw.Draw(frame, box, object, image.Point{}, draw.Over)
	draw.Draw(frame, wall, c.wall, image.Point{}, draw.Src)
	if c.lookAlike != nil {
		other := c.lookAlike[toAndFro(n, poses)]
		draw.Draw(frame, other.Rect.Add(c.way(n)), other, image.Point{}, draw.Over)
	}

	pix := make([]byte, side*side)
	for i := range pix {
		if !box.Min.Add(image.Pt(i%side, i/side)).In(wall) {
			pix[i] = object.Pix[4*i+3] / 128
		}
	}
	return frame, mask.New(box, pix)
}

// toAndFro counts up to size-1, down to 0, and so on.
func toAndFro(n, size int) int {
	n %= 2 * (size - 1)
	return min(n, 2*(size-1)-n)
}
