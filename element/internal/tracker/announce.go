package tracker

import (
	"slices"
	"sync"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lane"
	"masktrack/element/internal/sender"
	"masktrack/engine/command"
)

const maxBacklog = 10_000 // events

const unseededWarning = `nothing was seeded, so nothing was tracked. Point at an object with a pad property, ` +
	`as in sink_0::seeds="dog:300,380,420,470", name it, as in sink_0::follow=dog, ` +
	`or send a seed command to the control pad or the command signal`

// A backlog keeps events until the model is loaded, so that ready comes first.
type backlog struct {
	mu       sync.Mutex
	events   []command.Event
	released bool
}

// keep reports whether it has taken the events.
func (b *backlog) keep(events []command.Event) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.released || len(b.events) > maxBacklog {
		return false
	}
	b.events = append(b.events, events...)
	return true
}

// release sends what has been kept, and what comes meanwhile, in order.
func (b *backlog) release(send func([]command.Event)) {
	for {
		b.mu.Lock()
		events := b.events
		b.events, b.released = nil, b.released || len(events) == 0
		b.mu.Unlock()
		if len(events) == 0 {
			return
		}
		send(events)
	}
}

// addEvents returns the zero Pad if there is an events pad already.
func (t *tracker) addEvents() gstc.Pad {
	t.padsMu.Lock()
	if t.events.Load() != nil {
		t.padsMu.Unlock()
		return gstc.Pad{}
	}
	pad := t.element.NewPad(eventsName, eventsName)
	p := sender.New(t.element, pad)
	t.events.Store(p)
	t.padsMu.Unlock()

	pad.Handle(gstc.Handlers{Event: p.Event, Activate: p.Activate})
	t.element.AddPad(pad)
	if r, out := t.run.Load(), t.outbox(); r != nil && out != nil {
		t.courseMu.Lock()
		out.Begin(r.readyLines...) // even if the cameras have ended, its reader needs a stream
		t.courseMu.Unlock()
	}
	t.followCameras()
	return pad
}

// takeEvents unlists pad, if it is the events pad.
func (t *tracker) takeEvents(pad gstc.Pad) bool {
	p := t.events.Load()
	return p.Is(pad) && t.events.CompareAndSwap(p, nil)
}

// announce sends events about commands and objects.
func (t *tracker) announce(events []command.Event) {
	if len(events) == 0 {
		return
	}
	r := t.run.Load()
	if r != nil && slices.ContainsFunc(events, func(e command.Event) bool { return e.ID != 0 }) {
		r.seeded.Store(true)
	}
	if r == nil || !r.backlog.keep(events) {
		t.send(events)
	}
}

// greet sends a ready event, which also starts any later stream of events.
func (t *tracker) greet(r *run, ready command.Event) {
	line := eventLine(ready)
	t.courseMu.Lock()
	r.readyLines = append(r.readyLines, line)
	if out := t.outbox(); out != nil {
		out.Add(line)
	}
	t.courseMu.Unlock()
	t.postEvent(ready, line)
}

// send sends events to the events pad and the bus. A refusal is also a warning, or an error when strict.
func (t *tracker) send(events []command.Event) {
	for _, event := range events {
		line := eventLine(event)
		t.events.Load().SendEvent(line)
		t.postEvent(event, line)
		if event.Type != command.Reply || event.OK {
			continue
		}
		if t.Settings().strict {
			t.element.Error(gstc.CauseSettings, event.Error)
		} else {
			t.element.Warn(gstc.CauseSettings, event.Error)
		}
	}
}

func eventLine(event command.Event) []byte { return append(event.AppendJSON(nil), '\n') }

func (t *tracker) postEvent(event command.Event, line []byte) {
	t.element.Log(gstc.LevelDebug, "%s", line[:len(line)-1])
	if hear := t.listener.Load(); hear != nil {
		(*hear)(event)
	} else {
		t.element.PostText("masktrack", "json", string(line[:len(line)-1]))
	}
}

// outbox returns nil if there is no events pad, or it has never been active.
func (t *tracker) outbox() *lane.Outbox { return t.events.Load().Outbox() }

// nudgeEvents gives the events pad's sink something to preroll on. It needs that to pause; and to play, when it was
// paused again so soon that it took itself to be still prerolled.
func (t *tracker) nudgeEvents() {
	if out := t.outbox(); out != nil {
		out.Nudge()
	}
}

// followCameras keeps the events stream open for as long as a camera may have something to say. Call it after
// anything that changes that.
func (t *tracker) followCameras() {
	r := t.run.Load()
	if r == nil {
		return
	}
	if t.desk.Finished() {
		r.backlog.release(t.send)
		t.warnIfUnseeded(r)
	} else {
		t.events.Load().Rearm() // on this thread, or the video could reach its end first and the pipeline take all for over
	}
	t.courseMu.Lock()
	defer t.courseMu.Unlock()
	switch out := t.outbox(); {
	case out == nil:
	case t.desk.Finished():
		out.End()
	default:
		out.Begin(r.readyLines...)
	}
}

func (t *tracker) warnIfUnseeded(r *run) {
	if !r.seeded.Swap(true) {
		t.element.Warn(gstc.CauseSettings, unseededWarning)
	}
}
