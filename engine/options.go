package engine

import "time"

// DefaultHold is the Hold of Options that have none.
const DefaultHold = 3 * time.Second

// Options are a Camera's own settings. The zero value is ready to use.
type Options struct {
	// Lasting suits objects that are followed for hours: nothing enters an object's memory while it is hidden, it is
	// then looked for less and less often, it keeps its mask at no cost while its part of the picture does not change, and
	// its seed never counts as older than the model was trained on. Only search=whole, which is otherwise the published model, can do without it.
	Lasting bool
	// DropAfter, if set, drops an object that has been hidden for so long, by the frames' Elapsed.
	DropAfter time.Duration
	// Hold is how long an object that a series of Looks has started is kept with no detection to confirm it.
	Hold time.Duration
	// FillHoles, if set, fills each hole of at most so many of the frame's pixels in the masks that are reported.
	FillHoles int
	// NoOverlap reports a pixel that several masks cover only in that of the object which the model is surest of there.
	NoOverlap bool
	// Priority is the camera's share of a busy model, against the default of 1.
	Priority float64
	// Likenesses has a command.Learned event sent for each object now and then, for a restored seed to carry.
	Likenesses bool
}

// SetOptions takes effect on the next frame. It is safe at any time.
func (c *Camera) SetOptions(o Options) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	c.wanted, c.account.Priority = o, o.Priority
}
