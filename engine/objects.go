package engine

import (
	"fmt"
	"image"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/internal/runner"
	"masktrack/engine/mask"
)

// An object is one thing that a camera tracks.
type object struct {
	id      int
	name    string
	visible bool  // as last reported
	seed    *seed // until the frame after the one that it is seeded on
	seeded  bool  // the model has run its seed
	found   runner.Object
}

func (o *object) event(t command.EventType) command.Event {
	return command.Event{Type: t, ID: o.id, Name: o.name}
}

// carryOut applies a command and answers it. The Engine's lock must be held.
func (c *Camera) carryOut(o order, r *Result) {
	var seeded *object
	var dropped []*object
	err := o.refusal
	switch {
	case err != nil:
	case o.Op == command.Seed:
		seeded, err = c.seed(o.Name, o.seed)
	default:
		dropped, err = c.drop(o.Name)
	}
	reply := o.Reply(err)
	if seeded != nil {
		reply.ID, reply.Name = seeded.id, seeded.name
	}
	c.emit(r, reply)
	for _, o := range dropped {
		c.emit(r, o.event(command.Dropped))
	}
}

// seed starts an object, or starts a known one afresh.
func (c *Camera) seed(name string, s *seed) (*object, error) {
	o := c.find(name)
	if o == nil {
		slot, ok := c.engine.slots.Take()
		if !ok {
			return nil, fmt.Errorf("all %d objects that max-objects allows are in use: drop one, or raise it", c.engine.slots.Size)
		}
		c.lastID++
		for n := c.lastID; name == "" || c.find(name) != nil; n++ {
			name = fmt.Sprint("object-", n)
		}
		o = &object{id: c.lastID, name: name, found: runner.Object{Slot: slot}}
		c.objects = append(c.objects, o)
	}
	o.seed, o.seeded = s, false
	return o, nil
}

// drop removes the object of that name, or all with no name.
func (c *Camera) drop(name string) (dropped []*object, err error) {
	if name != "" && c.find(name) == nil {
		return nil, fmt.Errorf("camera %q has no object named %q", c.name, name)
	}
	c.objects = slices.DeleteFunc(c.objects, func(o *object) bool {
		if name != "" && o.name != name {
			return false
		}
		c.engine.slots.Return(o.found.Slot)
		dropped = append(dropped, o)
		return true
	})
	return dropped, nil
}

func (c *Camera) find(name string) *object {
	if i := slices.IndexFunc(c.objects, func(o *object) bool { return o.name == name }); i >= 0 {
		return c.objects[i]
	}
	return nil
}

// report adds an object to the result. Its mask is brought to the frame's size here, on the camera's goroutine, while
// the model goes on with other cameras.
func (c *Camera) report(r *Result, o *object) {
	out := mask.Object{ID: o.id, Name: o.name, Score: o.found.Score, Quality: o.found.Quality}
	size := image.Pt(r.Frame.Width, r.Frame.Height)
	if o.seed != nil && o.seed.drawn != nil {
		out.Mask = o.seed.drawn
	} else {
		out.Mask = o.found.Mask(size)
	}
	r.Frame.Objects = append(r.Frame.Objects, out)

	switch visible := out.Mask != nil; {
	case visible && !o.visible:
		c.emit(r, o.event(command.Appeared))
	case !visible && o.visible:
		c.emit(r, o.event(command.Hidden))
	}
	o.visible = out.Mask != nil
}
