package runner

import (
	"image"
	"math"
	"slices"

	"masktrack/engine/internal/sam2"
)

// A correction is first decoded as SAM 2 does it. But a bank of frames that all agree outweighs a click, which then makes
// a pinhole at most. So a mask that does not heed its points is decoded again without the bank, and if that fails too,
// the thing under the click is added to it or cut from it.

// How far a logit under a click must be on the click's side. A pinhole gets less than the first.
const (
	heededWithBank = 3
	heededWithout  = 1
)

// leastLeft is the share of a mask that a click off it must leave. The model readily takes such a click to mean that there
// is no object at all, and on a small object, a click to mean all of it.
const leastLeft = 0.1

// correct applies each correction to what was found before it.
func (l *lane) correct(t Target, corrections []Correction, tracked bool) (err error) {
	for _, c := range corrections {
		if c.Add || c.Cut {
			err, tracked = l.amend(t, c), false // the bank's features would bring the old outline back
		} else {
			err = l.insist(t, c.Points, tracked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// amend adds what a box would select alone, or cuts all that is in it. The model reads any box as round the whole object,
// so it cannot be asked for either.
func (l *lane) amend(t Target, c Correction) error {
	logits := slices.Clone(t.Logits)
	if c.Cut {
		from, to, width := c.Points[0], c.Points[1], t.In.Size().X/4
		for i := range logits {
			if x, y := float64(i%width*4+2), float64(i/width*4+2); from.X <= x && x < to.X && from.Y <= y && y < to.Y {
				logits[i] = -sure
			}
		}
		return l.adopt(t, nil, logits)
	}
	if err := l.decode(t, question{points: c.Points}); err != nil {
		return err
	}
	for i, part := range t.Logits {
		logits[i] = max(logits[i], part)
	}
	return l.adopt(t, nil, logits)
}

// adopt gives the object logits that have been edited, with a pointer and a score that go with them.
func (l *lane) adopt(t Target, points []sam2.Point, logits []float32) error {
	err := l.decodeWithoutBank(t, points, logits)
	copy(t.Logits, logits)
	return err
}

func (l *lane) insist(t Target, points []sam2.Point, tracked bool) error {
	logits := slices.Clone(t.Logits)
	box, clicks := splitBox(points)
	if err := l.decode(t, question{points: points, previous: logits, tracked: tracked}); err != nil {
		return err
	}
	cuts := len(clicks) > 0 && clicks[len(clicks)-1].Label == sam2.Off
	heeded := func(least float32) bool { return t.heeds(clicks, least) && (!cuts || !wipes(logits, t.Logits)) }
	if t.fills(box) && heeded(heededWithBank) {
		return nil
	}
	if err := l.decodeWithoutBank(t, points, logits); err != nil || heeded(heededWithout) {
		return err
	}
	if box != nil && area(t.Logits) > 0 {
		copy(logits, t.Logits)
	}
	if err := l.edit(t, clicks, logits); err != nil {
		return err
	}
	return l.adopt(t, points, logits)
}

// decodeWithoutBank lets the box round the previous mask say which object is meant, unless the points have their own.
func (l *lane) decodeWithoutBank(t Target, points []sam2.Point, previous []float32) error {
	copy(t.Logits, previous)
	around := t.corners()
	if around == nil {
		return l.decode(t, question{points: points})
	}
	if box, _ := splitBox(points); box == nil {
		points = append(around, points...)
	}
	return l.decode(t, question{points: points, previous: previous})
}

// edit adds to the logits, or cuts from them, what each of the latest clicks that they go against would select alone.
func (l *lane) edit(t Target, clicks []sam2.Point, logits []float32) error {
	const latest = 4 // bounds the time that a step can take
	for _, click := range clicks[max(len(clicks)-latest, 0):] {
		if t.agreement(logits, click) > 0 {
			continue
		}
		edited, err := l.edited(t, click, logits, false)
		if err == nil && wipes(logits, edited) {
			edited, err = l.edited(t, click, logits, true)
		}
		if err != nil {
			return err
		}
		copy(logits, edited)
	}
	return nil
}

// edited is a copy of the logits with or without what a click selects.
func (l *lane) edited(t Target, click sam2.Point, logits []float32, smallest bool) ([]float32, error) {
	if err := l.decode(t, question{points: []sam2.Point{{X: click.X, Y: click.Y, Label: sam2.On}}, smallest: smallest}); err != nil {
		return nil, err
	}
	logits = slices.Clone(logits)
	for i, part := range t.Logits {
		if click.Label == sam2.On {
			logits[i] = max(logits[i], part)
		} else {
			logits[i] = min(logits[i], -part)
		}
	}
	return logits, nil
}

func wipes(before, after []float32) bool {
	return float64(area(after)) < leastLeft*float64(area(before))
}

func area(logits []float32) (cells int) {
	for _, x := range logits {
		if x > 0 {
			cells++
		}
	}
	return cells
}

// smallestOf is the alternative with the least area, of those that have any.
func smallestOf(logits []float32, candidates, otherwise int) int {
	chosen, least := otherwise, len(logits)
	for i := 1; i < candidates; i++ {
		if n := area(part(logits, i, candidates)); n > 0 && n < least {
			chosen, least = i, n
		}
	}
	return chosen
}

func splitBox(points []sam2.Point) (box, clicks []sam2.Point) {
	if len(points) > 0 && points[0].Label == sam2.TopLeft {
		return points[:2], points[2:]
	}
	return nil, points
}

// corners is the box round what was last found, in the view's pixels: nil if nothing.
func (o *Object) corners() []sam2.Point {
	m := o.maskOn(image.Rectangle{Max: o.View.Size()})
	if m == nil {
		return nil
	}
	return []sam2.Point{
		{X: float64(m.Box.Min.X), Y: float64(m.Box.Min.Y), Label: sam2.TopLeft},
		{X: float64(m.Box.Max.X), Y: float64(m.Box.Max.Y), Label: sam2.BottomRight},
	}
}

// fills reports whether what was last found has about the edges of a box, if there is one.
func (o *Object) fills(box []sam2.Point) bool {
	const slack = 0.1
	return box == nil || slices.EqualFunc(o.corners(), box, func(a, b sam2.Point) bool {
		return math.Abs(a.X-b.X) <= slack*(box[1].X-box[0].X) && math.Abs(a.Y-b.Y) <= slack*(box[1].Y-box[0].Y)
	})
}

func (o *Object) heeds(clicks []sam2.Point, least float32) bool {
	return !slices.ContainsFunc(clicks, func(click sam2.Point) bool { return o.agreement(o.Logits, click) < least })
}

// agreement is how far the logit under a click is on its side.
func (o *Object) agreement(logits []float32, click sam2.Point) float32 {
	size := o.View.Size().Div(4)
	logit := logits[min(int(click.Y/4), size.Y-1)*size.X+min(int(click.X/4), size.X-1)]
	if click.Label == sam2.Off {
		return -logit
	}
	return logit
}
