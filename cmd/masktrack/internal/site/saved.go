package site

import (
	"image"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/box"
)

// Saved is what carries a camera's tracking on in a new element.
type Saved struct {
	LastID  int      `json:"last_id"` // the highest id that the camera has used
	Objects []Object `json:"objects"` // in order of id
}

// An Object is a tracked object at its last good mask, or until it has one, at the prompt that started it.
type Object struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Class    string `json:"class,omitempty"`
	Followed bool   `json:"followed,omitempty"` // follow started it, and may let it go

	// It has a mask, or else a box, points or both, from 0 to 1. A box also stands in for a mask too large for NATS.
	Mask   *mask.RLE   `json:"mask,omitempty"`
	Box    *[4]float64 `json:"box,omitempty"`
	Points []Point     `json:"points,omitempty"`

	Likeness []byte `json:"-"` // the engine's latest, by which it knows the object again
}

// Place is the box that the object was in, on a frame of that size. It is empty if there have only been clicks.
func (o Object) Place(size image.Point) (place image.Rectangle) {
	if b, w, h := o.box(), float64(size.X), float64(size.Y); b != nil {
		place = box.Round([4]float64{b[0] * w, b[1] * h, b[2] * w, b[3] * h})
	}
	return place.Intersect(image.Rectangle{Max: size})
}

// box is that of its mask, if it has one.
func (o Object) box() *[4]float64 {
	if o.Mask == nil {
		return o.Box
	}
	m, _ := o.Mask.Mask()
	if m == nil {
		return nil
	}
	b, w, h := m.Box, float64(o.Mask.Width), float64(o.Mask.Height)
	return &[4]float64{float64(b.Min.X) / w, float64(b.Min.Y) / h, float64(b.Max.X) / w, float64(b.Max.Y) / h}
}

// A Point is a stored command.Point.
type Point struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Off bool    `json:"off,omitempty"`
}

// objectOf is the object that a seed has started on a frame of some size.
func objectOf(seed command.Command, size image.Point) Object {
	o := Object{ID: seed.ID, Name: seed.Name, Class: seed.Class, Followed: seed.Followed, Mask: seed.Mask}
	if seed.Normalized {
		size = image.Pt(1, 1)
	}
	part := func(at float64, of int) float64 { return min(max(at/float64(max(of, 1)), 0), 1) }
	if b := seed.Box; b != nil {
		o.Box = &[4]float64{part(b[0], size.X), part(b[1], size.Y), part(b[2], size.X), part(b[3], size.Y)}
	}
	for _, p := range seed.Points {
		o.Points = append(o.Points, Point{part(p.X, size.X), part(p.Y, size.Y), p.Off})
	}
	return o
}

// Commands returns the reserve and the seeds that restore a camera on its next frame. They must reach the element before
// any other command, and before follow starts an object. Masks are scaled to a frame of that size; with a zero size they
// stay as they were saved, and are refused if the camera's size has changed.
func (s Saved) Commands(camera string, size image.Point) (commands []command.Command) {
	origin := command.Origin{Source: "restore"}
	if s.LastID > 0 {
		commands = append(commands, command.Command{Op: command.Reserve, Camera: camera, ID: s.LastID, Origin: origin})
	}
	for _, o := range s.Objects {
		seed := command.Command{
			Op: command.Seed, Camera: camera, ID: o.ID, Name: o.Name, Class: o.Class, Followed: o.Followed,
			Mask: resized(o.Mask, size), Box: o.Box, Normalized: o.Mask == nil, Origin: origin,
			Restored: true, Likeness: o.Likeness,
		}
		for _, p := range o.Points {
			seed.Points = append(seed.Points, command.Point(p))
		}
		commands = append(commands, seed)
	}
	return commands
}

func resized(r *mask.RLE, size image.Point) *mask.RLE {
	if r == nil || size == (image.Point{}) || size == image.Pt(r.Width, r.Height) {
		return r
	}
	m, _ := r.Mask() // it was validated when it was read
	f := mask.Frame{Width: r.Width, Height: r.Height, Objects: []mask.Object{{Mask: m}}}.Resized(size)
	return new(f.Objects[0].Mask.RLE(size.X, size.Y))
}

// An objectsRecord is a camera's stored objects.
type objectsRecord struct {
	Epoch uint64 `json:"epoch"` // of its writer
	Life  string `json:"life"`  // of the camera that the objects belong to
	Saved
}

// fit encodes the record, with boxes for its longest masks if it would not fit in room.
func (r objectsRecord) fit(room int) []byte {
	data := encode(r)
	excess := len(data) - room
	if excess <= 0 {
		return data
	}
	r.Objects = slices.Clone(r.Objects)
	var masked []*Object
	for i, o := range r.Objects {
		if o.Mask != nil {
			masked = append(masked, &r.Objects[i])
		}
	}
	slices.SortStableFunc(masked, func(a, b *Object) int { return len(b.Mask.Counts) - len(a.Mask.Counts) })
	for _, o := range masked {
		if excess <= 0 {
			break
		}
		excess -= len(encode(o))
		o.Mask, o.Box = nil, o.box()
		excess += len(encode(o))
	}
	return encode(r)
}
