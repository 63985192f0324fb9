package driver

import (
	"slices"
	"time"

	"masktrack/engine/mask"
)

// A screen knows which frame is on show downstream, for the clicks on it.
type screen struct {
	latest     *frame      // to have left
	departures []departure // of its epoch, up to it
}

// A departure is a frame that has left. It outlasts the history, so that a frame still on show is not taken for another.
type departure struct {
	number  int64
	running time.Duration
}

func (s *screen) show(f *frame) {
	if s.latest == nil || s.latest.epoch != f.epoch {
		s.departures = nil
	}
	s.latest = f
	if f.Running != mask.NoPTS {
		s.departures = append(s.departures[max(len(s.departures)-maxFrames, 0):], departure{f.Number, f.Running})
	}
}

func (s *screen) clear() { s.latest = nil }

// at answers Camera.Shown.
func (s *screen) at(now time.Duration, h *history) (mask.Frame, bool) {
	if s.latest == nil {
		return mask.Frame{}, false
	}
	result := *s.latest.left
	for _, d := range slices.Backward(s.departures) {
		if d.running > now {
			continue
		}
		if i := d.number - h.frames[0].Number; i >= 0 {
			return *h.frames[i].left, true
		}
		result.Number = d.number
		break
	}
	return result, true
}
