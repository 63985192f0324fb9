package search

import (
	"image"
	"math"

	"masktrack/engine/mask"
)

// When an object goes out of sight, the model takes whatever looks most like it, remembers that, and within a few frames
// is as sure of it as of the object. But at first it is less sure. So a mask that does not carry on from the last one
// must be nearly as convincing as the object usually is. An object may come back changed, though. So once the first attempts
// have shown what else is about, it need only be more convincing than that.

// In logits of being in view, of which the model itself asks 0.
const (
	leeway     = 2.5 // how far under the usual a newcomer may be
	convincing = 5   // enough, whatever is usual
	lead       = 1   // over the best of the look-alikes
	allowance  = 1.5 // for an object that is adrift: it has only two memories, and its colours are asked for too
)

// swell is how many times its area a mask may grow in one step, and still be taken for the same thing unasked.
const swell = 1.5

// A Wariness is how sure the model has been of an object, and of what it took for the object.
type Wariness struct {
	usual  float32
	frames int
	rival  float32 // the highest that was turned down in the first attempts since the object was seen
	adrift bool    // it has not been seen here yet
}

// Adrift is the Wariness of an object that was last seen elsewhere, or some time ago. Nothing has shown what else is about,
// so the bar does not sink with time until the object is found.
func Adrift(usual float32) Wariness { return Wariness{usual: usual, frames: 1, adrift: true} }

// Adrift reports whether that has yet to happen.
func (w *Wariness) Adrift() bool { return w.adrift }

// Settle takes the object as found.
func (w *Wariness) Settle() { w.adrift = false }

// Usual is the logit to give to Adrift.
func (w *Wariness) Usual() float32 {
	if w.frames == 0 {
		return convincing + leeway
	}
	return w.usual
}

// Weigh takes a mask that tracking found, before its trail records anything, and its logit of being in view. It returns
// how far that falls short of what is asked. If by anything, the mask is not the object's.
func (p *Policy) Weigh(w *Wariness, t *Trail, found *mask.Mask, presence float32, frame image.Point) (short float32) {
	if bar := w.bar(t); (p.near || w.adrift) && presence < bar && t.Breaks(found, frame) {
		if t.hidden < patience {
			w.rival = max(w.rival, presence)
		}
		return bar - presence
	}
	const horizon = 16 // frames
	w.frames = min(w.frames+1, horizon)
	w.usual, w.rival, w.adrift = w.usual+(presence-w.usual)/float32(w.frames), 0, false
	return 0
}

func (w *Wariness) bar(t *Trail) float32 {
	bar := min(w.usual-leeway, convincing)
	if w.adrift {
		return bar - allowance
	}
	if t.hidden >= patience {
		bar = min(bar, w.rival+lead)
	}
	return bar
}

// Resembles reports whether a logit of being in view is near enough to the object's that the thing may pass for it, if
// not now then in another pose.
func (w *Wariness) Resembles(presence float32) bool {
	return presence >= min(w.usual-leeway, convincing)-leeway
}

// Rivals reports whether something that was found with one logit may be what was found later with another.
func (w *Wariness) Rivals(presence, later float32) bool {
	return w.Resembles(presence) || presence >= later-lead
}

// Doubts reports whether it is worth asking if a mask is of some other thing, or takes one in.
func (p *Policy) Doubts(w *Wariness, t *Trail, found *mask.Mask, presence float32, frame image.Point) bool {
	switch {
	case !p.near || found == nil:
		return false
	case t.Breaks(found, frame):
		return presence >= w.bar(t) || t.hidden < patience && w.Resembles(presence)
	}
	return t.Swells(found, frame)
}

// Swells reports whether there is a mask, and it is much larger than the last one.
func (t *Trail) Swells(found *mask.Mask, frame image.Point) bool {
	return found != nil && share(found, frame) > swell*t.share
}

func share(m *mask.Mask, frame image.Point) float64 {
	return float64(m.Area) / float64(frame.X*frame.Y)
}

// Breaks reports whether there is a mask, and it does not carry on from the last one.
func (t *Trail) Breaks(found *mask.Mask, frame image.Point) bool {
	return found != nil && (t.hidden > 0 || !t.expected().holds(found.Centroid, frame))
}

// Nearer reports whether a mask is nearer to where this trail ends than to where another does.
func (t *Trail) Nearer(other *Trail, found *mask.Mask, frame image.Point) bool {
	distance := func(p image.Point) float64 {
		return math.Hypot(float64(p.X)-found.Centroid[x], float64(p.Y)-found.Centroid[y])
	}
	return distance(t.Centre(frame)) < distance(other.Centre(frame))
}

// Centre is the middle of the box in which the trail ends.
func (t *Trail) Centre(frame image.Point) image.Point {
	return image.Pt(int(t.last[x].centre()*float64(frame.X)), int(t.last[y].centre()*float64(frame.Y)))
}

func (a area) holds(point [2]float64, frame image.Point) bool {
	return a[x].holds(point[x]/float64(frame.X)) && a[y].holds(point[y]/float64(frame.Y))
}

func (s span) holds(at float64) bool { return s.from <= at && at <= s.to }
