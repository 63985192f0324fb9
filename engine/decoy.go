package engine

import (
	"context"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// A decoy is an object of the engine's own, which is never reported. It keeps to a look-alike while the real one is hidden.
type decoy struct {
	of     *object
	then   *mask.Mask // on that object's moment
	caught bool       // it has been looked for since the frame of its seed
}

const maxDecoys = 3 // of one object

// decoySlots is how many the banks have for decoys, after those of the objects.
func (c Config) decoySlots() int {
	if c.Search != near {
		return 0
	}
	return max(maxDecoys, c.MaxObjects/4)
}

// setDecoy seeds one on an object's moment, and finds it on this frame. It returns nil if there is no room for one.
func (c *Camera) setDecoy(ctx context.Context, f Frame, o *object, then *mask.Mask) (*object, error) {
	d := &object{decoy: &decoy{of: o, then: then}, seed: &seed{Prompt: command.Prompt{Mask: then}}}
	if !c.enlist(d) {
		return nil, nil
	}
	d.trail = search.Start(then.Box, o.seen.size, false)
	d.moveOn(o.seen.frame, true)
	if err := c.seek(ctx, o.seen, o.seen.size, d); err != nil {
		return nil, err
	}
	// Its thing may have moved far since, or gone. So it must convince as a lost object must, close by or else further out.
	d.wariness = o.wariness
	d.moveOn(f.Number, true)
	closeBy, lost := c.engine.policy.First(&d.trail, f.size()), d.trail
	lost.Record(nil, 0, f.size())
	for _, attempt := range []search.Attempt{closeBy, c.engine.policy.First(&lost, f.size())} {
		d.trail, d.attempt, d.decoy.caught = lost, attempt, false
		if err := c.rounds(ctx, f.Picture, d); err != nil || d.mask != nil {
			return d, err
		}
	}
	return d, nil
}

// claims reports whether a decoy is on its object's newcomer. One that is hidden, and was lost nearer to that, looks there.
func (c *Camera) claims(ctx context.Context, f Frame, d *object) (bool, error) {
	o := d.decoy.of
	if d.mask == nil && d.seed == nil && d.trail.Nearer(&o.trail, o.newcomer, f.size()) {
		d.moveOn(f.Number, true)
		d.attempt = search.Attempt{View: o.found.View}
		if err := c.rounds(ctx, f.Picture, d); err != nil {
			return false, err
		}
	}
	return same(o.newcomer, d.mask) || o.completes(d.mask), nil
}

// enlist gives a decoy a slot, if need be that of one of its object's that is hidden.
func (c *Camera) enlist(d *object) bool {
	e, o := c.engine, d.decoy.of
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.closed {
		return false
	}
	if len(o.decoys) < maxDecoys {
		if n, ok := e.decoySlots.Take(); ok {
			d.found, o.decoys = runner.Object{Slot: e.slots.Size + n}, append(o.decoys, d)
			return true
		}
	}
	i := slices.IndexFunc(o.decoys, func(old *object) bool { return old.trail.GivenUp() })
	if i >= 0 {
		d.found, o.decoys[i] = runner.Object{Slot: o.decoys[i].found.Slot}, d
	}
	return i >= 0
}

// withDecoys adds those that are looked for on every frame. One that is long gone waits for a newcomer near its place.
func withDecoys(objects []*object) []*object {
	all := slices.Clone(objects)
	for _, o := range objects {
		for _, d := range o.decoys {
			if d.seed == nil && !d.trail.GivenUp() { // an error may have kept its seed from the model
				all = append(all, d)
			}
		}
	}
	return all
}

// restrain keeps a decoy off its object, and reports whether its mask is no longer what the model found. The model joins
// things that look alike and lie close, so a mask that swells keeps only one piece.
func (o *object) restrain() (trimmed bool) {
	size, found, caught := o.found.View.Frame, o.mask, o.decoy.caught
	if o.decoy.caught = o.seed == nil; o.seed != nil || found == nil {
		return false
	}
	if o.trail.Swells(found, size) {
		o.mask = raster.Piece(found, o.trail.Centre(size))
	}
	if caught && o.trail.Breaks(o.mask, size) && !o.trail.Nearer(&o.decoy.of.trail, o.mask, size) {
		o.mask = nil
	}
	return o.mask == nil || o.mask.Area < found.Area
}

// standDown forgets the look-alikes of the objects that have been in view for a while.
func (c *Camera) standDown(objects []*object) {
	for _, o := range objects {
		if o.calm++; o.mask == nil {
			o.calm = 0
		}
		if o.calm >= calmEnough && len(o.mistaken)+len(o.decoys) > 0 {
			o.mistaken = nil
			c.dismiss(o, func(*object) bool { return true })
		}
	}
}

// dismiss frees those of an object's decoys that match.
func (c *Camera) dismiss(o *object, match func(*object) bool) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if c.closed { // which has freed them all
		return
	}
	o.decoys = slices.DeleteFunc(o.decoys, func(d *object) bool {
		if !match(d) {
			return false
		}
		c.engine.freeDecoy(d)
		return true
	})
}

// freeDecoy returns its slot. The lock must be held.
func (e *Engine) freeDecoy(d *object) { e.decoySlots.Return(d.found.Slot - e.slots.Size) }
