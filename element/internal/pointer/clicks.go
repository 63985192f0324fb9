package pointer

import (
	"image"
	"sync"
	"time"

	"masktrack/engine/mask"
)

// Query is how maskoverlay asks whether a masktrack upstream acts on clicks.
const Query = "masktrack-navigation"

// briefPress is the longest that a click still means the frame of its press, which later may have left the history.
const briefPress = 500 * time.Millisecond

// Clicks follows the mouse on one camera's picture.
type Clicks struct {
	mu      sync.Mutex // a tee may bring the events of several windows
	mouse   Mouse
	pressed mask.Frame // what was on show when a button last went down
	since   time.Time
}

// Follow returns a finished gesture and the frame that it means. A click is aimed as the button goes down, and a box
// is fitted until it comes up.
func (k *Clicks) Follow(e Event, shown mask.Frame) (Gesture, mask.Frame, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if e.Kind == Press {
		k.pressed, k.since = shown, time.Now()
	}
	gesture, ok := k.mouse.Handle(e, image.Pt(shown.Width, shown.Height), time.Now())
	if gesture.Box.Empty() && time.Since(k.since) < briefPress {
		shown = k.pressed
	}
	return gesture, shown, ok
}
