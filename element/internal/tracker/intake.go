package tracker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/fleet"
	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
	"masktrack/internal/gstcuda"
	"masktrack/internal/scale"
	"masktrack/overlay"
)

// An intake numbers and times one stream's frames, and hands them to its driver with their commands. In realtime mode
// that is done as they arrive, and otherwise as their turn comes.
type intake struct {
	tracker    *tracker
	place      *dispatch.Camera
	properties *sinkPad
	engine     atomic.Int32 // which of the run's it is on, counted from 1

	hiding atomic.Bool                   // the latest frame is to have its unsure places hidden
	driver atomic.Pointer[driver.Camera] // nil until the first frame, which fixes the camera's name

	previous driver.Frame
	next     int64  // the next frame's number
	follow   string // the property, as last read
	phrases  []string

	mu     sync.Mutex
	name   string
	run    *run
	seat   *fleet.Seat // nil until it is needed
	closed bool
}

// admit takes in a buffer's picture, which is not needed afterwards.
func (in *intake) admit(it item) (*driver.Ticket, error) {
	d, err := in.open()
	if err != nil {
		return nil, err
	}
	frame := in.describe(it)
	if in.run.finder == nil {
		frame.Detections = detectionsOn(it.buffer)
	}
	if frame.Picture, err = in.copyPicture(it); err != nil {
		return nil, fmt.Errorf("camera %q, frame %d: %w", in.name, frame.Number, err)
	}
	in.next++
	return d.Submit(frame, in.following(it), func() []command.Command {
		commands, refusals := in.place.Due(frame.Number, frame.PTS)
		in.tracker.announce(refusals)
		return commands
	}), nil
}

// copyPicture leaves a picture that is on a GPU there, if it can.
func (in *intake) copyPicture(it item) (picture driver.Picture, err error) {
	if pool := in.seat.Pool(); pool != nil && it.format.OnGPU(it.buffer) {
		err = it.format.ReadOnGPU(it.buffer, func(f gstcuda.Frame) (err error) {
			if picture, err = pool.Store(f.DeviceFrame); err != nil {
				in.tracker.warnOfDownloads(in.run, pool, err)
				picture, err = pool.Download(f.DeviceFrame)
			}
			return err
		})
		return picture, err
	}
	err = it.format.Read(it.buffer, func(pic overlay.Picture) error {
		picture = scale.Store(it.format.Source(pic))
		return nil
	})
	return picture, err
}

// describe says when a buffer is from.
func (in *intake) describe(it item) driver.Frame {
	frame := driver.Frame{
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
func interval(previous, frame driver.Frame, it item) time.Duration {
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

func (in *intake) open() (*driver.Camera, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return nil, errClosed
	} else if d := in.driver.Load(); d != nil {
		return d, nil
	}
	if in.run = in.tracker.run.Load(); in.run == nil {
		return nil, errClosed
	}
	var err error
	recall := func(c command.Command) error { return in.driver.Load().Recall(c) }
	if in.name, err = in.place.Begin(recall); err != nil {
		return nil, err
	}
	in.run.sawFrame.Store(true)
	in.sit(in.run)
	in.driver.Store(driver.Start(in.name, in))
	return in.driver.Load(), nil
}

// sit chooses the camera's engine, unless that is done. The caller holds mu.
func (in *intake) sit(r *run) {
	if in.seat == nil {
		in.seat = r.lease.Seat()
	}
}

// earlySeat is for what has to know the camera's GPU before its first frame. It is nil once the camera has stopped.
func (in *intake) earlySeat(r *run) *fleet.Seat {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return nil
	}
	in.sit(r)
	return in.seat
}

// close gives the camera's object slots back to the engine. It does not wait.
func (in *intake) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	if d := in.driver.Load(); d != nil {
		d.Close()
	}
	if in.seat != nil {
		in.seat.Leave()
	}
}

// Open implements driver.Host.
func (in *intake) Open(ctx context.Context) (driver.Model, error) {
	if err := in.run.await(ctx); err != nil {
		return nil, err
	}
	in.engine.Store(int32(in.seat.Member + 1))
	in.tracker.element.Log(gstc.LevelInfo, "camera %q is on engine %d", in.name, in.seat.Member)
	return in.seat.NewCamera(in.name), nil
}

// Announce implements driver.Host.
func (in *intake) Announce(events []command.Event) { in.tracker.announce(events) }

// Fail implements driver.Host.
func (in *intake) Fail(err error) { in.tracker.fail(err) }
