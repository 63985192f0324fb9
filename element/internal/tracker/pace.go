package tracker

import (
	"cmp"
	"math"
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
)

// Whether a camera's source is live.
const (
	liveUnknown int32 = iota
	liveYes
	liveNo
)

const (
	// waitingFrames is how many of a camera's frames may wait behind the one in hand, outside realtime mode. One is enough
	// for decoding to overlap tracking, and keeps a small upstream pool turning.
	waitingFrames = 1
	maxRoom       = 256 // and in realtime mode
	usualRate     = 30  // frames a second, where caps do not say
)

// A pace is how long a camera's frames may be kept.
type pace struct {
	realtime bool
	room     int // how many may be waiting
}

func (c *camera) isLive() bool {
	if c.live.Load() == liveUnknown {
		if upstream, ok := c.sink.PeerLatency(); ok {
			c.learn(upstream)
		}
	}
	return c.live.Load() == liveYes
}

func (c *camera) learn(upstream gstc.Latency) {
	if upstream.Live {
		c.live.Store(liveYes)
	} else {
		c.live.Store(liveNo)
	}
}

// roomFor is how many frames arrive in the latency, and one more for jitter.
func (s trackSettings) roomFor(rate float64) int {
	return int(min(math.Ceil(base.Millis(s.latency).Seconds()*cmp.Or(rate, usualRate))+1, maxRoom))
}

// setPace decides the pace of the frames now arriving. It returns false during a flush.
func (c *camera) setPace(s *stream, fresh bool) bool {
	settings := c.tracker.fixedSettings()
	p := pace{realtime: settings.isRealtime(c.isLive()), room: waitingFrames}
	if p.realtime {
		p.room = min(settings.roomFor(c.rate), c.lendable)
	}
	// In realtime a frame is taken in ahead of the lane, so the lane must first be done with the stream before it.
	if (p.realtime != c.pace.realtime || p.realtime && fresh) && !s.lane.Drain() {
		return false
	}
	if p != c.pace {
		c.tracker.element.Log(gstc.LevelInfo, "sink_%d: realtime %v, with room for %d frames", c.number, p.realtime, p.room)
	}
	if p.realtime != c.realtime.Swap(p.realtime) {
		c.tracker.element.LatencyChanged()
	}
	c.pace = p
	return true
}

// reserve adds the frames that the camera holds to an allocation query.
func (c *camera) reserve(query gstc.Query) {
	room := waitingFrames
	c.rate = query.Rate()
	if settings := c.tracker.fixedSettings(); settings.isRealtime(c.isLive()) {
		room = settings.roomFor(c.rate)
	}
	c.lendable = maxRoom
	if spare := query.ReserveBuffers(room + 1); spare <= room {
		c.lendable = max(spare-1, 0) // upstream needs one to fill
	}
}

// answerLatency answers a latency query. It never fails: that would leave the whole pipeline, and so every other
// camera's sink, with no latency.
func (c *camera) answerLatency(query gstc.Query) {
	l, ok := c.sink.PeerLatency()
	if ok {
		c.learn(l)
	} else {
		l = gstc.Latency{Live: c.live.Load() == liveYes, Max: gstc.NoTime}
	}
	if settings := c.tracker.fixedSettings(); l.Live && settings.isRealtime(true) {
		if l.Min += base.Millis(settings.latency); l.Max != gstc.NoTime {
			l.Max += base.Millis(settings.latency)
		}
	}
	query.SetLatency(l)
}

// captured is when a live frame was taken: by the camera's own clock if the buffer tells it, and else by ours.
func (c *camera) captured(buffer gstc.Buffer, arrived time.Time) time.Time {
	const plausible = time.Minute
	if t, ok := buffer.Captured(); ok {
		return t
	}
	due, now := c.segment.RunningTime(buffer), c.tracker.element.RunningTime()
	if age := now - due; due != gstc.NoTime && now != gstc.NoTime && age > 0 && age < plausible {
		arrived = arrived.Add(-age)
	}
	return arrived.UTC().Truncate(time.Microsecond)
}
