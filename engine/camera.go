package engine

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/internal/schedule"
	"masktrack/engine/mask"
)

// A Camera is one video's objects. Close is safe at any time; Track takes one call at a time.
type Camera struct {
	engine *Engine
	name   string
	pixels []byte // the model's picture, made when first needed

	// Guarded by the Engine's lock.
	objects []*object // in the order of their ids
	lastID  int
	account schedule.Account
	job     *schedule.Job[*job] // the latest
	closed  bool
}

// A Frame is one picture of a video, and the commands that are meant for it.
type Frame struct {
	Number        int64
	PTS           time.Duration // or mask.NoPTS
	Width, Height int
	Picture       Picture
	// Commands are carried out in order, whatever camera and frame they name. A command.Queue holds them until then.
	Commands []command.Command
}

// A Result is what became of a Frame.
type Result struct {
	Frame  mask.Frame
	Events []command.Event // a reply to each command, and what happened to the objects
}

// NewCamera starts a camera with no objects. The name is only copied to its results.
func (e *Engine) NewCamera(name string) *Camera { return &Camera{engine: e, name: name} }

// Track carries out a frame's commands, and finds the camera's objects on it. With no objects it costs nothing.
//
// It returns as soon as ctx is done, and leaves the model to finish with the frame, so that a seed on it is kept. With
// any error the result is mask.Stale, and still has a reply to every command.
func (c *Camera) Track(ctx context.Context, f Frame) (Result, error) {
	r := Result{Frame: mask.Frame{
		Camera: c.name, Number: f.Number, PTS: f.PTS, Width: f.Width, Height: f.Height, State: mask.Stale, TrackedFrame: -1,
	}}
	objects, j, err := c.submit(ctx, f, &r)
	if err != nil {
		for _, cmd := range f.Commands {
			c.emit(&r, cmd.Reply(fmt.Errorf("frame %d was not tracked: %w", f.Number, err)))
		}
		return r, err
	}
	if j != nil {
		if err := j.wait(ctx); err != nil {
			return r, err
		}
		if j.err != nil {
			return r, j.err
		}
	}
	r.Frame.State, r.Frame.TrackedFrame = mask.Tracked, f.Number
	for _, o := range objects {
		c.report(&r, o)
	}
	return r, nil
}

// submit carries out the commands and queues the frame's job, which is nil if there are no objects. If it fails, no
// command has been carried out.
func (c *Camera) submit(ctx context.Context, f Frame, r *Result) ([]*object, *job, error) {
	if f.Width <= 0 || f.Height <= 0 || f.Picture == nil {
		return nil, nil, fmt.Errorf("the frame has no picture, or its size %dx%d is empty", f.Width, f.Height)
	}
	e := c.engine
	busy, err := c.settle(ctx)
	if err != nil {
		return nil, nil, err
	}
	orders := prepare(f, e.size)
	if busy || slices.ContainsFunc(orders, func(o order) bool { return o.seed != nil }) {
		if c.pixels == nil {
			c.pixels = make([]byte, e.size*e.size*3)
		}
		if err := f.Picture.Scale(c.pixels, e.size, e.size, image.Rect(0, 0, f.Width, f.Height)); err != nil {
			return nil, nil, fmt.Errorf("scaling the picture: %w", err)
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if c.closed || e.closed {
		return nil, nil, ErrClosed
	}
	for _, o := range orders {
		c.carryOut(o, r)
	}
	if len(c.objects) == 0 {
		return nil, nil, nil
	}
	j := &job{pixels: c.pixels, done: make(chan struct{})}
	for _, o := range c.objects {
		if o.seeded {
			o.seed, j.tracks = nil, append(j.tracks, o)
		} else {
			j.seeds = append(j.seeds, o)
		}
	}
	c.job = e.jobs.Submit(&c.account, j, len(j.seeds), len(j.tracks))
	e.wake.Signal()
	return slices.Clone(c.objects), j, nil
}

// settle waits for a frame that an earlier Track left with the model, and reports whether there are objects.
func (c *Camera) settle(ctx context.Context) (busy bool, err error) {
	c.engine.mu.Lock()
	last, busy, closed := c.job, len(c.objects) > 0, c.closed || c.engine.closed
	c.engine.mu.Unlock()
	if closed {
		return false, ErrClosed
	}
	if last == nil {
		return busy, nil
	}
	if err := last.Data.wait(ctx); err != nil {
		return false, err
	}
	if errors.Is(last.Data.err, ErrClosed) { // the worker may still be reading its picture
		return false, ErrClosed
	}
	return busy, nil
}

// wait returns nil once the job has ended, even if ctx is done too.
func (j *job) wait(ctx context.Context) error {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
	select {
	case <-j.done:
		return nil
	default:
		return ctx.Err()
	}
}

// Close frees the camera's objects and ends its Track with ErrClosed. It does not wait for the model.
func (c *Camera) Close() {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.job != nil {
		e.finish(c.job, ErrClosed)
	}
	// A slot can be given away even while a step writes it: its next owner's seed comes in a later step.
	for _, o := range c.objects {
		e.slots.Return(o.found.Slot)
	}
	c.objects, c.closed = nil, true
}

// emit adds an event about this camera and frame.
func (c *Camera) emit(r *Result, event command.Event) {
	event.Camera, event.Frame = c.name, new(r.Frame.Number)
	r.Events = append(r.Events, event)
}
