package zones

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"masktrack/engine/mask"
	"masktrack/internal/choice"
)

// Limits on a Layout.
const (
	MaxShapes    = 64
	MaxNameBytes = 128

	maxMillis     = 30 * 24 * 60 * 60 * 1000
	maxCoordinate = 100_000
	minPixels     = 3 // from end to end of a shape; one that is smaller was meant to be normalized
)

// What a Shape's times are when it has none, in milliseconds.
const (
	DefaultLoiter = 30_000
	DefaultHold   = 5_000
)

// A Layout is the zones and lines of one camera. No two of them have the same name.
type Layout struct {
	Zones []Shape `json:"zones,omitempty" yaml:"zones,omitempty"`
	Lines []Shape `json:"lines,omitempty" yaml:"lines,omitempty"`
}

// A Shape is a zone or a line, and the rules for it. Only Name and Points are needed.
type Shape struct {
	Name string `json:"name" yaml:"name"`
	// Points are a zone's corners or a line's ends. If all their numbers are from 0 to 1, they are shares of the picture's
	// width and height. Otherwise they are pixels of the first frame, and stretch with the picture if its size changes.
	Points [][2]float64 `json:"points" yaml:"points"`

	// Objects and Except choose what is counted, as maskoverlay's properties do. By default all is.
	Objects string `json:"objects,omitzero" yaml:"objects,omitempty"`
	Except  string `json:"except,omitzero" yaml:"except,omitempty"`
	Anchor  Anchor `json:"anchor,omitzero" yaml:"anchor,omitempty"` // Ground when empty

	// Loiter is after how many milliseconds in a zone an object is reported as loitering. 0 is never.
	Loiter *int `json:"loiter_ms,omitzero" yaml:"loiter_ms,omitempty"`
	// Hold is for how many milliseconds an object may be hidden, or only just over the edge, before that counts.
	Hold *int `json:"hold_ms,omitzero" yaml:"hold_ms,omitempty"`
}

// An Anchor is the part of an object that says where it is.
type Anchor string

// The anchors.
const (
	Ground Anchor = "ground" // where its mask meets the ground
	Mask   Anchor = "mask"   // for a zone, wherever its mask overlaps; for a line, the mask's centre
)

// Empty reports whether there is nothing to count.
func (l Layout) Empty() bool { return len(l.Zones)+len(l.Lines) == 0 }

// WithDefaults gives each shape the rules of d that it does not have itself.
func (l Layout) WithDefaults(d Shape) Layout {
	l.Zones, l.Lines = slices.Clone(l.Zones), slices.Clone(l.Lines)
	for _, shapes := range [][]Shape{l.Zones, l.Lines} {
		for i := range shapes {
			s := &shapes[i]
			s.Objects, s.Except, s.Anchor = cmp.Or(s.Objects, d.Objects), cmp.Or(s.Except, d.Except), cmp.Or(s.Anchor, d.Anchor)
			s.Loiter, s.Hold = cmp.Or(s.Loiter, d.Loiter), cmp.Or(s.Hold, d.Hold)
		}
	}
	return l
}

// Validate returns the first fault, with the name of its shape.
func (l Layout) Validate() error {
	_, _, err := l.rules()
	return err
}

// A rule is a Shape that has been checked.
type rule struct {
	name            string
	drawn           [][2]float64
	basis           image.Point // the size of the picture that it was drawn on; for pixels, zero until there is a frame
	objects, except choice.List
	anchor          Anchor
	loiter, hold    time.Duration

	unmatched choice.List // those of objects that no object has matched
	points    polygon     // on the latest frame; nil until there is one
}

func (l Layout) rules() (zones, lines []rule, err error) {
	if n := len(l.Zones) + len(l.Lines); n > MaxShapes {
		return nil, nil, fmt.Errorf("%d zones and lines are over the limit of %d", n, MaxShapes)
	}
	names := map[string]bool{}
	check := func(kind string, shapes []Shape, checkPoints func(polygon) error) (rules []rule, err error) {
		for _, s := range shapes {
			r, err := s.rule(checkPoints)
			if names[s.Name] {
				err = errors.New("the name is used twice")
			}
			if err != nil {
				return nil, fmt.Errorf("%s %.80q: %w", kind, s.Name, err)
			}
			names[s.Name], rules = true, append(rules, r)
		}
		return rules, nil
	}
	if zones, err = check("zone", l.Zones, checkCorners); err == nil {
		lines, err = check("line", l.Lines, checkEnds)
	}
	return zones, lines, err
}

