// Package match finds the result line that belongs to each frame of a video.
package match

import (
	"time"

	"masktrack/engine/mask"
)

// NoTime is a time that is not known.
const NoTime = mask.NoPTS

const (
	rounding = 2 * time.Millisecond  // of times that have been through a container, or a sender's reports
	tick     = 12 * time.Microsecond // of RTP's clock
)

// A Stamp is all that is known of when a frame was, as the frame or its line tells it.
type Stamp struct {
	Sender  time.Time     // by the clock of whoever sent it, or zero
	Running time.Duration // of its buffer, or NoTime
	Stream  time.Duration // the frame's stream time or the line's pts, or NoTime
	Number  int64
}

// A Frame is one that wants its line.
type Frame struct {
	Stamp
	Interval time.Duration // between frames; more than 0
}

// A fit is how a line lies to a frame.
type fit struct {
	gap   time.Duration // how much later the line is
	sure  bool          // it is the frame's own
	rough bool          // the gap is by a receiver's guess
}

// compare goes by the best clock that both have.
//
// A receiver times each RTP stream by when its packets arrive, or counts from its first packet. Two streams can then
// be whole frames apart and still agree to the nanosecond. So the running time of a live line proves nothing, unless
// its pts shows that it shares the video's timeline.
func compare(l *Line, f Frame) fit {
	within := func(gap, most time.Duration) bool { return gap.Abs() <= min(most, f.Interval/4) }
	bothStream := l.Stream != NoTime && f.Stream != NoTime
	switch {
	case !l.Sender.IsZero() && !f.Sender.IsZero():
		gap := l.Sender.Sub(f.Sender)
		return fit{gap: gap, sure: within(gap, rounding)}
	case l.Running != NoTime && f.Running != NoTime:
		gap := l.Running - f.Running
		if !l.Live {
			return fit{gap: gap, sure: within(gap, rounding)}
		}
		sure := within(gap, tick) && bothStream && within(l.Stream-f.Stream, tick)
		return fit{gap: gap, sure: sure, rough: !sure}
	case bothStream:
		gap := l.Stream - f.Stream
		return fit{gap: gap, sure: within(gap, rounding)}
	}
	const far = 1 << 20 // frames; more could overflow
	return fit{gap: time.Duration(min(max(l.Number-f.Number, -far), far)) * f.Interval, sure: l.Number == f.Number}
}
