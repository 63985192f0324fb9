package follow

import (
	"fmt"
	"image"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A shot is a Frame with its own copy of the pixels.
type shot struct {
	Frame
	store    []byte
	take     int           // counts the Fresh frames up to this one
	previous time.Duration // the pts before its own in a rising run of them, or mask.NoPTS
	left     *mask.Frame   // the result that it left with

	finding Finding
	look    bool // the step that takes it is to take a regular look
	looked  bool
	kept    bool // a look has a use for its pixels, so their memory is left to the collector
}

func (s *shot) size() image.Point { return image.Pt(s.Source.Width, s.Source.Height) }

// A history is a camera's latest frames. It always has the very latest.
type history struct {
	shots   []*shot // with consecutive numbers
	bytes   int
	spare   []byte
	take    int
	lastPTS time.Duration
}

// maxShots bounds a history of tiny frames that come much faster than they would be shown.
const maxShots = 4096

func (h *history) takeSpare() (store []byte) {
	store, h.spare = h.spare, nil
	return store
}

// add forgets the shots that no longer fit, and keeps the memory of one that is not in use.
func (h *history) add(s *shot, span time.Duration, limit int, inUse func(*shot) bool) {
	if s.Fresh || len(h.shots) == 0 {
		h.take, h.lastPTS = h.take+1, mask.NoPTS
	}
	s.take, s.previous = h.take, mask.NoPTS
	if s.PTS != mask.NoPTS {
		if h.lastPTS <= s.PTS {
			s.previous = h.lastPTS
		}
		h.lastPTS = s.PTS
	}
	h.shots, h.bytes = append(h.shots, s), h.bytes+cap(s.store)
	for old := h.shots[0]; old != s && (h.bytes > limit || s.Elapsed-old.Elapsed > span || len(h.shots) > maxShots); old = h.shots[0] {
		h.shots[0], h.shots, h.bytes = nil, h.shots[1:], h.bytes-cap(old.store)
		if !inUse(old) {
			h.spare = old.store
		}
	}
}

func (h *history) newest() *shot { return h.shots[len(h.shots)-1] }

// meant finds the frame that a command means, which is none later than the newest.
func (h *history) meant(c command.Command) (*shot, error) {
	oldest, what := h.shots[0], ""
	switch {
	case c.Frame != nil && *c.Frame >= oldest.Number:
		return h.shots[*c.Frame-oldest.Number], nil
	case c.Frame != nil:
		what = fmt.Sprint("frame ", *c.Frame)
	case c.PTS != nil:
		for _, s := range slices.Backward(h.shots) {
			if s.PTS >= *c.PTS && s.previous < *c.PTS {
				return s, nil
			}
		}
		what = fmt.Sprint("pts ", int64(*c.PTS))
	default:
		return h.newest(), nil
	}
	return nil, fmt.Errorf("%s is too old: the history goes back %.2f s, to frame %d; raise history or history-size to keep more",
		what, (h.newest().Elapsed - oldest.Elapsed).Seconds(), oldest.Number)
}

// A departure is a frame that has left. It outlasts its shot, so that a frame still on show is not taken for another.
type departure struct {
	number  int64
	running time.Duration
}

func (f *Follower) depart(s *shot) {
	if f.departed == nil || f.departed.take != s.take {
		f.departures = nil
	}
	f.departed = s
	if s.Running != mask.NoPTS {
		f.departures = append(f.departures[max(len(f.departures)-maxShots, 0):], departure{s.Number, s.Running})
	}
}

// Shown returns the result of the latest frame that has left and is due by a running time. If none is, it is that of
// the latest to leave. A frame that is no longer in the history has its own number, and the rest of the latest's.
func (f *Follower) Shown(now time.Duration) (mask.Frame, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.departed == nil {
		return mask.Frame{}, false
	}
	frame := *f.departed.left
	for _, d := range slices.Backward(f.departures) {
		if d.running > now {
			continue
		}
		if i := d.number - f.history.shots[0].Number; i >= 0 {
			return *f.history.shots[i].left, true
		}
		frame.Number = d.number
		break
	}
	return frame, true
}

// Flushed notes that no frame is on show until the next has left.
func (f *Follower) Flushed() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.departed = nil
}
