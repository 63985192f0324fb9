package pointer

import (
	"image"
	"slices"
	"sync"
	"time"
)

const (
	markLife = 700 * time.Millisecond
	maxMarks = 16 // clicks add up while the video is paused
)

// Feedback is what a picture shows of the mouse. The zero value is ready to use, from any threads.
type Feedback struct {
	mu    sync.Mutex
	mouse Mouse
	size  image.Point // of the latest picture
	marks []mark
}

// A mark is a finished gesture. Its time runs from when it is first shown, so that slow video does not miss it.
type mark struct {
	Gesture
	shown time.Time
}

// Handle takes an event. A Drop leaves no mark: its object goes.
func (f *Feedback) Handle(e Event, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if g, ok := f.mouse.Handle(e, f.size, now); ok && g.Action != Drop {
		f.marks = append(f.marks[max(len(f.marks)-maxMarks+1, 0):], mark{Gesture: g})
	}
}

// Show returns the gestures to draw on the next picture: those just finished, and the box that is being dragged.
func (f *Feedback) Show(size image.Point, now time.Time) (gestures []Gesture) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.size = size
	f.marks = slices.DeleteFunc(f.marks, func(m mark) bool { return !m.shown.IsZero() && now.Sub(m.shown) > markLife })
	for i := range f.marks {
		if f.marks[i].shown.IsZero() {
			f.marks[i].shown = now
		}
		gestures = append(gestures, f.marks[i].Gesture)
	}
	if g, ok := f.mouse.Dragging(size, now); ok {
		gestures = append(gestures, g)
	}
	return gestures
}
