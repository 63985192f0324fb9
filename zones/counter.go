// Package zones turns a camera's results into what happened: who entered a zone, stayed in it or left it, and who
// crossed a line. It holds the rules of the maskzones element, and needs neither GStreamer nor cgo.
package zones

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A Counter counts on one camera. It remembers only the objects that are being tracked.
// The zero value has no zones, and is ready to use. It is not safe for concurrent use.
type Counter struct {
	// Period is the time from one frame to the next, for frames that have no times. 0 means 40 ms.
	Period time.Duration

	zones   []*zone
	lines   []*line
	removed []*zone // whose occupants have yet to leave
	bodies  map[int]*body
	size    image.Point
	tracked int64 // the frame that the latest masks were found on
	moment  moment
}

// Step takes in the next frame's result, and returns the events that it causes. It keeps none of the masks.
// A stale frame says nothing of where anyone is, and so nobody enters or leaves on it.
func (c *Counter) Step(f mask.Frame) []command.Event { return c.StepAt(f, f.PTS) }

// StepAt is Step for a caller whose own timestamps are steadier than the results'. The stamp may be mask.NoPTS.
func (c *Counter) StepAt(f mask.Frame, stamp time.Duration) []command.Event {
	c.moment.advance(f, stamp, cmp.Or(c.Period, 40*time.Millisecond))
	c.resize(image.Pt(f.Width, f.Height))
	c.emptyRemoved()
	if f.Describes(c.size) && c.size != (image.Point{}) {
		c.follow(f)
	}
	return c.moment.takeEvents()
}

func (c *Counter) follow(f mask.Frame) {
	if f.TrackedFrame < c.tracked { // the results have started again
		c.forgetPlaces()
	}
	fresh := f.State == mask.Tracked || f.TrackedFrame != c.tracked
	c.tracked = f.TrackedFrame
	for _, r := range c.rules() {
		r.unmatched = r.unmatched.Unmatched(f.Objects)
	}
	listed := make(map[int]bool, len(f.Objects))
	for _, o := range f.Objects {
		listed[o.ID] = true
	}
	for _, id := range slices.Sorted(maps.Keys(c.bodies)) {
		switch b := c.bodies[id]; {
		case listed[id]:
		case b.awaited && slices.ContainsFunc(c.zones, func(z *zone) bool { return z.visits[id] != nil }):
			c.judge(b)
		default:
			c.dismiss(b, command.CauseDropped)
		}
	}
	for _, o := range f.Objects {
		b := c.body(o.ID)
		b.see(o, c.moment.now, fresh)
		c.judge(b)
		b.object.Mask = nil
	}
}

func (c *Counter) body(id int) *body {
	if c.bodies == nil {
		c.bodies = map[int]*body{}
	}
	if c.bodies[id] == nil {
		c.bodies[id] = new(body)
	}
	return c.bodies[id]
}

func (c *Counter) judge(b *body) {
	for _, z := range c.zones {
		z.judge(b, &c.moment)
	}
	for _, l := range c.lines {
		l.judge(b, &c.moment)
	}
}

// dismiss is for an object that will not be seen again. If it was last seen just over a line, it has crossed it.
func (c *Counter) dismiss(b *body, cause command.Cause) {
	for _, z := range c.zones {
		z.release(b, cause, &c.moment)
	}
	for _, l := range c.lines {
		l.settle(b, &c.moment)
		delete(l.approaches, b.object.ID)
	}
	delete(c.bodies, b.object.ID)
}

func (c *Counter) emptyRemoved() {
	for _, z := range c.removed {
		for _, id := range slices.Sorted(maps.Keys(z.visits)) {
			z.release(c.bodies[id], command.CauseChanged, &c.moment)
		}
	}
	c.removed = nil
}

// Break says that the next frame does not follow on from the last, as after a seek. No line is crossed by the jump, and
// no time passes in it. Occupants stay, until they are seen elsewhere.
func (c *Counter) Break() {
	c.moment.joined = false
	c.forgetPlaces()
}

func (c *Counter) forgetPlaces() {
	for _, b := range c.bodies {
		b.forget()
	}
	for _, l := range c.lines {
		clear(l.approaches)
	}
}

// End says that the stream is over, so that all leave. The events are of its last frame. The totals stay.
func (c *Counter) End() []command.Event {
	c.emptyRemoved()
	for _, id := range slices.Sorted(maps.Keys(c.bodies)) {
		c.dismiss(c.bodies[id], command.CauseEnded)
	}
	c.Break()
	return c.moment.takeEvents()
}

func (c *Counter) resize(size image.Point) {
	if size == c.size || size.X <= 0 || size.Y <= 0 {
		return
	}
	if c.size != (image.Point{}) {
		for _, b := range c.bodies {
			b.stretch(c.size, size)
		}
	}
	c.size = size
	c.place()
}

func (c *Counter) place() {
	if c.size != (image.Point{}) {
		for _, r := range c.rules() {
			r.place(c.size)
		}
	}
}

func (c *Counter) rules() (all []*rule) {
	for _, z := range c.zones {
		all = append(all, &z.rule)
	}
	for _, l := range c.lines {
		all = append(all, &l.rule)
	}
	return all
}

// Misfit names a shape that lies wholly off the latest frame, and so can count nothing.
func (c *Counter) Misfit() error {
	for _, r := range c.rules() {
		if r.points == nil {
			continue
		}
		if low, high := r.points.bounds(); min(high[0], high[1]) <= 0 || low[0] >= float64(c.size.X) || low[1] >= float64(c.size.Y) {
			return fmt.Errorf("%.80q lies outside the picture, which is %dx%d", r.name, c.size.X, c.size.Y)
		}
	}
	return nil
}

// Unmatched names a shape that is for a name or a class which no object has had so far, as when that is misspelt.
func (c *Counter) Unmatched() error {
	for _, r := range c.rules() {
		if len(r.unmatched) > 0 {
			return fmt.Errorf("%.80q counts %v, which no object has matched", r.name, r.unmatched)
		}
	}
	return nil
}

// Counts returns the totals and the occupants. Until there has been a frame, the shapes have no points.
func (c *Counter) Counts() (counts mask.Counts) {
	for _, z := range c.zones {
		inside := slices.AppendSeq([]int{}, maps.Keys(z.visits))
		slices.Sort(inside)
		counts.Zones = append(counts.Zones, mask.Zone{
			Name: z.name, Points: slices.Clone(z.points), Occupancy: len(inside), Inside: inside, Entered: z.entered, Left: z.left,
		})
	}
	for _, l := range c.lines {
		counts.Lines = append(counts.Lines, mask.Line{Name: l.name, Points: slices.Clone(l.points), In: l.in, Out: l.out})
	}
	return counts
}
