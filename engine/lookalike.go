package engine

import (
	"bytes"
	"context"
	"image"
	"slices"

	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// The model cannot tell an object from its twin. But whatever was in view somewhere else while the object was in view is
// not the object. So a mask that does not carry on from the last one is a newcomer, and is questioned before it counts.

// A rivalry is what an object knows of the things that the model takes for it.
type rivalry struct {
	seen      *moment
	extent    image.Point  // its size on that moment or the one before, whichever is more
	newcomer  *mask.Mask   // found on this frame, and not yet questioned
	mistaken  []int        // the ids of the camera's other objects that have been taken for it
	decoys    []*object    // on the look-alikes that nobody tracks. Changes need the Engine's lock
	erased    []*mask.Mask // from the views of its next attempts
	strangers []*mask.Mask // that a restored object has turned down on this frame
	colours   colours      // of a restored object
	calm      int          // frames in view since the last newcomer
}

// calmEnough is after how many frames in view an object forgets its look-alikes.
const calmEnough = 8

// same reports whether a mask is on the thing that another is on. A small part of a large thing is a thing of its own.
func same(m, other *mask.Mask) bool {
	if m == nil || other == nil {
		return false
	}
	iou := mask.IoU(m, other)
	shared := iou * float64(m.Area+other.Area) / (1 + iou)
	return shared >= float64(min(m.Area, other.Area))/2 && shared >= float64(other.Area)/4
}

// wary reports whether an object is hidden among look-alikes. These are found first, and erased from its views.
func (o *object) wary() bool {
	return o.seed == nil && o.trail.Hidden() && len(o.mistaken)+len(o.decoys) > 0
}

// place is an object's mask. While that is in question only for having spread, the one before stands in for it.
func (o *object) place() *mask.Mask {
	if same(o.newcomer, o.before) {
		return o.before
	}
	return o.mask
}

// lookAlikes are the masks of an object's known ones on a frame.
func (c *Camera) lookAlikes(f Frame, o *object) (masks []*mask.Mask) {
	for _, other := range slices.Concat(c.inView(f), o.decoys) {
		if m := other.place(); m != nil && (other.decoy != nil || slices.Contains(o.mistaken, other.id)) {
			masks = append(masks, m)
		}
	}
	return append(masks, o.strangers...)
}

// question settles an object's newcomer, if it has one. Where that is something else, the object is sought without it.
func (c *Camera) question(ctx context.Context, f Frame, o *object) error {
	for tries := 0; o.newcomer != nil; tries++ {
		o.calm = 0
		impostor, err := c.expose(ctx, f, o)
		if err != nil {
			return err
		}
		known := c.lookAlikes(f, o)
		switch {
		case !impostor:
			o.mask, o.newcomer = o.newcomer, nil
			o.record(c.engine.policy)
		case len(known) <= len(o.erased) || tries == maxDecoys:
			o.turnDown(c.engine.policy)
		default:
			o.erased, o.newcomer = known, nil
			if err := c.seek(ctx, f.Picture, f.size(), o); err != nil {
				return err
			}
		}
	}
	return nil
}

// turnDown records the frame as one on which the object is hidden, whatever its newcomer is.
func (o *object) turnDown(policy *search.Policy) {
	o.newcomer, o.found.Presence = nil, -o.found.Presence // so that its score says hidden too
	o.record(policy)
}

// expose reports whether an object's newcomer is, or may well be, something that was elsewhere while it was in view.
func (c *Camera) expose(ctx context.Context, f Frame, o *object) (impostor bool, err error) {
	for _, other := range c.inView(f) {
		if same(o.newcomer, other.place()) && o.apartFrom(other) {
			o.mistake(other)
			return true, nil
		}
	}
	if o.adrift() {
		return c.unlike(f, o)
	}
	// What is followed has the others of its kind tracked already. And a decoy's mask is not reported, so one that strayed
	// on to the object would leave it unblurred.
	if o.tie.Followed || !o.seen.hasPicture() {
		return false, nil
	}
	if slices.ContainsFunc(c.lookAlikes(f, o), o.completes) {
		return true, nil
	}
	for _, d := range o.decoys {
		if impostor, err = c.claims(ctx, f, d); impostor || err != nil {
			return impostor, err
		}
	}
	return c.recall(ctx, f, o)
}

// recall is expose for the look-alikes that only the object's moment knows of. Each gets a decoy, to see where it is now.
func (c *Camera) recall(ctx context.Context, f Frame, o *object) (impostor bool, err error) {
	var idle []*object // those that are elsewhere are not worth tracking
	defer func() { c.dismiss(o, func(d *object) bool { return slices.Contains(idle, d) }) }()
	for range maxDecoys {
		then, err := c.twinThen(ctx, o)
		if then == nil || err != nil {
			return false, err
		}
		now := c.inView(f)
		if i := slices.IndexFunc(now, func(other *object) bool { return same(then, o.seen.masks[other.id]) }); i >= 0 {
			o.mistake(now[i])
			continue
		}
		d, err := c.setDecoy(ctx, f, o, then)
		if err != nil {
			return false, err
		}
		if d == nil { // with no way to follow it, the newcomer is whichever of the two was nearer
			there := search.Lost(then.Box, f.size())
			return there.Nearer(&o.trail, o.newcomer, f.size()), nil
		}
		if impostor, err = c.claims(ctx, f, d); impostor || err != nil {
			return impostor, err
		}
		idle = append(idle, d)
	}
	return false, nil
}

// completes reports whether a newcomer may be what a look-alike's mask has missed: the two together are about the object's size.
func (o *object) completes(other *mask.Mask) bool {
	if other == nil || !o.trail.Breaks(o.newcomer, o.seen.size) {
		return false
	}
	both, most := o.newcomer.Box.Union(other.Box).Size(), o.extent.Add(o.extent.Div(4))
	return both.X <= most.X && both.Y <= most.Y
}

// apartFrom reports whether two objects were two things when this one was last in view.
func (o *object) apartFrom(other *object) bool {
	own, theirs := o.seen.masks[o.id], o.seen.masks[other.id]
	return theirs != nil && !same(own, theirs)
}

func (o *object) mistake(other *object) {
	if !slices.Contains(o.mistaken, other.id) {
		o.mistaken = append(o.mistaken, other.id)
	}
}

// twinThen looks round the newcomer's place on the object's moment, from which the object and its known look-alikes are
// erased. It returns what the model takes for the object there, if anything.
func (c *Camera) twinThen(ctx context.Context, o *object) (*mask.Mask, error) {
	const widths = 2              // of view, since the twin has moved since
	own := o.seen.masks[o.id].Box // all of it, so that no part which the mask missed is left
	probe := &object{found: o.found.Glancing(), trail: search.Lost(o.newcomer.Box, o.seen.size)}
	probe.erased = []*mask.Mask{mask.New(own, bytes.Repeat([]byte{1}, own.Dx()*own.Dy()))}
	for _, id := range o.mistaken {
		probe.erased = append(probe.erased, o.seen.masks[id])
	}
	for _, d := range o.decoys {
		probe.erased = append(probe.erased, d.decoy.then)
	}
	probe.erased = slices.DeleteFunc(probe.erased, func(m *mask.Mask) bool { return m == nil })
	for range widths {
		probe.moveOn(o.seen.frame, true)
		if err := c.seek(ctx, o.seen, o.seen.size, probe); err != nil {
			return nil, err
		}
		then, presence := probe.mask, probe.found.Presence
		erased := slices.ContainsFunc(probe.erased, func(m *mask.Mask) bool { return same(then, m) })
		alike := same(then, o.newcomer) || o.wariness.Rivals(presence, o.found.Presence)
		if then != nil && alike && !erased && !o.mayOwn(then) {
			return then, nil
		}
		probe.trail.Record(nil, 0, o.seen.size)
	}
	return nil, nil
}

// mayOwn reports whether a mask on the object's moment may be of a part that its own mask missed: it lies right beside
// that, and is either small, or what the object's mask has only grown by since.
func (o *object) mayOwn(part *mask.Mask) bool {
	const nearShare = 4 // of the object's longer side
	own := o.seen.masks[o.id]
	beside := part.Box.Overlaps(own.Box.Inset(-max(own.Box.Dx(), own.Box.Dy()) / nearShare))
	return beside && (part.Area < own.Area/2 || !o.trail.Breaks(o.newcomer, o.seen.size))
}
