package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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

	// These belong to Track, as do the objects' own fields.
	options  Options
	round    []*job    // with the model, or ended and not yet taken in
	pictures [][]byte  // for a round's views
	departed []*object // a little of those that were let go last

	// Guarded by the Engine's lock.
	objects []*object // in the order of their ids
	wanted  Options
	lastID  int
	account schedule.Account
	closed  bool
}

// A Frame is one picture of a video, and the commands that are meant for it.
type Frame struct {
	Number        int64
	PTS           time.Duration // or mask.NoPTS
	Width, Height int
	Picture       Picture
	// Elapsed is the frame's time on any clock that never jumps. Only Options.DropAfter and Looks need it.
	Elapsed time.Duration
	// Late marks a frame that is no newer than one already tracked. Only the objects that its commands prompt are looked
	// for and reported, with those that are still behind it. So an object can be seeded in the past, and catch up.
	Late bool
	// Commands are carried out in order, whatever camera and frame they name. A command.Queue holds them until then.
	// A find is refused: ask a Finder, and give its answer as a Look.
	Commands []command.Command
	// Looks are taken in after the Commands, and matched with where the objects are on this frame, also if it is Late.
	Looks []Look
}

// A Result is what became of a Frame.
type Result struct {
	Frame  mask.Frame
	Events []command.Event // a reply to each command, and what happened to the objects

	// These concern the Looks that answer no command.
	Started []int // the ids of the objects that they have started or corrected, and of theirs that have reappeared
	Full    error // ErrFull, if something was left out for lack of a slot
}

// NewCamera starts a camera with no objects. The name is only copied to its results.
func (e *Engine) NewCamera(name string) *Camera { return &Camera{engine: e, name: name} }

// Track carries out a frame's commands, and finds the camera's objects on it. With no objects it costs nothing.
//
// It returns as soon as ctx is done, and leaves the model to finish with the frame, so that a seed on it is kept. With
// any error the result is mask.Stale, and still has a reply to every command. An object whose seed was accepted, but
// did not reach the model because of the error, is dropped on the next frame.
func (c *Camera) Track(ctx context.Context, f Frame) (Result, error) {
	r := Result{Frame: mask.Frame{
		Camera: c.name, Number: f.Number, PTS: f.PTS, Width: f.Width, Height: f.Height, State: mask.Stale, TrackedFrame: -1,
	}}
	objects, err := c.begin(ctx, f, &r)
	if err != nil {
		for _, cmd := range f.Commands {
			c.emit(&r, cmd.Reply(f.untracked(ctx, err)))
		}
	} else {
		err = c.follow(ctx, f, objects)
	}
	if err != nil {
		c.refuse(ctx, f, f.Looks, &r, err)
		return r, err
	}
	if objects, err = c.sight(ctx, f, objects, &r); err != nil {
		return r, err
	}
	r.Frame.State, r.Frame.TrackedFrame = mask.Tracked, f.Number
	c.clean(objects)
	for _, o := range objects {
		c.report(&r, o, f.Elapsed)
	}
	c.learn(ctx, f, objects, &r)
	return r, nil
}

// begin carries out a frame's commands, and returns the objects to find. If it fails, none has been carried out.
func (c *Camera) begin(ctx context.Context, f Frame, r *Result) ([]*object, error) {
	if f.Width <= 0 || f.Height <= 0 || f.Picture == nil {
		return nil, fmt.Errorf("the frame has no picture, or its size %dx%d is empty", f.Width, f.Height)
	}
	if err := c.settle(ctx); err != nil {
		return nil, err
	}
	orders, e := prepare(f), c.engine
	if err := c.survey(ctx, f, orders); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.closed || e.closed {
		return nil, ErrClosed
	}
	// A seed that an error kept from the model cannot be tried on another frame. Nor can a correction.
	for _, o := range c.remove(func(o *object) bool { return o.seed != nil && !o.seed.tracked }) {
		c.emit(r, o.event(command.Dropped))
	}
	for _, o := range c.objects {
		if o.seed = nil; o.newcomer != nil { // and its frame is gone before it could be questioned
			o.turnDown(e.policy)
		}
	}
	c.options = c.wanted
	c.options.Hold = cmp.Or(c.options.Hold, DefaultHold)
	c.options.Lasting = c.options.Lasting || e.ready.Search == near
	for _, o := range orders {
		c.carryOut(o, f, r)
	}
	for _, o := range c.remove(func(o *object) bool { return o.goneFor(f.Elapsed, c.options.DropAfter) }) {
		c.emit(r, o.event(command.Dropped))
	}
	return slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool {
		return f.Late && o.seed == nil && o.frame >= f.Number
	}), nil
}

// settle takes in a round that an earlier Track left with the model. Its frame is gone, so there is no second attempt.
func (c *Camera) settle(ctx context.Context) error {
	if err := c.await(ctx); err != nil {
		return err
	}
	for _, j := range c.round {
		if errors.Is(j.err, ErrClosed) { // the worker may still be using its objects
			return ErrClosed
		}
		for _, o := range slices.Concat(j.seeds, j.tracks) {
			if j.err == nil {
				o.judge(c.engine.policy, math.MaxInt)
			}
		}
	}
	c.round = nil
	return nil
}

// Close frees the camera's objects and ends its Track with ErrClosed. It does not wait for the model.
func (c *Camera) Close() {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, j := range e.jobs.Jobs() {
		if j.Data.camera == c {
			e.finish(j, ErrClosed)
		}
	}
	// A slot can be given away even while a step writes it: its next owner's seed comes in a later step.
	c.remove(func(*object) bool { return true })
	e.releaseMoments(c)
	c.closed = true
}

// emit adds an event about this camera and frame.
func (c *Camera) emit(r *Result, event command.Event) {
	event.Camera, event.Frame = c.name, new(r.Frame.Number)
	r.Events = append(r.Events, event)
}
