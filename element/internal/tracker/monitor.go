package tracker

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"masktrack/element/internal/base"
	"masktrack/engine/command"
)

// tick is how often a run looks at its cameras.
const tick = 100 * time.Millisecond

// A moment is a time that can be shared between threads. Its zero is never.
type moment struct{ atomic.Pointer[time.Time] }

func (m *moment) set(t time.Time) { m.Store(&t) }
func (m *moment) clear()          { m.Store(nil) }

// since is how long ago the moment was, or 0 if never.
func (m *moment) since(now time.Time) time.Duration {
	if t := m.Load(); t != nil {
		return now.Sub(*t)
	}
	return 0
}

// A pulse is the signs of life of a camera's stream.
type pulse struct {
	expecting moment      // since when upstream could have sent the next frame
	pushing   moment      // since when downstream has had the frame or event in hand
	passed    atomic.Bool // a frame has been taken downstream since the last stall was announced
	begun     atomic.Bool
	ended     atomic.Bool
	stall     atomic.Pointer[command.CameraState] // nil unless it has been announced as stalled
}

// restart notes a flush or a new stream.
func (p *pulse) restart() {
	if p.ended.Load() {
		p.expecting.set(time.Now())
		p.ended.Store(false)
	}
}

func (p *pulse) state() command.CameraState {
	switch stall := p.stall.Load(); {
	case p.ended.Load():
		return command.Ended
	case stall != nil:
		return *stall
	case p.begun.Load():
		return command.Running
	}
	return command.Waiting
}

// check returns the event to announce, if any. Playing is how long the element has been, and a timeout of 0 is never.
func (p *pulse) check(now time.Time, playing, timeout time.Duration) (event command.Event, ok bool) {
	var stall command.CameraState
	switch {
	case timeout == 0:
	case p.pushing.since(now) > timeout:
		stall = command.Blocked
	case p.pushing.Load() != nil: // upstream may be waiting for it, and so is not yet to blame
	case p.expecting.since(now) > timeout:
		stall = command.Silent
	}
	switch before := p.stall.Load(); {
	case p.ended.Load():
	case stall == "" && before != nil && p.passed.Load():
		p.stall.Store(nil)
		return command.Event{Type: command.Resumed}, true
	case stall != "" && (before == nil || *before != stall) && playing > timeout:
		p.stall.Store(&stall)
		p.passed.Store(false)
		return command.Event{Type: command.Stalled, State: stall}, true
	}
	return event, false
}

// watch announces stalls, and the regular stats, until ctx is done.
func (t *tracker) watch(ctx context.Context, r *run) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var reported time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now, settings := time.Now(), t.Settings()
		playing, interval := t.playing.since(now), base.Millis(settings.statsInterval)
		t.prerollQuietCameras(now)
		if playing > 0 {
			t.checkPulses(now, playing, base.Millis(settings.stallTimeout))
		}
		if interval > 0 && playing >= interval && now.Sub(reported) >= interval-tick/2 {
			reported = now
			t.send([]command.Event{{Type: command.Stats, Report: new(t.report())}})
		} else if r.monitor.isDue(now) {
			t.report()
		}
	}
}

// prerollQuietCameras lets a live pipeline play though some camera sends nothing. GStreamer holds all sinks until each has
// had something, at the start and after a pause.
func (t *tracker) prerollQuietCameras(now time.Time) {
	const quiet = 2 * tick
	cameras := t.cameraList()
	if !t.isPlaying() || !slices.ContainsFunc(cameras, func(c *camera) bool { return c.live.Load() == liveYes }) {
		return
	}
	for _, c := range cameras {
		if s := c.stream.Load(); s != nil && c.live.Load() != liveNo && s.pulse.expecting.since(now) > quiet {
			s.src.PrerollSinks()
		}
	}
}

func (t *tracker) checkPulses(now time.Time, playing, timeout time.Duration) {
	for _, c := range t.cameraList() {
		s := c.stream.Load()
		if s == nil {
			continue
		}
		limit := timeout
		if c.live.Load() == liveNo {
			limit = 0 // a file cannot stall, though it may take the place of a camera that has
		}
		if event, ok := s.pulse.check(now, playing, limit); ok {
			event.Camera = c.place.Name()
			t.send([]command.Event{event})
		}
	}
}

func (t *tracker) isPlaying() bool { return t.playing.Load() != nil }