func (s Shape) rule(checkPoints func(polygon) error) (r rule, err error) {
	// Programs that draw polygons repeat a corner at a double click, and the first one at the end.
	r = rule{name: s.Name, anchor: cmp.Or(s.Anchor, Ground), drawn: slices.Compact(slices.Clone(s.Points))}
	if n := len(r.drawn); n > 3 && r.drawn[0] == r.drawn[n-1] {
		r.drawn = r.drawn[:n-1]
	}
	if err := cmp.Or(checkName(s.Name), checkNumbers(r.drawn), checkPoints(r.drawn)); err != nil {
		return r, err
	}
	if low, high := polygon(r.drawn).bounds(); min(low[0], low[1]) >= 0 && max(high[0], high[1]) <= 1 {
		r.basis = image.Pt(1, 1)
	} else if distance(low, high) < minPixels {
		return r, fmt.Errorf("it is less than %d pixels across; normalized numbers must all be from 0 to 1", minPixels)
	}
	if r.anchor != Ground && r.anchor != Mask {
		return r, fmt.Errorf("anchor is %.40q, not %s or %s", r.anchor, Ground, Mask)
	}
	if r.objects, err = choice.Parse(s.Objects); err != nil {
		return r, fmt.Errorf("objects: %w", err)
	}
	r.unmatched = r.objects
	if r.except, err = choice.Parse(s.Except); err != nil {
		return r, fmt.Errorf("except: %w", err)
	}
	if r.loiter, err = millis("loiter_ms", s.Loiter, DefaultLoiter); err != nil {
		return r, err
	}
	r.hold, err = millis("hold_ms", s.Hold, DefaultHold)
	return r, err
}

func millis(field string, given *int, otherwise int) (time.Duration, error) {
	n := *cmp.Or(given, &otherwise)
	if n < 0 || int64(n) > maxMillis {
		return 0, fmt.Errorf("%s is %d, not from 0 to %d", field, n, int64(maxMillis))
	}
	return time.Duration(n) * time.Millisecond, nil
}

func checkName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("it has no name")
	case len(name) > MaxNameBytes:
		return fmt.Errorf("the name is over the limit of %d bytes", MaxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("the name has a control character, or is not UTF-8")
	}
	return nil
}

func checkNumbers(points polygon) error {
	for _, p := range points {
		if !(math.Abs(p[0]) <= maxCoordinate && math.Abs(p[1]) <= maxCoordinate) {
			return fmt.Errorf("the point %v,%v is not within %d pixels of the picture's corner", p[0], p[1], maxCoordinate)
		}
	}
	return nil
}

func checkCorners(corners polygon) error {
	if n := len(corners); n < 3 || n > mask.MaxCorners {
		return fmt.Errorf("a zone has from 3 to %d corners, not %d", mask.MaxCorners, n)
	}
	if i, j, ok := corners.tangle(); ok {
		return fmt.Errorf("the edges from corners %d and %d cross; give the corners in their order round the zone", i+1, j+1)
	}
	if corners.area() < 1e-9 {
		return errors.New("it encloses nothing, since its corners are in a row")
	}
	return nil
}

func checkEnds(ends polygon) error {
	if len(ends) != 2 {
		return fmt.Errorf("a line has 2 different points, not %d", len(ends))
	}
	return nil
}

// place puts the rule on a picture of that size.
func (r *rule) place(size image.Point) {
	r.basis = cmp.Or(r.basis, size)
	r.points = mask.ResizedPoints(r.drawn, r.basis, size)
}

func (r *rule) chooses(o mask.Object) bool {
	return (len(r.objects) == 0 || r.objects.Has(o)) && !r.except.Has(o)
}
