package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"masktrack/engine"
)

// A step is one frame's way through the model. The loop chooses it, and reads its outcome once it has ended.
type step struct {
	task
	late    bool
	regular bool // it takes a regular look
	options engine.Options
	ctx     context.Context
	cancel  context.CancelCauseFunc
	done    chan struct{}

	held []*frame      // that its new objects are traced back through
	past []engine.Past // and their objects

	engine.Result
	err  error
	took time.Duration
}

func (st *step) needs(f *frame) bool { return st.task.needs(f) || slices.Contains(st.held, f) }

// work is the goroutine that runs the model. Its end is the Camera's.
func (c *Camera) work() {
	c.runSteps()
	why := context.Cause(c.ctx)
	if !errors.Is(why, errClosed) {
		c.host.Fail(why) // before any Ticket hears of it, so that the cause is reported ahead of its effects
	}
	m := &stop{why: why}
	c.call(m)
	c.host.Announce(m.refusals)
	c.looks.Wait()
	c.shutInbox()
}

// runSteps returns once the Camera's context has ended, with the reason as its cause.
func (c *Camera) runSteps() {
	defer c.contain()
	model, err := c.host.Open(c.ctx)
	if err != nil {
		c.cancel(err)
		return
	}
	defer model.Close()
	c.model.Store(&model)
	r := runner{Camera: c, model: model}
	for c.ctx.Err() == nil {
		c.post(modelIdle{})
		select {
		case realtime := <-c.wake:
			if err := r.run(realtime); err != nil {
				c.cancel(err)
			}
		case <-c.ctx.Done():
		}
	}
}

// A runner takes steps.
type runner struct {
	*Camera
	model    Model
	step     *step // that has been taken, and has something to announce
	saidFull bool  // that the slots have run out
}

// run takes one step, or in realtime as many as can follow each other.
func (r *runner) run(realtime bool) error {
	if !realtime {
		r.turn()
	} else if err := r.model.TakeTurns(r.ctx, r.turn); err != nil {
		return err
	}
	st := r.step
	if r.step = nil; st == nil {
		return nil
	}
	r.host.Announce(st.Events)
	if st.Full != nil && !r.saidFull {
		r.saidFull = true
		r.host.Warn(fmt.Errorf("camera %q cannot follow all that it finds: %w", r.name, st.Full))
	}
	if st.err != nil && st.ctx.Err() == nil {
		return fmt.Errorf("camera %q, frame %d: %w", r.name, st.Number, st.err)
	}
	r.call(&stepEnded{step: st})
	return nil
}

// turn takes a step. One with nothing to announce ends within the turn, so that the camera can compete for the next.
func (r *runner) turn() (again bool) {
	next := new(nextStep)
	if r.call(next); next.step == nil {
		return false
	}
	st := next.step
	commands, refusals := r.takeLooks(st)
	start, f := time.Now(), st.forEngine()
	f.Late, f.Commands, f.Looks = st.late, commands, st.looks
	r.model.SetOptions(st.options)
	st.Result, st.err = r.model.Track(st.ctx, f)
	st.took, st.Events = time.Since(start), append(st.Events, refusals...)
	if st.err == nil {
		st.err = r.lookBack(st)
	}
	if st.err != nil || len(st.Events) > 0 || st.Full != nil && !r.saidFull {
		r.step = st
		return false
	}
	ended := &stepEnded{step: st}
	r.call(ended)
	return ended.more
}

// onNextStep chooses the frame that the model takes.
func (s *state) onNextStep() *step {
	var pace time.Duration
	if s.settings.Realtime {
		pace = s.pace
	}
	t, ok := s.agenda.next(&s.history, pace)
	if !ok {
		return nil
	}
	f := t.frame
	st := &step{task: t, late: f.Number <= s.agenda.reached, options: s.settings.Options, done: make(chan struct{})}
	st.ctx, st.cancel = context.WithCancelCause(s.camera.ctx)
	if !st.late {
		s.agenda.reach(f)
	}
	s.carryDetections(f)
	st.regular, f.look, f.looked = f.look, false, f.looked || f.look
	s.running = st
	return st
}

// onStepEnded gives a step's masks to the Tickets, and reports whether there is more to do.
func (s *state) onStepEnded(st *step) (more bool) {
	st.cancel(nil)
	objects := st.Frame.Objects
	if !st.late || len(objects) > 0 { // else the model had nothing to do
		s.pace = st.took
	}
	if st.err == nil && slices.ContainsFunc(st.looks, func(l engine.Look) bool { return l.Command == nil }) {
		s.looks.seen, s.looks.failing = st.subject(), false
		s.watchStep(st)
	}
	if len(st.looks) > 0 && len(objects) > 0 && (st.late || len(st.waypoints) > 0) {
		s.agenda.catchUp(st.task)
	}
	st.amendHeld()
	s.empty = st.err == nil && len(objects) == 0 && (!st.late || s.empty)
	if st.err == nil && !st.late {
		s.publish(st.frame, objects)
	} else if st.regular {
		st.settle()
	}
	s.running = nil
	close(st.done)
	return s.agenda.busy()
}
