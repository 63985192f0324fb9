package driver

import (
	"slices"
	"time"

	"masktrack/engine/command"
)

// A state is all that a camera knows. Only the loop's goroutine touches it, and no method of it waits.
type state struct {
	camera   *Camera
	settings Settings // of the newest frame
	history  history
	agenda   agenda
	looks    looks
	vigil    vigil
	counts   Counts

	loaded, idle bool          // the model is there, and its goroutine waits to be woken
	running      *step         // from when it is chosen until its events are announced
	pace         time.Duration // how long the last step took
	empty        bool          // there are no objects
	latest       result        // of the newest frame that has been tracked

	tickets []*Ticket   // not yet collected, the oldest first
	wanted  []*Ticket   // those of them that are being waited for
	alarm   *time.Timer // for the first of their deadlines
	screen  screen
}

func newState(c *Camera) *state {
	s := &state{camera: c, agenda: agenda{reached: -1}, empty: true, alarm: time.NewTimer(0)}
	s.alarm.Stop()
	return s
}

func (s *state) loop() {
	defer s.end()
	for {
		select {
		case e, open := <-s.camera.inbox:
			if !open {
				return
			}
			s.handle(e.message)
			s.moveOn()
			if e.handled != nil {
				close(e.handled)
			}
		case <-s.alarm.C:
			s.moveOn()
		}
	}
}

func (s *state) handle(message any) {
	defer s.camera.contain()
	switch m := message.(type) {
	case frameCame:
		s.onFrame(m.ticket, m.settings)
	case *commandsCame:
		m.refusals = s.onCommands(m.ticket, m.commands)
	case *recall:
		m.err = s.onCommand(m.command)
	case collect:
		s.onCollect(m.ticket)
	case cancel:
		s.onCancel(m.ticket)
	case lookLast:
		s.onLookLast(m.ticket)
	case flushed:
		s.screen.clear()
	case *rest:
		m.refusals, m.running, m.ends = s.onRest(m.why)
	case *status:
		*m = s.status()
	case *shown:
		m.result, m.ok = s.screen.at(m.now, &s.history)

	case modelIdle:
		s.loaded, s.idle = true, true
	case *nextStep:
		m.step = s.onNextStep()
	case holdBack:
		s.onHoldBack(m.step)
	case *stepEnded:
		m.more = s.onStepEnded(m.step)
	case *stop:
		m.refusals = s.onStop(m.why)

	case *lookDue:
		m.look = s.onLookDue(m.ctx, m.subject)
	case *lookTurn:
		m.query = s.onLookTurn(m.look)
	case *lookFailed:
		m.first, s.looks.failing, s.looks.failure = !s.looks.failing, true, m.err.Error()
	case *lookEnded:
		m.refusal = s.onLookEnded(m.look, m.answer, m.err)
	}
}

// moveOn does whatever a message or the clock has made possible.
func (s *state) moveOn() {
	defer s.camera.contain()
	s.camera.crowded.Store(s.settings.Realtime && len(s.agenda.tasks) >= crowd)
	s.history.makeRoom()
	s.history.sweep(s.needs)
	if s.idle && s.agenda.busy() {
		s.idle = false
		s.camera.wake <- s.settings.Realtime
	}
	s.answerTickets(time.Now())
}

func (s *state) onFrame(t *Ticket, settings Settings) {
	s.settings = settings
	s.history.add(t.frame, settings.History+settings.LookBack, settings.HistoryBytes)
	for _, l := range s.looks.open {
		l.pass(t.frame)
	}
	s.counts.Frames++
	s.list(t)
}

// onCommands puts a frame on the agenda, with the commands that have come due by it.
func (s *state) onCommands(t *Ticket, commands []command.Command) (refusals []command.Event) {
	for _, c := range commands {
		if err := s.onCommand(c); err != nil {
			refusals = append(refusals, c.Reply(err))
		}
	}
	f := t.frame
	s.planLook(f)
	switch {
	case s.isStopped():
		t.settle()
	case s.loaded && s.empty && s.running == nil && !s.agenda.busy() && !f.look && s.looks.pending == nil:
		s.agenda.reach(f)
		s.publish(f, nil)
	case !t.realtime:
		s.agenda.insist(f)
	default:
		if passed := s.agenda.propose(f, s.settings.MaxRate); passed != nil {
			passed.settle()
		}
		if !s.loaded {
			t.settle()
		}
	}
	return refusals
}

// onCommand takes a command for a frame in the history.
func (s *state) onCommand(c command.Command) error {
	if s.isStopped() {
		return ErrStopped
	}
	s.vigil.commanded(c)
	f, err := s.history.meant(c)
	switch {
	case err != nil:
		return err
	case c.Op == command.Find && f.finding.Finder == nil:
		f = s.history.detected(f)
	case c.Op == command.Find && s.settings.Realtime:
		return s.startFind(f, c)
	}
	return s.agenda.add(f, c)
}

// onRest gives up all that has not begun, and returns what has.
func (s *state) onRest(why error) (refusals []command.Event, running *step, ends []chan struct{}) {
	for _, t := range s.tickets {
		t.settle()
	}
	for _, l := range s.looks.open {
		l.cancel(why)
		ends = append(ends, l.done)
	}
	if s.looks.pending = nil; len(s.history.frames) > 0 {
		s.history.newest().looked = true
	}
	if s.running != nil {
		ends = append(ends, s.running.done)
	}
	return refuse(s.agenda.clear(), why), s.running, ends
}

func (s *state) onStop(why error) (refusals []command.Event) {
	close(s.camera.stopped)
	if s.idle = false; s.running != nil {
		close(s.running.done)
		s.running = nil
	}
	refusals, _, _ = s.onRest(why)
	return refusals
}

func (s *state) isStopped() bool { return isClosed(s.camera.stopped) }

func (s *state) status() status {
	counts := s.counts
	counts.Skipped = counts.Frames - counts.Tracked - s.agenda.ahead()
	if s.running != nil && !s.running.late {
		counts.Skipped--
	}
	if s.looks.failing && s.history.newest().finding.repeats() {
		counts.FinderError = s.looks.failure
	}
	return status{counts, s.latest.objects}
}

// needs reports whether the pixels of a frame that has left the history may yet be read.
func (s *state) needs(f *frame) bool {
	return f.ticket != nil && !f.ticket.realtime || s.agenda.needs(f) || s.looks.pending == f ||
		s.running != nil && s.running.needs(f) ||
		slices.ContainsFunc(s.looks.open, func(l *openLook) bool { return l.needs(f) })
}

func (s *state) end() {
	defer close(s.camera.done)
	defer s.camera.contain()
	s.camera.last = s.status()
	s.history.release()
}
