package source

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/gstc"
)

// An outlet is the element's pad. It keeps a decoder's stream in order with the end that the application may ask for.
type outlet struct {
	element  gstc.Element
	src      gstc.Pad
	playing  atomic.Bool
	ending   atomic.Bool   // no more frames may pass, until a flush
	requests chan struct{} // for the end
	plays    chan struct{} // a live source has begun to play

	mu                     sync.Mutex // held while pushing
	started, placed, ended bool       // downstream has had a stream's start, a segment, an EOS
}

func newOutlet(element gstc.Element, src gstc.Pad) *outlet {
	return &outlet{element: element, src: src, requests: make(chan struct{}, 1), plays: make(chan struct{}, 1)}
}

// push takes over a frame.
func (o *outlet) push(frame gstc.Buffer) gstc.Flow {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ending.Load() {
		frame.Unref()
		return gstc.FlowEOS
	}
	flow := o.src.Push(frame)
	if flow == gstc.FlowEOS {
		o.requestEnd()
	}
	return flow
}

// send takes over an event.
func (o *outlet) send(event gstc.Event) bool {
	if !event.Type().Serialized() {
		return o.src.PushEvent(event)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if event.Type() == gstc.EventFlushStop {
		o.placed, o.ended = false, false
		o.ending.Store(false)
	}
	if o.ended {
		event.Unref()
		return true
	}
	switch event.Type() {
	case gstc.EventStreamStart:
		o.started = true
	case gstc.EventSegment:
		o.placed = true
	case gstc.EventEOS: // which a camera that never came must precede as any stream does
		if !o.started {
			o.src.PushEvent(gstc.NewVideoStart())
		}
		if !o.placed {
			o.src.PushEvent(gstc.NewTimeSegment())
		}
		o.ended = true
		o.ending.Store(true)
	}
	return o.src.PushEvent(event)
}

// requestEnd does not wait, since downstream may have a frame in hand for long.
func (o *outlet) requestEnd() {
	o.ending.Store(true)
	signal(o.requests)
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// attend ends the stream on request. It also lets the pipeline play though a camera is away: GStreamer holds all sinks
// until each has had something.
func (o *outlet) attend(ctx context.Context) {
	const quiet = 200 * time.Millisecond
	var overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.requests:
			o.send(gstc.NewEOS())
		case <-o.plays:
			overdue = time.After(quiet)
		case <-overdue:
			o.src.PrerollSinks()
		}
	}
}
