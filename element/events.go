package element

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lane"
)

const (
	maxEventBytes = 32 << 20              // how far the events pad's reader may fall behind
	retryInterval = 50 * time.Millisecond // between offers of a line to a reader that is not there yet
)

// An eventsPad sends events as lines of JSON, from its own goroutine, so that its reader cannot hold up video.
type eventsPad struct {
	element gstc.Element
	pad     gstc.Pad
	sender  atomic.Pointer[sender] // the latest; nil until the pad is first activated
}

// A sender is an events pad's life from activation to deactivation.
type sender struct {
	*eventsPad
	outbox *lane.Outbox
	cancel context.CancelFunc
	done   chan struct{}

	ended    atomic.Bool // EOS has been sent
	rearming sync.Mutex
}

// addEvents returns the zero Pad if there is an events pad already.
func (t *tracker) addEvents() gstc.Pad {
	t.padsMu.Lock()
	if t.events.Load() != nil {
		t.padsMu.Unlock()
		return gstc.Pad{}
	}
	p := &eventsPad{element: t.element, pad: t.element.NewPad(eventsName, eventsName)}
	t.events.Store(p)
	t.padsMu.Unlock()

	p.pad.Handle(gstc.Handlers{Event: p.event, Activate: p.activate})
	t.element.AddPad(p.pad)
	if r, out := t.run.Load(), t.outbox(); r != nil && out != nil {
		t.courseMu.Lock()
		out.Begin(r.readyLines...) // even if the cameras have ended, its reader needs a stream
		t.courseMu.Unlock()
	}
	t.followCameras()
	return p.pad
}

// takeEvents unlists pad, if it is the events pad.
func (t *tracker) takeEvents(pad gstc.Pad) bool {
	p := t.events.Load()
	return p != nil && p.pad == pad && t.events.CompareAndSwap(p, nil)
}

// event accepts all that comes upstream. A pipeline's seek fails unless every sink's branch accepts it.
func (*eventsPad) event(event gstc.Event) bool {
	event.Unref()
	return true
}

func (p *eventsPad) activate(active bool) {
	if !active {
		if s := p.sender.Load(); s != nil {
			s.cancel()
		}
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &sender{eventsPad: p, outbox: lane.NewOutbox(maxEventBytes), cancel: cancel, done: make(chan struct{})}
	p.sender.Store(s)
	element := p.element
	element.Ref()
	p.pad.Ref()
	go func() {
		defer close(s.done)
		defer element.Unref()
		defer p.pad.Unref()
		defer element.Recover()
		runtime.LockOSThread() // downstream expects one streaming thread
		defer runtime.UnlockOSThread()
		s.outbox.Consume(ctx, func(post lane.Post) { s.send(ctx, post) })
	}()
}

// stop ends the pad's goroutine, and waits for it.
func (p *eventsPad) stop() {
	if s := p.sender.Load(); s != nil {
		s.cancel()
		<-s.done
	}
}

func (s *sender) send(ctx context.Context, post lane.Post) {
	switch post.Mark {
	case lane.Begin:
		s.rearm()
		s.pad.PushEvent(gstc.NewStreamStart())
		s.pad.PushEvent(gstc.NewCaps(jsonCaps))
		s.pad.PushEvent(gstc.NewTimeSegment())
	case lane.Line:
		s.sendLine(ctx, post.Text)
	case lane.Gap:
		s.pad.PushEvent(gstc.NewGap())
	case lane.End:
		s.pad.PushEvent(gstc.NewEOS())
		s.ended.Store(true)
	}
}

// rearm flushes a stream that has ended, since only that makes its sink listen again.
func (s *sender) rearm() {
	s.rearming.Lock()
	defer s.rearming.Unlock()
	if s.ended.Swap(false) {
		s.pad.PushEvent(gstc.NewFlushStart())
		s.pad.PushEvent(gstc.NewFlushStop())
	}
}

// sendLine keeps offering a line while the pad is unlinked or its reader has not started, as is the case just after
// an application requests it from a running element. Nothing signals the reader's start, so it polls.
func (s *sender) sendLine(ctx context.Context, line []byte) {
	for {
		if flow := s.pad.Push(gstc.NewBuffer(line)); flow != gstc.FlowNotLinked && flow != gstc.FlowFlushing {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryInterval):
		}
	}
}
