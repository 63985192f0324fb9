package driver

import (
	"context"
	"image"
	"slices"
	"time"

	"masktrack/engine/mask"
	"masktrack/engine/unsure"
)

// A result is the objects on a frame. The zero result is of no frame.
type result struct {
	number  int64
	epoch   int
	elapsed time.Duration
	pts     time.Duration
	size    image.Point
	objects []mask.Object

	glance   *unsure.Glance
	watch    unsure.Watch // as it was then
	unlooked mask.Cause
}

// A Ticket is a frame's claim to a result. Either Collect or Cancel it, from one goroutine at a time.
type Ticket struct {
	camera   *Camera
	frame    *frame
	realtime bool
	deadline time.Time
	maxAge   time.Duration

	// The loop writes these.
	best    result          // the newest that is not from a later frame
	settled chan struct{}   // closed when there is no point in waiting
	answer  chan mask.Frame // to Collect
}

func newTicket(c *Camera, f *frame, s Settings) *Ticket {
	return &Ticket{
		camera: c, frame: f, realtime: s.Realtime, deadline: f.Arrived.Add(s.Latency), maxAge: s.MaxAge,
		settled: make(chan struct{}), answer: make(chan mask.Frame, 1),
	}
}

// Collect waits for the frame's own masks, in realtime only until its deadline, and returns the best there is.
func (t *Ticket) Collect(ctx context.Context) (mask.Frame, error) {
	if ctx.Err() == nil {
		t.camera.post(collect{t})
		select {
		case f := <-t.answer:
			return f, nil
		case <-t.camera.stopped:
		case <-ctx.Done():
		}
	}
	t.Cancel()
	if ctx.Err() != nil {
		return mask.Frame{}, ctx.Err()
	}
	return mask.Frame{}, ErrStopped
}

// Cancel gives the Ticket up. Its frame's commands are still carried out.
func (t *Ticket) Cancel() { t.camera.post(cancel{t}) }

// list takes in a new Ticket.
func (s *state) list(t *Ticket) {
	t.best, t.frame.ticket, s.tickets = s.latest, t, append(s.tickets, t)
	// Upstream may have no more buffers to lend, and its rate matters more than a frame's own masks.
	if over := len(s.tickets) - s.settings.Room; t.realtime && over > 0 {
		s.tickets[over-1].settle()
	}
}

func (t *Ticket) settle() {
	if !isClosed(t.settled) {
		close(t.settled)
	}
}

// settle ends the wait for a frame, if anyone is waiting.
func (f *frame) settle() {
	if f.ticket != nil {
		f.ticket.settle()
	}
}

// publish gives a frame's objects to its Ticket and to all later ones.
func (s *state) publish(f *frame, objects []mask.Object) {
	s.latest = result{f.Number, f.epoch, f.Elapsed, f.PTS, f.size, objects, f.glance, s.vigil.watchFor(f), s.looks.unlooked(f, len(objects))}
	s.notePrompts(f, objects)
	s.counts.Tracked++
	for _, t := range s.tickets {
		if t.frame.Number >= f.Number {
			t.best = s.latest
		}
		if t.frame.Number <= f.Number {
			t.settle()
		}
	}
}

func (s *state) onCollect(t *Ticket) { s.wanted = append(s.wanted, t) }

func (s *state) onCancel(t *Ticket) {
	same := func(other *Ticket) bool { return other == t }
	t.frame.ticket, s.tickets, s.wanted = nil, slices.DeleteFunc(s.tickets, same), slices.DeleteFunc(s.wanted, same)
}

// answerTickets lets the frames leave that have nothing more to wait for, and sets the alarm for the others.
func (s *state) answerTickets(now time.Time) {
	var first time.Time
	for i := 0; i < len(s.wanted) && !s.isStopped(); {
		t := s.wanted[i]
		if isClosed(t.settled) || t.realtime && !now.Before(t.deadline) {
			s.leave(t, now)
			continue
		}
		if i++; t.realtime && (first.IsZero() || t.deadline.Before(first)) {
			first = t.deadline
		}
	}
	if first.IsZero() {
		s.alarm.Stop()
	} else {
		s.alarm.Reset(first.Sub(now))
	}
}

func (s *state) leave(t *Ticket, now time.Time) {
	s.onCancel(t)
	line, age := t.line()
	s.doubt(t, &line)
	t.frame.left = &line
	s.screen.show(t.frame)
	s.counts.Left++
	s.counts.Delay += now.Sub(t.frame.Arrived)
	if line.State != mask.Stale {
		s.counts.WithMasks++
		s.counts.Age += age
	}
	t.answer <- line
}

// line is what the frame leaves with, and how old its masks are.
func (t *Ticket) line() (line mask.Frame, age time.Duration) {
	f, best := t.frame, t.best
	line = mask.Frame{
		Camera: t.camera.name, Number: f.Number, PTS: f.PTS, UTC: f.UTC,
		Width: f.size.X, Height: f.size.Y, State: mask.Stale, TrackedFrame: -1,
	}
	if age = f.Elapsed - best.elapsed; best.epoch != f.epoch || age > t.maxAge {
		return line, age
	}
	if line.State = mask.Held; best.number == f.Number {
		line.State = mask.Tracked
	} else if line.Age = age; f.PTS != mask.NoPTS && best.pts != mask.NoPTS {
		// Frames may arrive in bursts, and timestamps may stick. Too great an age is the safer mistake.
		line.Age = max(age, (f.PTS - best.pts).Abs())
	}
	line.Width, line.Height, line.TrackedFrame, line.Objects = best.size.X, best.size.Y, best.number, best.objects
	return line.Resized(f.size), age
}
