// Package sender sends lines of JSON from a source pad: the events of masktrack and maskzones, and the commands of maskcombine.
package sender

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/caps"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lane"
)

// MaxBytes is how far a pad's reader may fall behind.
const MaxBytes = 32 << 20

const retryInterval = 50 * time.Millisecond // between offers of a line to a reader that is not there yet

// A Pad sends lines from its own goroutine, so that its reader cannot hold up video.
type Pad struct {
	element gstc.Element
	pad     gstc.Pad
	stream  atomic.Pointer[stream] // the latest; nil until the pad is first activated
}

// A stream is a Pad's life from activation to deactivation.
type stream struct {
	pad    gstc.Pad
	outbox *lane.Outbox
	cancel context.CancelFunc
	done   chan struct{}

	ended    atomic.Bool // EOS has been sent
	rearming sync.Mutex
}

// New returns the Pad that sends on pad. The caller makes Event and Activate its handlers.
func New(element gstc.Element, pad gstc.Pad) *Pad { return &Pad{element: element, pad: pad} }

// Add gives an element a pad that is always there, from the template of that name, and returns it with its Pad.
func Add(element gstc.Element, name string) (gstc.Pad, *Pad) {
	pad := element.NewPad(name, name)
	p := New(element, pad)
	pad.Handle(gstc.Handlers{Event: p.Event, Activate: func(active bool) {
		if p.Activate(active); !active {
			p.Stop()
		}
	}})
	element.AddPad(pad)
	return pad, p
}

// SendEvent queues an event's line, if p has an Outbox, and warns when its reader has fallen too far behind.
func (p *Pad) SendEvent(line []byte) {
	if out := p.Outbox(); out != nil && out.Add(line) {
		p.element.Warn(gstc.CauseStream, fmt.Sprintf(
			"the events pad's reader is %d MiB behind, so events are being left out; the bus still has them all", MaxBytes>>20))
	}
}

// Is reports whether p sends on pad.
func (p *Pad) Is(pad gstc.Pad) bool { return p != nil && p.pad == pad }

// Outbox returns the queue of lines, or nil if p is nil or has never been active.
func (p *Pad) Outbox() *lane.Outbox {
	if s := p.latest(); s != nil {
		return s.outbox
	}
	return nil
}

// Rearm makes the sink listen again, if the stream has ended.
func (p *Pad) Rearm() {
	if s := p.latest(); s != nil {
		s.rearm()
	}
}

func (p *Pad) latest() *stream {
	if p == nil {
		return nil
	}
	return p.stream.Load()
}

// Event accepts all that comes upstream. A pipeline's seek fails unless every sink's branch accepts it.
func (*Pad) Event(event gstc.Event) bool {
	event.Unref()
	return true
}

// Activate starts the pad's goroutine, or tells it to end.
func (p *Pad) Activate(active bool) {
	if !active {
		if s := p.stream.Load(); s != nil {
			s.cancel()
		}
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &stream{pad: p.pad, outbox: lane.NewOutbox(MaxBytes), cancel: cancel, done: make(chan struct{})}
	p.stream.Store(s)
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

// Stop ends the pad's goroutine, and waits for it.
func (p *Pad) Stop() {
	if s := p.latest(); s != nil {
		s.cancel()
		<-s.done
	}
}

func (s *stream) send(ctx context.Context, post lane.Post) {
	switch post.Mark {
	case lane.Begin:
		s.rearm()
		s.pad.PushEvent(gstc.NewStreamStart())
		s.pad.PushEvent(gstc.NewCaps(caps.JSON))
		s.pad.PushEvent(gstc.NewTimeSegment())
	case lane.Line:
		s.sendLine(ctx, post.Text)
	case lane.Gap:
		s.pad.PushEvent(gstc.NewGap())
	case lane.End:
		s.pad.AwaitQueues() // or a restart would flush the last lines out of them
		s.pad.PushEvent(gstc.NewEOS())
		s.ended.Store(true)
	}
}

func (s *stream) rearm() {
	s.rearming.Lock()
	defer s.rearming.Unlock()
	if s.ended.Swap(false) {
		s.pad.Restart()
	}
}

// sendLine keeps offering a line while the pad is unlinked or its reader has not started, as is the case just after
// an application requests it from a running element. Nothing signals the reader's start, so it polls.
func (s *stream) sendLine(ctx context.Context, line []byte) {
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
