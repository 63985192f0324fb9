package match

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"sync"
	"time"

	"masktrack/engine/mask"
)

// A Line is a result line. Its masks stay encoded until a frame needs them.
type Line struct {
	Stamp
	Camera string
	Place  int  // its number in its stream
	Live   bool // it comes from a live source

	size   int
	decode func() (mask.Frame, error)
}

// ParseLine reads what it takes to place a line, and keeps text. It returns nil for a line of another type.
func ParseLine(text []byte) (*Line, error) {
	var head struct {
		Type   string
		Camera string
		Frame  int64
		PTS    *time.Duration
	}
	err := json.Unmarshal(text, &head)
	switch {
	case head.Type != "" && head.Type != "frame":
		return nil, nil
	case err != nil:
		return nil, err
	case head.Type == "":
		return nil, fmt.Errorf("%.40q is not a result line: it has no type", text)
	case head.Frame < 0 || head.PTS != nil && *head.PTS < 0:
		return nil, fmt.Errorf("frame %d has a negative number or pts", head.Frame)
	}
	l := &Line{Stamp: Stamp{Running: NoTime, Stream: NoTime, Number: head.Frame}, Camera: head.Camera, size: len(text)}
	if head.PTS != nil {
		l.Stream = *head.PTS
	}
	l.decode = sync.OnceValues(func() (f mask.Frame, err error) {
		err = f.UnmarshalJSON(text)
		return f, err
	})
	return l, nil
}

// roughAge is added to the age of masks that were placed by a receiver's guess, so that whatever hides objects leaves
// room for its error.
const roughAge = 200 * time.Millisecond

// A Match is the best line for a frame: its own, or else the latest that is not a later frame's.
type Match struct {
	Line  *Line // nil if there is none
	frame Frame
	fit
}

// Own reports whether the line is the frame's own.
func (m Match) Own() bool { return m.sure }

// Rough reports whether the line may well be the frame's own, but the clocks cannot show it.
func (m Match) Rough() bool { return m.rough && m.gap.Abs() <= m.frame.Interval/2 }

// Result is what the frame leaves with, at its size. Only its own line makes it tracked. It is stale if the line is
// older than maxAge or, as the error then says, is of no use.
func (m Match) Result(size image.Point, maxAge time.Duration) (mask.Frame, error) {
	f := mask.Frame{Number: m.frame.Number, PTS: m.frame.Stream}
	if m.Line == nil {
		return stale(f, size), nil
	}
	decoded, err := m.Line.decode()
	if err != nil {
		f.Camera = m.Line.Camera
		return stale(f, size), err
	}
	if f = decoded; !m.sure {
		f = later(f, -m.gap, m.frame.Interval)
		if decoded.Watched && !m.Rough() { // a newcomer may be anywhere on a frame that was not compared
			f.Unsure = []mask.Unsure{{Cause: mask.Changed, Box: image.Rect(0, 0, f.Width, f.Height)}}
		}
		if m.rough {
			f.Age += roughAge
		}
		if decoded.State == mask.Held && decoded.Age <= 0 {
			f.Age = 0 // it is still not known
		}
	}
	if f.State == mask.Stale && !f.Watched || !m.sure && m.gap.Abs() > maxAge {
		return stale(f, size), nil
	}
	if err := checkFit(f, size); err != nil {
		return stale(f, size), err
	}
	return f.Resized(size), nil
}

func stale(f mask.Frame, size image.Point) mask.Frame {
	f.State, f.TrackedFrame, f.Age, f.Objects = mask.Stale, -1, 0, nil
	f.Unsure, f.Watched = nil, false
	if hasShape(f, size) {
		return f.Resized(size) // its counts still hold
	}
	f.Width, f.Height, f.Counts = size.X, size.Y, mask.Counts{}
	return f
}

// later returns what a frame's sender would have said of another, so long after it, had it not tracked that one.
func later(f mask.Frame, by, interval time.Duration) mask.Frame {
	if f.State == mask.Tracked {
		f.State = mask.Held
	}
	f.Age, f.Watched = max(f.Age, 0)+by.Abs(), false
	frames := int64(math.Round(float64(by) / float64(interval)))
	if frames <= 0 {
		return f
	}
	f.Number += frames
	if f.PTS != mask.NoPTS {
		f.PTS += by
	}
	if !f.UTC.IsZero() {
		f.UTC = f.UTC.Add(by)
	}
	return f
}

// hasShape allows video that has been scaled, but not to another shape: that may be a crop, or have borders.
func hasShape(f mask.Frame, size image.Point) bool {
	x, y := float64(size.X)/float64(f.Width), float64(size.Y)/float64(f.Height)
	const slack = 2 // pixels; encoders want even sizes
	return f.Width > 0 && f.Height > 0 &&
		(math.Abs(x*float64(f.Height)-float64(size.Y)) <= slack || math.Abs(y*float64(f.Width)-float64(size.X)) <= slack)
}

func checkFit(f mask.Frame, size image.Point) error {
	if !f.Accounts(image.Pt(f.Width, f.Height)) {
		return fmt.Errorf("state is %.40q", f.State)
	}
	if !hasShape(f, size) {
		return fmt.Errorf("masks for %dx%d do not fit video of %dx%d", f.Width, f.Height, size.X, size.Y)
	}
	pixels := 0
	for _, o := range f.Objects {
		if o.Mask != nil {
			pixels += len(o.Mask.Pix)
		}
	}
	if float64(pixels)*float64(size.X*size.Y)/float64(f.Width)/float64(f.Height) > mask.MaxFramePixels {
		return fmt.Errorf("at %dx%d the masks' boxes are over the limit of %d pixels", size.X, size.Y, mask.MaxFramePixels)
	}
	return nil
}
