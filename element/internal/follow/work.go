package follow

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/internal/scale"
)

var errClosed = errors.New("the camera was removed or stopped before the model came to this command")

// A step is one frame's way through the model.
type step struct {
	errand
	late    bool
	regular bool // it takes a regular look
	options engine.Options
	ctx     context.Context
	cancel  context.CancelCauseFunc
	done    chan struct{}

	engine.Result
	err  error
	took time.Duration
}

// work is the Follower's goroutine.
func (f *Follower) work(ctx context.Context) {
	defer close(f.done)
	err := f.follow(ctx)
	if ctx.Err() != nil {
		err = errClosed
	} else {
		f.host.Fail(err) // before any Ticket hears of it, so that the cause is reported ahead of its effects
	}
	f.mu.Lock()
	f.stopped = true
	refusals := f.abandon(err)
	if f.running != nil {
		close(f.running.done)
		f.running = nil
	}
	f.mu.Unlock()
	f.host.Announce(refusals)
	f.cancel(err)
	f.scouts.Wait()
}

func (f *Follower) follow(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in masktrack: %v\n%s", cause, debug.Stack())
		}
	}()
	model, err := f.host.Open(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	f.mu.Lock()
	f.model = model
	f.mu.Unlock()

	var pace time.Duration
	var full bool // that the slots have run out has been said
	for ctx.Err() == nil {
		busy, realtime := f.outlook()
		if !busy {
			select {
			case <-f.wake:
			case <-ctx.Done():
			}
			continue
		}
		var s *step
		// A step with nothing to announce is concluded within its turn, so that the camera can compete for the next.
		turn := func() (again bool) {
			if s = f.choose(ctx, pace); s == nil {
				return false
			}
			f.run(model, s)
			if !s.late || len(s.Frame.Objects) > 0 { // else the model had nothing to do
				pace = s.took
			}
			if s.err != nil || len(s.Events) > 0 || s.Full != nil && !full {
				return false
			}
			f.conclude(s)
			s = nil
			again, _ = f.outlook()
			return again
		}
		if !realtime {
			turn()
		} else if err := model.TakeTurns(ctx, turn); err != nil {
			return err
		}
		if s != nil {
			f.host.Announce(s.Events)
			if s.Full != nil && !full {
				full = true
				f.host.Warn(fmt.Errorf("camera %q cannot follow all that it finds: %w", f.name, s.Full))
			}
			if s.err != nil && s.ctx.Err() == nil {
				return fmt.Errorf("camera %q, frame %d: %w", f.name, s.Number, s.err)
			}
			f.conclude(s)
		}
	}
	return ctx.Err()
}

func (f *Follower) outlook() (busy, realtime bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.agenda.busy(), f.settings.Realtime
}

// choose returns nil if there is nothing to do after all. Pace is how long the last step took.
func (f *Follower) choose(ctx context.Context, pace time.Duration) *step {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.settings.Realtime {
		pace = 0
	}
	e, ok := f.agenda.next(&f.history, pace)
	if !ok {
		return nil
	}
	s := &step{errand: e, late: e.Number <= f.agenda.reached, options: f.settings.Options, done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	if !s.late {
		f.agenda.reach(e.shot)
	}
	f.carry(e.shot)
	s.regular, s.look, s.looked = s.look, false, s.looked || s.look
	f.running = s
	return s
}

func (f *Follower) run(model Model, s *step) {
	commands, refusals := f.consult(s)
	start, frame := time.Now(), f.frameOf(s.shot)
	frame.Late, frame.Commands, frame.Looks = s.late, commands, s.looks
	model.SetOptions(s.options)
	s.Result, s.err = model.Track(s.ctx, frame)
	s.took, s.Events = time.Since(start), append(s.Events, refusals...)
	if s.err == nil {
		s.err = f.retrace(model, s)
	}
}

func (f *Follower) frameOf(s *shot) engine.Frame {
	return engine.Frame{
		Number: s.Number, PTS: s.PTS, Elapsed: s.Elapsed,
		Width: s.Source.Width, Height: s.Source.Height, Picture: scale.Picture{Source: s.Source, Scaler: &f.scaler},
	}
}

func (f *Follower) conclude(s *step) {
	s.cancel(nil)
	f.mu.Lock()
	defer f.mu.Unlock()
	if s.err == nil && slices.ContainsFunc(s.looks, func(l engine.Look) bool { return l.Command == nil }) {
		f.watch.seen, f.watch.failing = s.view(), false
	}
	if len(s.looks) > 0 && len(s.Frame.Objects) > 0 && (s.late || len(s.waypoints) > 0) {
		f.agenda.catchUp(s.errand)
	}
	f.empty = s.err == nil && len(s.Frame.Objects) == 0 && (!s.late || f.empty)
	if s.err == nil && !s.late {
		f.publish(s.shot, s.Frame.Objects)
	} else if s.regular {
		f.settle(s.shot)
	}
	f.running = nil
	close(s.done)
}
