package zones

import (
	"image"
	"math"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// Distances go by an object's size, which is the root of its mask's area. A person's is about 0.75 m.
const (
	marginShare = 0.4 // beyond an edge by this, it is surely on that side
	slackShare  = 0.1 // within this, it may only be the mask's outline that has moved
	leapShare   = 0.75
	leapTime    = 250 * time.Millisecond // a leap within this is doubted
	minSlack    = 1                      // pixels
)

// An object's usual height and size are the medians over its last few seconds in view.
const (
	buildSpan     = 4 * time.Second
	buildInterval = 200 * time.Millisecond
	cutShort      = 0.85 // of the usual height: below this, a part is hidden
)

// longestStep is the most that the time between two frames counts for, where it is not known what happened in it.
const longestStep = time.Second

// A body is one object's way over the ground.
type body struct {
	object  mask.Object // as last listed. Its Mask is set only during a Step, since the pixels may be lent
	box     image.Rectangle
	awaited bool // it is from a State, and has not been listed since

	placed      bool // it has been seen since the last break
	seen        time.Duration
	now, before place // the same, unless it has been seen anew on this frame
	followed    bool  // it was in view at both, and so went straight from one to the other
	hidden      bool
	leaping     bool
	doubted     bool // the latest mask is not believed
	inView      time.Duration
	builds      []build
	usual       build
}

type place struct{ ground, centre point }

func (p place) by(anchor Anchor) point {
	if anchor == Mask {
		return p.centre
	}
	return p.ground
}

type build struct {
	at           time.Duration // by inView
	height, size float64
}

// width is that of the mean row.
func (b build) width() float64 { return b.size * b.size / b.height }

func (b *body) margin() float64 { return max(marginShare*b.usual.size, 2*minSlack) }
func (b *body) slack() float64  { return max(slackShare*b.usual.size, minSlack) }

// see takes in the object's listing on a frame. Unless that is fresh, its mask is one that has been seen before.
func (b *body) see(o mask.Object, now time.Duration, fresh bool) {
	b.object, b.awaited, b.before = o, false, b.now
	if o.Mask == nil {
		b.hidden, b.doubted = true, false
		return
	}
	if !fresh && b.placed {
		return
	}
	foot, top := stance(o.Mask)
	since := now - b.seen
	seen := build{height: foot[1] - top + 0.5, size: math.Sqrt(float64(o.Mask.Area))}
	b.measure(seen, since)
	// What is farther away is narrower too. What is only shorter has lost its legs, unless the picture's edge cuts it.
	whole := b.usual.height * min(seen.width()/b.usual.width(), 1)
	if b.placed && top > 0 && seen.height < cutShort*whole {
		foot[1] = max(foot[1], min(top+whole, b.now.ground[1])) // no lower than it was, since it may have bent down
	}
	// A mask that slips onto something else for one frame leaps there and back. What is really so fast goes on leaping.
	leaps := b.placed && since < leapTime && distance(foot, b.now.ground) > leapShare*b.usual.size
	if b.doubted, b.leaping = leaps && !b.leaping, leaps; b.doubted {
		return
	}
	b.now, b.box, b.seen = place{foot, o.Mask.Centroid}, o.Mask.Box, now
	b.followed, b.placed, b.hidden = b.placed && !b.hidden && since <= 2*longestStep, true, false
}

func (b *body) measure(latest build, since time.Duration) {
	b.inView += min(since, longestStep)
	if n := len(b.builds); n > 0 && b.inView-b.builds[n-1].at < buildInterval {
		return
	}
	latest.at = b.inView
	b.builds = append(slices.DeleteFunc(b.builds, func(old build) bool { return latest.at-old.at > buildSpan }), latest)
	var heights, sizes []float64
	for _, each := range b.builds {
		heights, sizes = append(heights, each.height), append(sizes, each.size)
	}
	b.usual = build{height: median(heights), size: median(sizes)}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// forget makes the next sighting a first one.
func (b *body) forget() { b.placed, b.builds = false, nil }

// stretch follows the picture to another size.
func (b *body) stretch(from, to image.Point) {
	moved := mask.ResizedPoints([]point{b.now.ground, b.now.centre}, from, to)
	b.now, b.box, b.builds = place{moved[0], moved[1]}, mask.ResizedBox(b.box, from, to), nil
}

// A wait adds up the time for which something has been so on every frame that has masks.
type wait struct {
	begun bool
	spent time.Duration
}

// reaches counts one more frame, which came a step after the last.
func (w *wait) reaches(limit, step time.Duration) bool {
	if w.begun {
		w.spent += step
	}
	w.begun = true
	return w.spent >= limit
}
