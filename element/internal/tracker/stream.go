package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/lane"
	"masktrack/element/internal/meta"
	"masktrack/internal/driver"
)

// An item is a buffer, with what is needed to read it, or else an event.
type item struct {
	buffer            gstc.Buffer
	format            *gstc.Format
	segment           gstc.Segment
	pace              pace
	fresh             bool
	privacy           driver.Privacy
	arrived, captured time.Time
	ticket            *driver.Ticket // once it has been taken in

	event gstc.Event
}

func discard(items []item) {
	for _, it := range items {
		if it.ticket != nil {
			it.ticket.Cancel()
		}
		if it.format != nil {
			it.buffer.Unref()
		} else {
			it.event.Unref()
		}
	}
}

// A stream is a camera's life from the activation of its pads to their deactivation: a queue, and the goroutine
// that gives each frame in it its masks, and pushes it.
//
// The goroutine holds its own references and no stream lock, so releasing a camera never has to wait for it, even
// while it is blocked downstream.
type stream struct {
	*camera
	lane     *lane.Lane[item]
	intake   intake
	held     holdback
	pulse    pulse
	flow     atomic.Int32 // the result of the latest frame
	reported atomic.Bool  // upstream has been given a result that stops it
	failed   atomic.Bool  // tracking has failed, and an error has been posted
	done     chan struct{}
}

func startStream(c *camera) *stream {
	s := &stream{
		camera: c,
		lane:   lane.New[item](),
		intake: intake{tracker: c.tracker, place: c.place, properties: c.properties},
		done:   make(chan struct{}),
	}
	s.pulse.expecting.set(time.Now())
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
		s.held.discard()
		s.intake.close()
		if d := s.intake.driver.Load(); d != nil {
			<-d.Done()
		}
	}()
	return s
}

// close frees the camera's objects and tells the goroutine to end. It does not wait.
func (s *stream) close() {
	discard(s.lane.Close())
	s.intake.close()
}

// put queues a frame, on upstream's thread.
func (s *stream) put(it item) gstc.Flow {
	s.pulse.begun.Store(true)
	s.pulse.expecting.clear()
	defer func() { s.pulse.expecting.set(time.Now()) }()
	flow := gstc.FlowOK
	if it.pace.realtime {
		flow = s.attempt(context.Background(), func() (err error) {
			it.ticket, err = s.intake.admit(it)
			return err
		})
	}
	if flow != gstc.FlowOK || !s.lane.PutFrame(it, max(it.pace.room, 1)) {
		discard([]item{it})
		return cmp.Or(flow, gstc.FlowFlushing)
	}
	return s.reportFlow()
}

func (s *stream) handle(ctx context.Context, it item) {
	defer s.tracker.element.Recover()
	if len(s.held.items) > 0 && s.held.ctx.Err() != nil {
		s.held.discard()
	}
	if s.holds(it) {
		s.hold(ctx, it)
		return
	}
	s.drain(ctx)
	s.pass(ctx, it)
}

// pass sends an item downstream.
func (s *stream) pass(ctx context.Context, it item) {
	if it.format == nil {
		s.forward(ctx, it.event)
		return
	}
	it.buffer = it.buffer.Writable()
	flow := s.attempt(ctx, func() error { return s.attach(ctx, &it) })
	if flow == gstc.FlowOK {
		s.pulse.pushing.set(time.Now())
		s.src.LeaveRefusedCUDA()
		flow = s.src.Push(it.buffer)
		s.pulse.pushing.clear()
		s.pulse.passed.Store(flow != gstc.FlowFlushing)
	} else {
		discard([]item{it})
	}
	s.flow.Store(int32(flow))
}

// takeIn gives a frame its ticket, unless it got that on arrival.
func (s *stream) takeIn(ctx context.Context, it *item) (err error) {
	if it.ticket != nil {
		return nil
	}
	if err := s.awaitStart(ctx, false); err != nil {
		return err
	}
	it.ticket, err = s.intake.admit(*it)
	return err
}

// attach gives a writable buffer its result.
func (s *stream) attach(ctx context.Context, it *item) error {
	if err := s.takeIn(ctx, it); err != nil {
		return err
	}
	frame, err := it.ticket.Collect(ctx)
	if err != nil {
		return err
	}
	s.tracker.element.Log(gstc.LevelLog, "camera %q: frame %d leaves %s after %v, with %d objects from frame %d",
		frame.Camera, frame.Number, frame.State, time.Since(it.arrived), len(frame.Objects), frame.TrackedFrame)
	meta.Write(it.buffer, frame, s.tracker.Settings().standard)
	return nil
}

// awaitStart waits for the model to be loaded and for a file of commands to be read, unless there is no time for that.
func (s *stream) awaitStart(ctx context.Context, hurried bool) error {
	r := s.tracker.run.Load()
	switch {
	case hurried:
		return nil
	case r == nil:
		return errClosed
	case !s.tracker.gate.Wait(ctx):
		return ctx.Err()
	}
	return r.await(ctx)
}

// attempt does part of a frame's work. It posts any error before it returns, so that the cause reaches the bus ahead
// of upstream's complaint.
func (s *stream) attempt(ctx context.Context, work func() error) (flow gstc.Flow) {
	if s.failed.Load() {
		return gstc.FlowError
	}
	flow = gstc.FlowError // stands after a panic
	defer func() { s.failed.CompareAndSwap(false, flow == gstc.FlowError) }()
	defer s.tracker.element.Recover()
	switch err := work(); {
	case err == nil:
		return gstc.FlowOK
	case ctx.Err() != nil || errors.Is(err, errClosed):
		return gstc.FlowFlushing
	default:
		s.tracker.fail(err)
		return gstc.FlowError
	}
}

func (s *stream) forward(ctx context.Context, event gstc.Event) {
	switch event.Type() {
	case gstc.EventStreamStart:
		s.reopen()
	case gstc.EventEOS:
		if s.awaitStart(ctx, s.realtime.Load() || s.live.Load() == liveYes) != nil && ctx.Err() != nil {
			event.Unref()
			return
		}
		if d := s.intake.driver.Load(); d != nil {
			d.Rest(ctx, dispatch.ErrEnded)
		}
		s.end()
	}
	s.pulse.pushing.set(time.Now())
	s.src.PushEvent(event)
	s.pulse.pushing.clear()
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
