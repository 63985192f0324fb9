package element

import (
	"image"
	"sync"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/pointer"
	"masktrack/engine/mask"
)

// clicksQuery is how maskoverlay asks whether a masktrack upstream acts on clicks.
const clicksQuery = "masktrack-navigation"

// briefPress is the longest that a click still means the frame of its press, which later may have left the history.
const briefPress = 500 * time.Millisecond

// clicks follows the mouse on one camera's picture.
type clicks struct {
	mu      sync.Mutex // a tee may bring the events of several windows
	mouse   pointer.Mouse
	pressed mask.Frame // what was on show when a button last went down
	since   time.Time
}

// navigate gives the camera the command that a navigation event completes, if any.
func (c *camera) navigate(event gstc.Event) {
	e, ok := event.Navigation()
	if !ok || !c.tracker.settings().navigation {
		return
	}
	shown, ok := c.shown()
	if !ok {
		return
	}
	if gesture, frame, ok := c.clicks.follow(e, shown); ok {
		if cmd, ok := gesture.Command(frame); ok {
			c.submit(cmd)
		}
	}
}

// follow returns a finished gesture and the frame that it means. A click is aimed as the button goes down, and a box
// is fitted until it comes up.
func (k *clicks) follow(e pointer.Event, shown mask.Frame) (pointer.Gesture, mask.Frame, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if e.Kind == pointer.Press {
		k.pressed, k.since = shown, time.Now()
	}
	gesture, ok := k.mouse.Handle(e, image.Pt(shown.Width, shown.Height), time.Now())
	if gesture.Box.Empty() && time.Since(k.since) < briefPress {
		shown = k.pressed
	}
	return gesture, shown, ok
}
