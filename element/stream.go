package element

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lane"
)

// waitingFrames is how many of a camera's frames may wait behind the one being tracked. One is enough for decoding
// to overlap tracking, and keeps a small upstream pool turning.
const waitingFrames = 1

// An item is a buffer, with what is needed to read it, or else an event.
type item struct {
	buffer  gstc.Buffer
	format  *gstc.Format
	segment gstc.Segment
	event   gstc.Event
}

func discard(items []item) {
	for _, it := range items {
		if it.format != nil {
			it.buffer.Unref()
		} else {
			it.event.Unref()
		}
	}
}

// A stream is a camera's life from the activation of its pads to their deactivation: a queue, and the goroutine
// that tracks and pushes what is in it.
//
// The goroutine holds its own references and no stream lock, so releasing a camera never has to wait for it, even
// while it is blocked downstream.
type stream struct {
	*camera
	lane     *lane.Lane[item]
	follower follower
	flow     atomic.Int32 // the result of the latest frame
	reported atomic.Bool  // upstream has been given a result that stops it
	failed   bool         // tracking has failed, and an error has been posted
	done     chan struct{}
}

func startStream(c *camera) *stream {
	s := &stream{
		camera:   c,
		lane:     lane.New[item](waitingFrames),
		follower: follower{tracker: c.tracker, place: c.place},
		done:     make(chan struct{}),
	}
	element := c.tracker.element
	element.Ref()
	c.src.Ref()
	go func() {
		defer close(s.done)
		defer element.Unref()
		defer c.src.Unref()
		runtime.LockOSThread() // downstream expects one streaming thread
		defer runtime.UnlockOSThread()
		s.lane.Consume(s.handle)
	}()
	return s
}

// close frees the camera's objects and tells the goroutine to end. It does not wait.
func (s *stream) close() {
	discard(s.lane.Close())
	s.follower.close()
}

func (s *stream) handle(ctx context.Context, it item) {
	defer s.tracker.element.Recover()
	if it.format == nil {
		s.forward(ctx, it.event)
		return
	}
	it.buffer = it.buffer.Writable()
	flow := gstc.FlowError
	if !s.failed {
		flow = s.track(ctx, it)
		s.failed = flow == gstc.FlowError
	}
	if flow == gstc.FlowOK {
		flow = s.src.Push(it.buffer)
	} else {
		it.buffer.Unref()
	}
	s.flow.Store(int32(flow))
}

// track posts any error before it returns, so that the cause reaches the bus ahead of upstream's complaint.
func (s *stream) track(ctx context.Context, it item) (flow gstc.Flow) {
	flow = gstc.FlowError // stands after a panic
	defer s.tracker.element.Recover()
	switch err := s.follower.follow(ctx, it); {
	case err == nil:
		return gstc.FlowOK
	case ctx.Err() != nil:
		return gstc.FlowFlushing
	default:
		s.tracker.element.Error(gstc.CauseFailed, err.Error())
		return gstc.FlowError
	}
}

func (s *stream) forward(ctx context.Context, event gstc.Event) {
	switch event.Type() {
	case gstc.EventStreamStart:
		s.reopen()
	case gstc.EventEOS:
		if !s.tracker.gate.Wait(ctx) {
			event.Unref()
			return
		}
		s.end()
	}
	s.src.PushEvent(event)
}

// end says all that is left to say about the stream. That comes before its EOS, after which the application may
// stop listening.
func (s *stream) end() {
	t := s.tracker
	// A source reports a dead end itself, unless it had finished before it could hear of it.
	flow := gstc.Flow(s.flow.Load())
	if (flow == gstc.FlowNotLinked || flow == gstc.FlowNotNegotiated) && !s.reported.Load() {
		t.element.Error(gstc.CauseStream, fmt.Sprintf("src_%d could not pass its video on: %v", s.number, flow))
	}
	t.announce(s.place.End())
	s.place.Finish()
	t.followCameras()
}

// reopen lets frames and commands in again after a flush, or for a new stream.
func (s *stream) reopen() {
	s.flow.Store(int32(gstc.FlowOK))
	s.reported.Store(false)
	refusals := s.place.Reopen()
	s.tracker.followCameras()
	s.tracker.announce(refusals)
}

// reportFlow returns the result that upstream should act on.
func (s *stream) reportFlow() gstc.Flow {
	flow := gstc.Flow(s.flow.Load())
	s.reported.Store(flow != gstc.FlowOK)
	return flow
}

// relinked forgets that the source pad had no peer.
func (s *stream) relinked() { s.flow.CompareAndSwap(int32(gstc.FlowNotLinked), int32(gstc.FlowOK)) }
