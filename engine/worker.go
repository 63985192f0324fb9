package engine

import (
	"cmp"

	"masktrack/engine/internal/frames"
	"masktrack/engine/internal/hook"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/schedule"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// A job is one view of a camera's frame. Until done is closed, its picture and objects are the worker's.
type job struct {
	camera        *Camera
	view          search.View
	pixels        []byte
	order         *frames.Order // instead of those. Changes need the Engine's lock
	erased        []*mask.Mask  // from the view
	seeds, tracks []*object
	prompts       []runner.Prompt                       // for each of the seeds
	task          func(r *runner.Runner, row int) error // of a still, instead of objects
	err           error
	out           int   // its items in steps that are not back yet
	failure       error // of one that is, which becomes err once they all are
	done          chan struct{}
}

// A started step has been queued on the device.
type started struct {
	schedule.Step[*job]
	wait func() error
}

// work starts steps until the Engine is closed. Another goroutine waits for them, so that the next can be packed and sent
// meanwhile. Between steps it carries the self-test on.
func (e *Engine) work(r *runner.Runner) {
	queued, drained := make(chan started, r.Plan.StepsInFlight()), make(chan struct{})
	go func() {
		defer close(drained)
		for s := range queued {
			err := guard(s.wait)
			e.record(s.Step, err, r.Times())
		}
	}()
	for {
		step, ok := e.next(r)
		if !ok {
			break
		}
		if len(step.Items) > 0 {
			hook.Step.Run()
			s := started{Step: step}
			if err := guard(func() error { s.wait = startStep(r, step); return nil }); err != nil {
				s.wait = done(err)
			}
			queued <- s
		}
		if r.Unproven() {
			e.prove(r)
		}
	}
	close(queued)
	<-drained
}

// next waits until the device has room for a step, and only then chooses one, so that its batch is as full as can be.
// While the self-test has more to do, it may give an empty one.
func (e *Engine) next(r *runner.Runner) (step schedule.Step[*job], ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for ; !e.closed; e.wake.Wait() {
		if e.out == r.Plan.StepsInFlight() {
			continue
		}
		if step = e.jobs.Next(); len(step.Items) > 0 {
			e.out++
			for _, item := range step.Items {
				item.Data.out++
			}
			return step, true
		}
		if r.Unproven() && !e.putOff {
			return step, true
		}
	}
	return step, false
}

// startStep queues a step. Prompts take several runs with decisions between them, so those are done when it returns.
func startStep(r *runner.Runner, step schedule.Step[*job]) (wait func() error) {
	switch step.Kind {
	case schedule.Encode:
		pictures := make([]runner.Picture, len(step.Items))
		for i, item := range step.Items {
			pictures[i] = runner.Picture{Pixels: item.Data.pixels, Order: item.Data.order, Row: item.Row}
		}
		return r.Encode(step.Lane, pictures).Wait
	case schedule.Seed:
		item := step.Items[0]
		target := runner.Target{Object: &item.Data.seeds[item.Index].found, In: item.Data.view, Row: item.Row}
		if item.Data.seeds[item.Index].seed.tracked {
			return done(r.Refine(target, item.Data.prompts[item.Index].Corrections))
		}
		return done(r.Seed(target, item.Data.prompts[item.Index]))
	case schedule.Task:
		return done(step.Items[0].Data.task(r, step.Items[0].Row))
	default:
		targets := make([]runner.Target, len(step.Items))
		for i, item := range step.Items {
			targets[i] = runner.Target{Object: &item.Data.tracks[item.Index].found, In: item.Data.view, Row: item.Row}
		}
		return r.Track(targets).Wait
	}
}

func done(err error) func() error { return func() error { return err } }

// record ends the jobs that a step has completed or failed.
func (e *Engine) record(step schedule.Step[*job], err error, times runner.Times) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stats = Stats{Stage(times.Frame), Stage(times.Prompt), Stage(times.Track), Stage(times.Memorize)}
	e.out--
	for _, item := range step.Items {
		j := item.Data
		j.releaseFrame() // its first step to come back is its Encode
		if j.out, j.failure = j.out-1, cmp.Or(j.failure, err); j.failure != nil {
			item.Abandon()
		}
		if j.out == 0 && item.Complete() {
			e.finish(item.Job, j.failure)
		}
	}
	e.admit()
}

// finish ends a job, unless it has ended. The lock must be held.
func (e *Engine) finish(j *schedule.Job[*job], err error) {
	if e.jobs.Remove(j) {
		if j.Data.out == 0 {
			j.Data.releaseFrame()
		}
		j.Data.err = err
		close(j.Data.done)
	}
}
