// Package unsure works out where someone may be who has no mask, so that they can be hidden all the same.
//
// It keeps a picture of the scene as it was when a look last found each part of it empty. Whatever differs from that and
// is under no mask may be a newcomer, however slow the finder is, and whether or not it answers again.
package unsure

import (
	"image"
	"slices"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/motion"
	"masktrack/engine/mask"
	"masktrack/internal/box"
)

// A Glance is a frame at some 320 cells a side. It never changes.
type Glance struct {
	size  image.Point // the frame's
	scene motion.Scene
}

// Take makes the Glance of a frame of that size.
func Take(p find.Picture, size image.Point) (*Glance, error) {
	g := &Glance{size: size}
	return g, g.scene.Start(p, image.Rectangle{Max: size})
}

// Bytes is how much memory it takes. That of nil is 0.
func (g *Glance) Bytes() int {
	if g == nil {
		return 0
	}
	return 6 * g.scene.Size().X * g.scene.Size().Y
}

// A Watch is what one camera's looks have shown. It is a value that never changes, so a frame can keep the one of its
// time. The zero Watch has had no look.
type Watch struct {
	look   *Glance
	seen   []sighting
	before background // that look
	empty  background
}

// A sighting is a box of the latest look.
type sighting struct {
	mask.Unsure
	sure bool
}

// A background is the scene with nobody in it, as far as that is known.
type background struct {
	scene   *motion.Scene
	unknown []bool
}

// after takes in a frame on which only some cells may have someone.
func (b background) after(g *Glance, occupied []bool) background {
	if b.scene == nil {
		return background{&g.scene, occupied}
	}
	unknown := make([]bool, len(occupied))
	for cell, so := range occupied {
		unknown[cell] = so && b.unknown[cell]
	}
	return background{g.scene.Patched(b.scene, occupied), unknown}
}

// doubting forgets the ground under each box that looks just as it did when it passed for empty. Whoever is there was missed then.
func (b background) doubting(g *Glance, seen []sighting) background {
	const leastChanged = 0.15
	if b.scene == nil || len(seen) == 0 {
		return b
	}
	changed, unknown := cellsOf(g), cellsOf(g)
	changed.set = b.scene.Changes(&g.scene)
	copy(unknown.set, b.unknown)
	for _, s := range seen {
		if changed.share(s.Box) < leastChanged {
			unknown.addBox(s.Box)
		}
	}
	return background{b.scene, unknown.set}
}

// Covers reports whether there has been a look at a frame of that size.
func (w Watch) Covers(size image.Point) bool { return w.look != nil && w.look.size == size }

// Looked takes in what a finder has seen on a frame. All its boxes are hidden, until Tracked gives some to objects.
func (w Watch) Looked(g *Glance, a find.Answer) Watch {
	next := Watch{look: g}
	if w.Covers(g.size) {
		next.before = w.empty
	}
	for i, d := range slices.Concat(a.Detections, a.Unsure) {
		if b := box.Round(d.Box).Intersect(image.Rectangle{Max: g.size}); !b.Empty() {
			next.seen = append(next.seen, sighting{mask.Unsure{Cause: mask.Seen, Box: b, Class: d.Class}, i < len(a.Detections)})
		}
	}
	next.before = next.before.doubting(g, next.seen)
	return next.Tracked(g, nil)
}

// Tracked takes in the objects on the frame of the latest look. For another frame it does nothing.
func (w Watch) Tracked(g *Glance, objects []mask.Object) Watch {
	if g != w.look {
		return w
	}
	occupied, taken := cellsOf(g), map[int]bool{}
	occupied.addMasks(objects)
	w.seen = slices.Clone(w.seen)
	for i := range w.seen {
		s := &w.seen[i]
		s.ID = 0
		for _, o := range objects { // two sure boxes are two things, though one mask may lie under both
			if s.ID == 0 && o.Mask != nil && (!s.sure || !taken[o.ID]) && answers(o.Mask, s.Box, g.size) {
				s.ID, taken[o.ID] = o.ID, true
			}
		}
		occupied.addBox(s.Box) // a head may be inside a mask's box and outside the mask
	}
	w.empty = w.before.after(g, occupied.set)
	return w
}

// answers reports whether a mask is the whole of the thing in a box. It is not if it has only a coat, or stops at the neck.
func answers(m *mask.Mask, b image.Rectangle, frame image.Point) bool {
	const agrees = 0.5
	return b.In(m.Box.Inset(-margin(frame))) && box.IoU(box.Of(b), box.Of(m.Box)) >= agrees
}

// margin is how far round a mask is hidden with it by default.
func margin(frame image.Point) int { return (max(frame.X, frame.Y) + 99) / 100 }

// Places lists where someone may be on a frame that the Watch covers, besides under the objects' masks. If those
// were made on an older frame, they vouch only for what has not changed since.
func (w Watch) Places(g *Glance, objects []mask.Object, older *Glance) (places []mask.Unsure) {
	for _, s := range w.seen {
		if !slices.ContainsFunc(objects, func(o mask.Object) bool { return o.ID == s.ID && o.Mask != nil }) {
			places = append(places, s.Unsure)
		}
	}
	hidden := cellsOf(g)
	if older == nil || older == g {
		hidden.addMasks(objects)
	} else if older.size == g.size && len(objects) > 0 {
		hidden.addMasks(objects)
		for cell, changed := range older.scene.Changes(&g.scene) {
			hidden.set[cell] = hidden.set[cell] && !changed
		}
	}
	for _, b := range w.changes(g, hidden).patches() {
		places = append(places, mask.Unsure{Cause: mask.Changed, Box: b})
	}
	return places
}

// Changed is about the share of a frame that Places will give for having changed, given the objects on the frame before.
func (w Watch) Changed(g *Glance, before []mask.Object) (share float64) {
	hidden := cellsOf(g)
	for _, o := range before {
		if o.Mask != nil {
			hidden.addBox(o.Mask.Box.Inset(-2 * margin(g.size)))
		}
	}
	for _, b := range w.changes(g, hidden).patches() {
		share += box.Area(box.Of(b)) / float64(g.size.X*g.size.Y)
	}
	return share
}

// changes is the cells that are not known to be empty, and are neither hidden already nor under a box of the look.
func (w Watch) changes(g *Glance, hidden cells) cells {
	c := cellsOf(g)
	for _, s := range w.seen {
		if s.ID == 0 {
			hidden.addBox(s.Box)
		}
	}
	for cell, changed := range w.empty.scene.Changes(&g.scene) {
		c.set[cell] = (changed || w.empty.unknown[cell]) && !hidden.set[cell]
	}
	return c
}
