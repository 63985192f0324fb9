// Package pointer turns what the mouse and keyboard do in a video window into gestures, and gestures into commands
// and marks on the picture.
package pointer

import (
	"image"
	"time"
)

// A Kind is what happened in an Event.
type Kind int

// The kinds of Event.
const (
	Move Kind = iota
	Press
	Release
	KeyDown
	KeyUp
)

// State is the keys and buttons that are held, as the bits of a GstNavigationModifierType.
type State uint32

// The parts of a State that matter here.
const (
	Shift    State = 1 << 0
	Control  State = 1 << 2
	LeftHeld State = 1 << 8
)

// The buttons. X and GTK number the right one 3 and Qt numbers it 2, so both count as that.
const leftButton, qtRightButton, rightButton = 1, 2, 3

// An Event is a navigation event.
type Event struct {
	Kind   Kind
	At     image.Point // in the picture's pixels, though it may lie outside
	Button int
	Key    string // an X keysym's name
	State  State  // some sinks, such as glimagesink, always leave it 0
}

// modifierKeys are the keys that a Mouse follows.
var modifierKeys = map[string]State{"Shift_L": Shift, "Shift_R": Shift, "Control_L": Control, "Control_R": Control}

// patience is how long a drag lasts with no news of it. compositor passes on only what happens inside a tile, so a
// drag that leaves its tile has no release.
const patience = 5 * time.Second

// A Mouse follows the events of one picture. The zero value is ready to use. It is not safe for concurrent use.
type Mouse struct {
	stateful bool  // the sink fills in State, which unlike keys cannot miss a release in another window
	keys     State // the modifiers that key events have left held
	drag     *drag // nil while the left button is up
}

type drag struct {
	action   Action
	from, to image.Point
	heard    time.Time
	lapsed   bool // a move has said that the button is up
}

// Handle takes an event on a picture of the given size, and returns the gesture that it completes, if any.
func (m *Mouse) Handle(e Event, size image.Point, now time.Time) (Gesture, bool) {
	m.stateful = m.stateful || e.State != 0
	if m.drag != nil && now.Sub(m.drag.heard) > patience {
		m.drag = nil
	}
	switch e.Kind {
	case KeyDown:
		m.keys |= modifierKeys[e.Key]
		if e.Key == "Escape" {
			m.drag = nil
		}
	case KeyUp:
		m.keys &^= modifierKeys[e.Key]
	case Move:
		m.move(e, now)
	case Press:
		return m.press(e, now)
	case Release:
		if d := m.drag; d != nil && e.Button == leftButton {
			m.drag = nil
			return stroke(d.action, d.from, e.At, size)
		}
	}
	return Gesture{}, false
}

// Dragging returns the box that is being dragged, if a release now would use one.
func (m *Mouse) Dragging(size image.Point, now time.Time) (Gesture, bool) {
	d := m.drag
	if d == nil || d.lapsed || now.Sub(d.heard) > patience {
		return Gesture{}, false
	}
	g, ok := stroke(d.action, d.from, d.to, size)
	return g, ok && !g.Box.Empty()
}

func (m *Mouse) press(e Event, now time.Time) (Gesture, bool) {
	switch e.Button {
	case leftButton:
		m.drag = &drag{action: m.action(e), from: e.At, to: e.At, heard: now}
	case rightButton, qtRightButton:
		if m.drag == nil || m.drag.lapsed {
			return Gesture{Action: Drop, At: e.At}, true
		}
		m.drag = nil
	}
	return Gesture{}, false
}

// move gives up a drag whose release went elsewhere, but only on the second move that shows it: ximagesink sends
// the last move of each 50 ms ahead of that time's releases.
func (m *Mouse) move(e Event, now time.Time) {
	switch d := m.drag; {
	case d == nil:
	case d.lapsed:
		m.drag = nil
	default:
		d.to, d.heard, d.lapsed = e.At, now, m.stateful && e.State&LeftHeld == 0
	}
}

func (m *Mouse) action(e Event) Action {
	held := m.keys
	if m.stateful {
		held = e.State
	}
	switch {
	case held&Control != 0:
		return Exclude
	case held&Shift != 0:
		return Include
	}
	return Seed
}

// Begins reports whether the event starts a click or a drag.
func (e Event) Begins() bool { return e.Kind == Press && e.Button == leftButton }
