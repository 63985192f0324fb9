package zones

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const frameTime = 100 * time.Millisecond

// The square has x and y from 200 to 400. The door is upright at x=300, and going right over it is in.
const (
	square = "gate:200,200,400,200,400,400,200,400"
	door   = "door:300,400,300,200"
)

func block(boxes ...image.Rectangle) (m *mask.Mask) {
	for _, box := range boxes {
		part := mask.New(box, bytes.Repeat([]byte{255}, box.Dx()*box.Dy()))
		if m != nil {
			part = mask.Union(m, part)
		}
		m = part
	}
	return m
}

func shaped(boxes ...image.Rectangle) mask.Object {
	return mask.Object{ID: 1, Name: "ann", Class: "person", Mask: block(boxes...)}
}

// standing is someone of 30 by 80 pixels, whose margin is nearly 20 and whose slack nearly 5.
func standing(x, y int) mask.Object { return shaped(image.Rect(x-15, y-80, x+15, y)) }

// A scene feeds a Counter with frames of 640x480, ten a second.
type scene struct {
	*testing.T
	Counter
	size   image.Point
	frames int64
	alter  func(*mask.Frame)
	x, y   int
	events []command.Event
	told   int
}

func newScene(t *testing.T, source Source) *scene {
	s := &scene{T: t, size: image.Pt(640, 480), alter: func(*mask.Frame) {}}
	s.lay(source)
	return s
}

func (s *scene) lay(source Source) {
	s.Helper()
	layout, err := source.Layout()
	if err == nil {
		err = s.SetLayout(layout)
	}
	if err != nil {
		s.Fatal(err)
	}
}

// show sends n frames with those objects.
func (s *scene) show(n int, objects ...mask.Object) *scene {
	for range n {
		f := mask.Frame{
			Camera: "yard", Number: s.frames, PTS: time.Duration(s.frames) * frameTime, Width: 640, Height: 480,
			State: mask.Tracked, TrackedFrame: s.frames, Objects: objects,
		}.Resized(s.size)
		s.alter(&f)
		s.events = append(s.events, s.Step(f)...)
		s.frames++
	}
	return s
}

func (s *scene) at(x, y int) *scene {
	s.x, s.y = x, y
	return s.stand(1)
}

func (s *scene) stand(n int) *scene { return s.show(n, standing(s.x, s.y)) }

// walk goes to each x, y in turn, at 10 pixels a frame.
func (s *scene) walk(way ...int) *scene {
	for ; len(way) > 0; way = way[2:] {
		for s.x != way[0] || s.y != way[1] {
			s.at(s.x+min(max(way[0]-s.x, -10), 10), s.y+min(max(way[1]-s.y, -10), 10))
		}
	}
	return s
}

func (s *scene) hide(n int) *scene {
	return s.show(n, mask.Object{ID: 1, Name: "ann", Class: "person"})
}

// altered changes the frames that do sends.
func (s *scene) altered(alter func(*mask.Frame), do func()) *scene {
	was := s.alter
	s.alter = alter
	do()
	s.alter = was
	return s
}

func (s *scene) stale(n int) *scene {
	return s.altered(func(f *mask.Frame) { f.State, f.TrackedFrame = mask.Stale, -1 }, func() { s.show(n) })
}

func (s *scene) end() *scene {
	s.events = append(s.events, s.End()...)
	return s
}

func (s *scene) last() command.Event { return s.events[len(s.events)-1] }

// want checks the events since it was last called, as in "entered left:moved crossed:in".
func (s *scene) want(want string) *scene {
	s.Helper()
	var words []string
	for _, e := range s.events[s.told:] {
		words = append(words, strings.TrimSuffix(fmt.Sprint(e.Type, ":", e.Passage.Direction, e.Passage.Cause), ":"))
	}
	if got := strings.Join(words, " "); got != want {
		s.Errorf("by frame %d the events are %q, want %q", s.frames-1, got, want)
	}
	s.told = len(s.events)
	return s
}

func (s *scene) wantSpent(want time.Duration) {
	s.Helper()
	if got := *s.last().Passage.Duration; got != want {
		s.Errorf("the time spent is %v, want %v", got, want)
	}
}

// wantCounts checks all the counts, as in "gate 1 3 2, door 5 4": inside, entered and left, or in and out.
func (s *scene) wantCounts(want string) {
	s.Helper()
	var words []string
	counts := s.Counts()
	for _, z := range counts.Zones {
		words = append(words, fmt.Sprint(z.Name, " ", z.Occupancy, z.Entered, z.Left))
	}
	for _, l := range counts.Lines {
		words = append(words, fmt.Sprint(l.Name, " ", l.In, l.Out))
	}
	if got := strings.Join(words, ", "); got != want {
		s.Errorf("the counts are %q, want %q", got, want)
	}
}
