package worker

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"sync"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// people is what a camera follows while they are to be hidden.
const people = "person"

// A trackedFrame is a camera's frame and its result. Its pixels leave the worker only through develop and developFor.
type trackedFrame struct {
	frame     *media.Frame
	result    mask.Frame
	private   bool
	lookedOut bool        // the camera was following people when the frame went in
	drawn     *mask.Frame // what an overlay shows, if not its own result
}

var painters = sync.Pool{New: func() any { return new(overlay.Painter) }}

// develop returns a copy of the picture for the caller to close. A private camera's people are hidden in every view.
func (s trackedFrame) develop(view restream.View) (*media.Frame, error) {
	frame, err := s.frame.Copy()
	if err != nil {
		return nil, err
	}
	painter := painters.Get().(*overlay.Painter)
	defer painters.Put(painter)
	if s.private || view == restream.Hidden {
		var known mask.Frame // which hides everything
		if s.lookedOut && s.result.Watched {
			known = s.result
		}
		painter.Hide(frame.Picture, known, overlay.DefaultPrivacy())
	}
	if drawn := cmp.Or(s.drawn, &s.result); view == restream.Overlay {
		if drawn.Describes(frame.Size()) {
			painter.Draw(frame.Picture, drawn.Objects, overlay.DefaultStyle())
		}
		painter.DrawCounts(frame.Picture, drawn.Counts)
	}
	return frame, nil
}

// developFor is develop, for a plain picture that will be shown at a size. A GPU shrinks it first, where that leaves less
// to download. A private camera's comes down whole, since people are hidden at the size of their masks.
func (s trackedFrame) developFor(size image.Point) (*media.Frame, error) {
	if !s.private && s.frame.OnGPU() && 3*size.X <= 2*s.size().X { // RGB takes twice the bytes of NV12
		if small, err := s.frame.Shrink(size); err == nil { // or else the pool has not taken it
			return small, nil
		}
	}
	return s.develop(restream.Plain)
}

func (s trackedFrame) size() image.Point { return s.frame.Size() }

func (s trackedFrame) share() (_ trackedFrame, err error) {
	s.frame, err = s.frame.Share()
	return s, err
}

func (s trackedFrame) close() {
	if s.frame != nil {
		s.frame.Close()
	}
}

// A lookout knows which frames went in while the camera followed people. Some are always on their way through.
type lookout struct {
	on    bool
	since media.Mark
}

func (l *lookout) set(on bool, now media.Mark) {
	if on != l.on {
		*l = lookout{on, now}
	}
}

func (l *lookout) covers(frame *media.Frame) bool { return l.on && l.since.Precedes(frame) }

// withPeople adds them to a follow. If that makes it too long, which the element would ignore, its last phrases go.
func withPeople(follow string) (with string, leftOut []string) {
	phrases, _ := command.Phrases("follow", follow)
	if slices.Contains(phrases, people) {
		return follow, nil
	}
	for n := len(phrases); ; n-- {
		with = strings.Join(append([]string{people}, phrases[:n]...), ",")
		if _, err := command.Phrases("follow", with); err == nil {
			return with, phrases[n:]
		}
	}
}

// veil has a camera's frames hidden for as long as it may have been made private.
func (c *camera) veil() {
	why := c.handle.MayShow()
	if veiled := why != nil && !c.private; veiled != c.veiled {
		if c.veiled = veiled; veiled {
			c.screen.veil() // it may be long until the next frame
			c.log.Info("hiding the camera's video", "reason", why)
		}
	}
}
