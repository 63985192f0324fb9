package engine

import (
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/schedule"
)

// A job is one frame of one camera. Until done is closed, its picture and objects are the worker's.
type job struct {
	pixels        []byte
	seeds, tracks []*object
	err           error
	done          chan struct{}
}

// work runs steps until the Engine is closed.
func (e *Engine) work(r *runner.Runner) {
	for {
		step, ok := e.next()
		if !ok {
			return
		}
		err := guard(func() error { return run(r, step) })
		e.record(step, err, r.Times)
	}
}

// next waits for a step.
func (e *Engine) next() (step schedule.Step[*job], ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for !e.closed {
		if step = e.jobs.Next(); len(step.Items) > 0 {
			return step, true
		}
		e.wake.Wait()
	}
	return step, false
}

func run(r *runner.Runner, step schedule.Step[*job]) error {
	switch step.Kind {
	case schedule.Encode:
		pictures := make([]runner.Picture, len(step.Items))
		for i, item := range step.Items {
			pictures[i] = runner.Picture{Pixels: item.Data.pixels, Row: item.Row}
		}
		return r.Encode(pictures)
	case schedule.Seed:
		item := step.Items[0]
		o := item.Data.seeds[item.Index]
		err := r.Seed(runner.Target{Object: &o.found, Row: item.Row}, o.seed.forModel)
		o.seeded = err == nil
		return err
	default:
		targets := make([]runner.Target, len(step.Items))
		for i, item := range step.Items {
			targets[i] = runner.Target{Object: &item.Data.tracks[item.Index].found, Row: item.Row}
		}
		return r.Track(targets)
	}
}

// record ends the jobs that a step has completed or failed.
func (e *Engine) record(step schedule.Step[*job], err error, times runner.Times) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stats = Stats{Stage(times.Frame), Stage(times.Prompt), Stage(times.Track), Stage(times.Memorize)}
	for _, item := range step.Items {
		if err != nil || item.Complete() {
			e.finish(item.Job, err)
		}
	}
}

// finish ends a job, unless it has ended. The lock must be held.
func (e *Engine) finish(j *schedule.Job[*job], err error) {
	if e.jobs.Remove(j) {
		j.Data.err = err
		close(j.Data.done)
	}
}
