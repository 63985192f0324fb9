package engine

import (
	"cmp"
	"context"
	"image"
	"slices"

	"masktrack/engine/internal/search"
)

// A frame is tracked in rounds. In the first, every object is looked for where it is expected. Those whose results call
// for another view go on to the next.

// follow finds the objects on a frame.
func (c *Camera) follow(ctx context.Context, f Frame, objects []*object) error {
	objects, err := c.welcome(ctx, f, objects)
	if err != nil {
		return err
	}
	sought, err := c.unspared(f, withDecoys(objects))
	if err != nil {
		return err
	}
	var first, wary []*object
	for _, o := range sought {
		if o.erased = nil; o.wary() {
			wary = append(wary, o)
		} else {
			first = append(first, o)
		}
	}
	if err := c.seek(ctx, f.Picture, f.size(), first...); err != nil {
		return err
	}
	for _, o := range wary {
		o.erased = c.lookAlikes(f, o)
	}
	if err := c.seek(ctx, f.Picture, f.size(), wary...); err != nil {
		return err
	}
	for _, o := range sought {
		if err := c.question(ctx, f, o); err != nil {
			return err
		}
	}
	if c.engine.ready.Search == near {
		c.standDown(objects)
		if err := c.keepMoment(f, sought); err != nil {
			return err
		}
	}
	return c.watchSteady(f, sought)
}

// seek looks for objects on a picture, starting where their trails lead.
func (c *Camera) seek(ctx context.Context, picture Picture, size image.Point, objects ...*object) error {
	for _, o := range objects {
		o.attempt = c.engine.policy.First(&o.trail, size)
	}
	return c.rounds(ctx, picture, objects...)
}

// rounds makes the objects' attempts, until none calls for another.
func (c *Camera) rounds(ctx context.Context, picture Picture, objects ...*object) error {
	objects = slices.Clone(objects)
	for attempts := 1; len(objects) > 0; attempts++ {
		if err := c.submit(picture, objects); err != nil {
			return err
		}
		if err := c.await(ctx); err != nil {
			return err
		}
		if err := c.failure(); err != nil {
			return err
		}
		c.round = nil
		objects = slices.DeleteFunc(objects, func(o *object) bool { return !o.judge(c.engine.policy, attempts) })
	}
	return nil
}

// submit starts a round. An object shares the view of an older one if that serves it, and never the other way round, so
// that adding an object cannot change the views of those already there.
func (c *Camera) submit(picture Picture, objects []*object) error {
	var jobs []*job
	for _, o := range objects {
		i := slices.IndexFunc(jobs, func(j *job) bool { return slices.Equal(j.erased, o.erased) && j.view.Serves(o.attempt) })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, &job{view: o.attempt.View, erased: o.erased, done: make(chan struct{})})
		}
		if j := jobs[i]; o.seed != nil {
			j.seeds, j.prompts = append(j.seeds, o), append(j.prompts, o.seed.in(j.view))
		} else {
			j.tracks = append(j.tracks, o)
		}
	}
	for i, j := range jobs { // the model starts on one view while the next is scaled
		if err := c.engine.show(j, picture, func(size int) []byte { return c.buffer(i, size) }); err != nil {
			return err
		}
		if err := c.queue(j); err != nil {
			return err
		}
	}
	return nil
}

// buffer is memory for a round's i'th picture, kept from frame to frame.
func (c *Camera) buffer(i, size int) []byte {
	for i >= len(c.pictures) {
		c.pictures = append(c.pictures, nil)
	}
	c.pictures[i] = slices.Grow(c.pictures[i][:0], size)[:size]
	return c.pictures[i]
}

func (c *Camera) queue(j *job) error {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.closed || e.closed {
		j.releaseFrame()
		return ErrClosed
	}
	j.camera, c.round = c, append(c.round, j)
	e.jobs.Submit(&c.account, j.view.Lane, j, len(j.seeds), len(j.tracks))
	e.wake.Signal()
	return nil
}

// await returns nil once the round's jobs have ended, even if ctx is done too.
func (c *Camera) await(ctx context.Context) error {
	for _, j := range c.round {
		select {
		case <-j.done:
		case <-ctx.Done():
		}
		select {
		case <-j.done:
		default:
			return ctx.Err()
		}
	}
	return nil
}

// failure is the first error in a round that has ended.
func (c *Camera) failure() (err error) {
	for _, j := range c.round {
		err = cmp.Or(err, j.err)
	}
	return err
}

// judge takes in what the model has found, and reports whether the object needs another attempt at this frame.
func (o *object) judge(policy *search.Policy, attempts int) (again bool) {
	if o.seed != nil && o.seed.Mask != nil && o.seed.corrections == nil {
		o.mask = o.seed.Mask
	} else {
		o.mask = o.found.Mask()
		o.attempt, again = policy.Again(&o.trail, o.found.View, o.mask, attempts)
	}
	switch size := o.found.View.Frame; {
	case o.found.Glance:
	case !again && o.seed == nil && o.mask != nil && o.adrift(),
		!again && o.seed == nil && o.seen.holds(size) && policy.Doubts(&o.wariness, &o.trail, o.mask, o.found.Presence, size):
		o.mask, o.newcomer = nil, o.mask
	case !again:
		o.record(policy)
	case o.seed != nil && o.seed.onlyClicks() && o.mask != nil && o.found.View.Whole():
		// The box carries what the clicks meant in the whole picture over to the closer view.
		b := o.mask.Box
		o.seed.Box = &[4]float64{float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)}
	}
	return again
}

// record takes in the last attempt at a frame.
func (o *object) record(policy *search.Policy) {
	trimmed := o.decoy != nil && o.restrain()
	if o.seed == nil && o.mask != nil {
		if short := policy.Weigh(&o.wariness, &o.trail, o.mask, o.found.Presence, o.found.View.Frame); short > 0 {
			o.mask, o.found.Presence = nil, -short // so that its score says hidden too
		}
	}
	o.trail.Record(o.mask, o.found.Quality, o.found.View.Frame)
	switch s := o.seed; {
	case s == nil:
		// The published model remembers every frame, so a long absence pushes out what the object looks like.
		if o.mask != nil && !trimmed || !o.found.Lasting {
			o.found.Keep()
		}
	case s.tracked:
		s.frame, o.latest = o.frame, s
		o.found.Keep()
	default:
		s.frame, o.origin, o.latest, o.path, o.wariness = o.frame, s, s, search.Path{}, search.Wariness{}
	}
	o.path.Add(o.frame, o.mask, &o.trail)
	if o.seed != nil { // the user's word outweighs what was known
		o.seed, o.seen, o.calm = nil, nil, calmEnough
		o.wariness.Settle()
	}
}
