package tracker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/follow"
	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// An intake numbers and times one stream's frames, and hands them to its follower with their commands. In realtime mode
// that is done as they arrive, and otherwise as their turn comes.
type intake struct {
	tracker    *tracker
	place      *dispatch.Camera
	properties *sinkPad
	engine     atomic.Int32 // which of the run's it is on, counted from 1

	follower atomic.Pointer[follow.Follower] // nil until the first frame, which fixes the camera's name

	previous follow.Frame
	next     int64  // the next frame's number
	follow   string // the property, as last read
	phrases  []string

	mu     sync.Mutex
	name   string
	run    *run
	closed bool
}

// admit takes in a buffer's picture, which is not needed afterwards.
func (in *intake) admit(it item) (*follow.Ticket, error) {
	f, err := in.open()
	if err != nil {
		return nil, err
	}
	frame := in.describe(it)
	if in.run.finder == nil {
		frame.Detections = detectionsOn(it.buffer)
	}
	var ticket *follow.Ticket
	err = it.format.Read(it.buffer, func(pic overlay.Picture) error {
		frame.Source = it.format.Source(pic)
		ticket = f.Admit(frame, in.following(it.pace))
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("camera %q, frame %d: %w", in.name, frame.Number, err)
	}
	in.next++

	var commands []command.Command
	var refusals []command.Event
	if !f.Crowded() {
		commands, refusals = in.place.Due(frame.Number, frame.PTS)
	}
	in.tracker.announce(append(refusals, f.Offer(ticket, commands)...))
	return ticket, nil
}

// describe says when a buffer is from.
func (in *intake) describe(it item) follow.Frame {
	frame := follow.Frame{
		Number: in.next, PTS: mask.NoPTS, Running: it.segment.RunningTime(it.buffer),
		Arrived: it.arrived, UTC: it.captured, Fresh: it.fresh,
	}
	if pts, ok := it.segment.StreamTime(it.buffer); ok {
		frame.PTS = pts
	}
	if in.next > 0 {
		frame.Elapsed = in.previous.Elapsed + interval(in.previous, frame, it)
	}
	in.previous = frame
	return frame
}

// interval is the time between two frames. Timestamps may jump or be missing, so in realtime the arrivals count.
func interval(previous, frame follow.Frame, it item) time.Duration {
	const longest, usual = time.Minute, 40 * time.Millisecond
	step := (frame.PTS - previous.PTS).Abs() // a video may be played backwards
	switch {
	case it.pace.realtime:
		return frame.Arrived.Sub(previous.Arrived)
	case !frame.Fresh && frame.PTS != mask.NoPTS && previous.PTS != mask.NoPTS && step > 0 && step < longest:
		return step
	case it.buffer.Duration() > 0:
		return it.buffer.Duration()
	}
	return usual
}

var errClosed = errors.New("the camera has stopped")

func (in *intake) open() (*follow.Follower, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return nil, errClosed
	} else if f := in.follower.Load(); f != nil {
		return f, nil
	}
	if in.run = in.tracker.run.Load(); in.run == nil {
		return nil, errClosed
	}
	var err error
	recall := func(c command.Command) error { return in.follower.Load().Recall(c) }
	if in.name, err = in.place.Begin(recall); err != nil {
		return nil, err
	}
	in.run.sawFrame.Store(true)
	in.follower.Store(follow.Start(in.name, in))
	return in.follower.Load(), nil
}

// close gives the camera's object slots back to the engine. It does not wait.
func (in *intake) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	if f := in.follower.Load(); f != nil {
		f.Close()
	}
}

// Open implements follow.Host.
func (in *intake) Open(ctx context.Context) (follow.Model, error) {
	if err := in.run.await(ctx); err != nil {
		return nil, err
	}
	camera := in.run.lease.NewCamera(in.name)
	in.engine.Store(int32(camera.Member + 1))
	in.tracker.element.Log(gstc.LevelInfo, "camera %q is on engine %d", in.name, camera.Member)
	return camera, nil
}

// Announce implements follow.Host.
func (in *intake) Announce(events []command.Event) { in.tracker.announce(events) }

// Fail implements follow.Host.
func (in *intake) Fail(err error) { in.tracker.fail(err) }
