package browsertest

import (
	"fmt"
	"time"
)

// Fingers go in where a touch screen's would, so it is the browser that makes a tap, a scroll or a zoom of them. Their
// events carry their own times, so a slow machine turns no swipe into a hold.

// touch puts a finger down at the start of each stroke, holds them, moves them to the ends, and lifts them.
func (b *Browser) touch(hold time.Duration, strokes ...[2][2]float64) {
	b.tb.Helper()
	const steps, step = 6, 20 * time.Millisecond
	lasts := hold + (steps+1)*step
	b.Await(fmt.Sprint("performance.now() > ", lasts.Milliseconds())) // no event can be older than its page
	now := time.Now().Add(-lasts)
	send := func(action string, share float64, strokes ...[2][2]float64) {
		fingers := []object{}
		for id, s := range strokes {
			fingers = append(fingers, object{"id": id, "x": s[0][0] + share*(s[1][0]-s[0][0]), "y": s[0][1] + share*(s[1][1]-s[0][1])})
		}
		b.devTools("Input.dispatchTouchEvent", object{"type": action, "touchPoints": fingers, "timestamp": float64(now.UnixMicro()) / 1e6})
	}
	send("touchStart", 0, strokes...)
	now = now.Add(hold)
	for i := 1.0; i <= steps; i++ {
		now = now.Add(step)
		send("touchMove", i/steps, strokes...)
	}
	now = time.Now().Add(step * 5) // they have come to rest, and fling nothing
	send("touchEnd", 1)
}

// Tap taps a pixel.
func (t Tile) Tap(x, y float64) {
	t.b.tb.Helper()
	at := t.onScreen(x, y)
	t.b.call("POST", "/actions", object{"actions": []object{{
		"type": "pointer", "id": "finger", "parameters": object{"pointerType": "touch"},
		"actions": []object{{"type": "pointerMove", "x": at[0], "y": at[1]}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}},
	}}}, nil)
}

// Swipe moves a finger from one pixel to another, after it has been held still for some time.
func (t Tile) Swipe(hold time.Duration, x0, y0, x1, y1 float64) {
	t.b.tb.Helper()
	t.b.touch(hold, [2][2]float64{t.onScreen(x0, y0), t.onScreen(x1, y1)})
}

// Pinch spreads two fingers from the middle of the picture.
func (t Tile) Pinch() {
	t.b.tb.Helper()
	at := func(share float64) [2]float64 { return t.onScreen(share*t.width, t.height/2) }
	t.b.touch(0, [2][2]float64{at(0.4), at(0.05)}, [2][2]float64{at(0.6), at(0.95)})
}
