package zones

import (
	"math"
	"time"

	"masktrack/engine/command"
)

// minOverlap is the share of a mask, or of the zone if that is smaller, that is more than stray pixels.
const minOverlap = 0.02

// A zone counts who is inside a polygon. An object enters at the edge, so that even a narrow zone can be entered, and
// leaves only once it is clear of it.
type zone struct {
	rule
	entered, left int64
	visits        map[int]*visit
}

type visit struct {
	from, until time.Duration
	outside     bool // or hidden, on the last frame
	away        wait
	loitered    bool
}

// judge takes in where an object is on a frame.
func (z *zone) judge(b *body, m *moment) {
	v := z.visits[b.object.ID]
	if !z.chooses(b.object) {
		z.release(b, command.CauseChanged, m)
		return
	}
	if b.doubted {
		return
	}
	visible := b.object.Mask != nil
	switch {
	case visible && z.holds(b):
		z.stay(b, m)
	case v != nil:
		z.stray(b, v, m)
	case visible && z.wasSteppedOver(b):
		z.stay(b, m)
		z.release(b, command.CauseMoved, m)
	}
}

func (z *zone) holds(b *body) bool {
	if z.anchor == Ground {
		return z.points.contains(b.now.ground)
	}
	pixels := z.points.overlap(b.object.Mask)
	return pixels > 0 && float64(pixels) >= minOverlap*min(float64(b.object.Mask.Area), z.points.area())
}

// wasSteppedOver reports whether an object has gone through the zone between two sightings, as it does when a busy
// model takes few frames.
func (z *zone) wasSteppedOver(b *body) bool {
	const maxSamples = 64
	from, to := b.before.by(z.anchor), b.now.by(z.anchor)
	if !b.followed || distance(from, to) < b.margin() || z.points.contains(from) {
		return false
	}
	samples := min(math.Ceil(distance(from, to)/minSlack), maxSamples)
	for i := 1.0; i < samples; i++ {
		if z.points.contains(between(from, to, i/samples)) {
			return true
		}
	}
	return false
}

// stay is for an object that is seen inside.
func (z *zone) stay(b *body, m *moment) {
	v := z.visits[b.object.ID]
	if v == nil {
		v = &visit{from: m.now}
		z.visits[b.object.ID] = v
		z.entered++
		m.report(command.Entered, b, command.Passage{Zone: z.name})
	}
	v.until, v.outside, v.away = m.now, false, wait{}
	if spent := m.now - v.from; z.loiter > 0 && spent >= z.loiter && !v.loitered {
		v.loitered = true
		m.report(command.Loitering, b, command.Passage{Zone: z.name, Duration: &spent})
	}
}

// stray is for an occupant that is not seen inside.
func (z *zone) stray(b *body, v *visit, m *moment) {
	if !v.outside {
		v.until, v.outside = v.until+min(m.step, longestStep), true
	}
	if b.object.Mask == nil {
		if v.away.reaches(z.hold, m.step) {
			z.release(b, command.CauseHidden, m)
		}
		return
	}
	gap := z.points.gap(b.now.ground)
	if z.anchor == Mask {
		gap = z.points.gapTo(b.object.Mask)
	}
	if gap <= b.slack() { // as a car that is parked on the edge may be for hours
		v.until, v.away = max(v.until, m.now-z.hold), wait{}
	} else if gap > b.margin() || v.away.reaches(z.hold, m.step) {
		z.release(b, command.CauseMoved, m)
	}
}

// release ends an object's visit, if it is on one.
func (z *zone) release(b *body, cause command.Cause, m *moment) {
	if v := z.visits[b.object.ID]; v != nil {
		delete(z.visits, b.object.ID)
		z.left++
		m.report(command.Left, b, command.Passage{Zone: z.name, Duration: new(v.until - v.from), Cause: cause})
	}
}
