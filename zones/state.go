package zones

import (
	"image"
	"maps"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// A State is what a Counter needs to carry on in another process, by the names of its zones and lines.
type State struct {
	Zones map[string]ZoneState `json:"zones,omitempty"`
	Lines map[string]LineState `json:"lines,omitempty"`
}

// A ZoneState is a zone's part of a State.
type ZoneState struct {
	Entered   int64      `json:"entered"`
	Left      int64      `json:"left"`
	Occupants []Occupant `json:"occupants,omitempty"`
}

// An Occupant is an object that is in a zone.
type Occupant struct {
	ID       int           `json:"id"`
	Name     string        `json:"name"`
	Class    string        `json:"class,omitzero"`
	Box      [4]int        `json:"box"`
	Spent    time.Duration `json:"spent"`
	Loitered bool          `json:"loitered,omitzero"` // that has been reported
}

// A LineState is a line's part of a State.
type LineState struct {
	In  int64 `json:"in"`
	Out int64 `json:"out"`
}

// Save returns the totals and the occupants.
func (c *Counter) Save() State {
	s := State{Zones: map[string]ZoneState{}, Lines: map[string]LineState{}}
	for _, z := range c.zones {
		saved := ZoneState{Entered: z.entered, Left: z.left}
		for _, id := range slices.Sorted(maps.Keys(z.visits)) {
			b, v := c.bodies[id], z.visits[id]
			saved.Occupants = append(saved.Occupants, Occupant{id, b.object.Name, b.object.Class, corners(b), v.until - v.from, v.loitered})
		}
		s.Zones[z.name] = saved
	}
	for _, l := range c.lines {
		s.Lines[l.name] = LineState{l.in, l.out}
	}
	return s
}

// Restore gives the zones and lines that s names its totals and its occupants, in place of their own.
//
// An occupant counts as hidden until it is listed under its id. It does not enter again, and leaves by the usual rules.
func (c *Counter) Restore(s State) {
	for _, z := range c.zones {
		saved, ok := s.Zones[z.name]
		if !ok {
			continue
		}
		z.entered, z.left = saved.Entered, saved.Left
		clear(z.visits)
		for _, o := range saved.Occupants {
			z.visits[o.ID] = &visit{from: c.moment.now - o.Spent, until: c.moment.now, loitered: o.Loitered}
			if c.bodies[o.ID] == nil {
				*c.body(o.ID) = body{
					object: mask.Object{ID: o.ID, Name: o.Name, Class: o.Class}, awaited: true,
					box: image.Rect(o.Box[0], o.Box[1], o.Box[2], o.Box[3]),
				}
			}
		}
	}
	for _, l := range c.lines {
		if saved, ok := s.Lines[l.name]; ok {
			l.in, l.out = saved.In, saved.Out
		}
	}
}

// Reset sets the totals of the zone or line of that name to 0. Its occupants stay.
func (c *Counter) Reset(name string) {
	for _, z := range c.zones {
		if z.name == name {
			z.entered, z.left = 0, 0
		}
	}
	for _, l := range c.lines {
		if l.name == name {
			l.in, l.out = 0, 0
		}
	}
}
