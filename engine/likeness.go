package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/search"
)

// A likeness is enough of an object's memory for another Camera to know it again. It holds the model's features, and no pixels.
type likeness struct {
	Model   uint32  // the digest of the weights, to which alone the traces mean anything
	Usual   float32 // how sure the model has been of it
	Colours colours
	Traces  []runner.Trace
}

// An object's likeness is given when it is prompted, soon again, when it is known how sure the model is of it, and then seldom.
const (
	firstLesson = 2 * time.Second
	nextLessons = 30 * time.Second
	clearView   = 0.5 // the quality from which a mask is worth remembering
)

// A lesson says when an object's likeness was last given.
type lesson struct {
	prompt *seed // its latest then
	frame  int64 // the newest in its bank then
	next   time.Duration
}

// learn adds a Learned event for each object that is due one. A parked object never is. One that fails is tried again.
func (c *Camera) learn(ctx context.Context, f Frame, objects []*object, r *Result) {
	if !c.options.Likenesses {
		return
	}
	due := slices.DeleteFunc(slices.Clone(objects), func(o *object) bool {
		return o.mask == nil || o.latest == o.lesson.prompt &&
			(f.Elapsed < o.lesson.next || o.found.Newest() == o.lesson.frame || o.found.Quality < clearView)
	})
	for _, o := range due {
		l, places := likeness{Model: c.engine.digest, Usual: o.wariness.Usual()}, o.found.Essentials()
		var err error
		if l.Colours, err = coloursOf(f.Picture, o.mask); err != nil {
			return
		}
		if c.onModel(ctx, func(r *runner.Runner) (err error) { l.Traces, err = r.Export(places); return err }) != nil {
			return
		}
		wait := nextLessons
		if o.latest != o.lesson.prompt {
			wait = firstLesson
		}
		o.lesson = lesson{o.latest, o.found.Newest(), f.Elapsed + wait}
		event := o.event(command.Learned)
		event.Likeness, _ = json.Marshal(l) // its numbers are finite
		c.emit(r, event)
	}
}

// recollect puts a likeness in an object's bank, and reports whether that was possible.
func (c *Camera) recollect(ctx context.Context, o *object, data []byte) (bool, error) {
	var l likeness
	if json.Unmarshal(data, &l) != nil || l.Model != c.engine.digest {
		return false, nil
	}
	var found runner.Object
	var misfit bool
	slot := o.found.Slot
	err := c.onModel(ctx, func(r *runner.Runner) (err error) {
		found, err = r.Import(slot, l.Traces)
		if misfit = errors.Is(err, runner.ErrMisfit); misfit {
			return nil
		}
		return err
	})
	if err != nil || misfit {
		return false, err
	}
	o.found, o.wariness, o.colours = found, search.Adrift(l.Usual), l.Colours
	return true, nil
}

// onModel runs a short task between the model's steps. After an error it may be running still.
func (c *Camera) onModel(ctx context.Context, run func(*runner.Runner) error) error {
	return c.startTask(ctx, &job{task: func(r *runner.Runner, _ int) error { return run(r) }}, 1).wait(ctx)
}
