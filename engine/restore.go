package engine

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// A restored object was tracked by another Camera, and time has passed. What now stands in its place need not be the
// object, so it starts hidden. With a likeness it is sought as any hidden object is, but must be convincing, and of its own
// colours. Without one,
// all that is known of it is its outline, and it is taken up only if the same outline is still there.

const (
	sameOutline  = 0.7 // as an IoU
	outlineLooks = 8   // a second apart, since something may be passing. More would in time match something else
)

// An absence is what is known of a restored object while its bank is empty.
type absence struct {
	likeness []byte     // until it has been tried
	outline  *mask.Mask // nil if it never had a mask
	size     image.Point
	looks    int
	next     time.Duration
}

// restore takes back an object that has just been given its seed. The Engine's lock must be held.
func (c *Camera) restore(o *object, data []byte, f Frame) {
	s := o.seed
	o.away = &absence{likeness: data, outline: s.Mask, size: f.size()}
	o.seed, o.origin, o.mask = nil, &seed{frame: -1}, nil
	o.latest, o.lesson.prompt, o.found.Presence = o.origin, o.origin, -unseen
	o.trail, o.path = search.Roaming(s.bounds(), f.size()), search.Path{}
	o.path.Add(f.Number, nil, &o.trail)
	// Those that come back together were apart, so none is taken for another.
	o.seen = &moment{frame: -momentSpan, size: f.size(), masks: map[int]*mask.Mask{}}
	if i := slices.IndexFunc(c.objects, func(other *object) bool { return other != o && other.away != nil && other.seen.holds(f.size()) }); i >= 0 {
		o.seen = c.objects[i].seen
	}
	b := s.bounds()
	if o.seen.masks[o.id] = s.Mask; s.Mask == nil {
		o.seen.masks[o.id] = mask.New(b, bytes.Repeat([]byte{1}, b.Dx()*b.Dy()))
	}
}

// unseen is a logit of being in view that leaves no doubt.
const unseen = 10

// adrift reports whether an object has been restored, and not found since.
func (o *object) adrift() bool { return o.away != nil || o.wariness.Adrift() }

// unlike reports whether a restored object's newcomer has other colours, or is also that of another which the model is surer of.
func (c *Camera) unlike(f Frame, o *object) (bool, error) {
	found, err := coloursOf(f.Picture, o.newcomer)
	if err != nil {
		return false, err
	}
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	outbids := func(other *object) bool {
		return other.adrift() && other.found.Presence > o.found.Presence && same(o.newcomer, other.newcomer) && o.apartFrom(other)
	}
	if found.distance(o.colours) <= sameColours {
		return slices.ContainsFunc(c.objects, outbids), nil
	}
	if o.wariness.Resembles(o.found.Presence) { // it draws the model away from the object
		o.strangers = append(o.strangers, o.newcomer)
	}
	return true, nil
}

// welcome gives restored objects something to be tracked by, and returns the objects that have something.
func (c *Camera) welcome(ctx context.Context, f Frame, objects []*object) ([]*object, error) {
	for _, o := range objects {
		a := o.away
		if o.strangers = nil; a == nil {
			continue
		}
		if o.frame = f.Number; a.likeness != nil {
			known, err := c.recollect(ctx, o, a.likeness)
			if err != nil {
				return nil, err
			}
			if a.likeness = nil; known {
				o.away = nil
				continue
			}
		}
		if err := c.lookForOutline(ctx, f, o); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return o.away != nil }), nil
}

// lookForOutline seeds an object with its outline, if that is what the model sees in its box.
func (c *Camera) lookForOutline(ctx context.Context, f Frame, o *object) error {
	a := o.away
	if a.outline == nil || a.size != f.size() || a.looks == outlineLooks || f.Elapsed < a.next {
		return nil
	}
	a.looks, a.next = a.looks+1, f.Elapsed+time.Second
	b := a.outline.Box
	box := [4]float64{float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)}
	probe := &object{found: runner.Object{Slot: o.found.Slot}, seed: &seed{Prompt: command.Prompt{Box: &box}}, trail: search.Start(b, a.size, false)}
	probe.moveOn(f.Number, true)
	if err := c.seek(ctx, f.Picture, a.size, probe); err != nil {
		return err
	}
	if probe.mask != nil && mask.IoU(probe.mask, a.outline) >= sameOutline {
		o.away, o.seed, o.trail = nil, &seed{Prompt: command.Prompt{Mask: a.outline}}, search.Start(b, a.size, false)
	}
	return nil
}

// reseed is refine for a restored object that has nothing to correct.
func (c *Camera) reseed(o *object, p command.Prompt, f Frame) (*object, error) {
	s := &seed{Prompt: command.Prompt{Box: p.Box, Points: p.Points}}
	if p.Part == command.Cut || s.bounds().Empty() {
		return nil, fmt.Errorf("%q is hidden, so there is nothing to remove: click on it, or give a box", o.name)
	}
	return c.seed(identity{id: o.id}, s, f.size())
}
