package driver

import (
	"fmt"
	"image"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/engine/unsure"
)

// A frame is a Frame, and what has become of it.
type frame struct {
	Frame
	size    image.Point
	bytes   int
	pooled  Pooled // the Picture, if it is one
	finding Finding
	memory  *engine.FinderMemory // the camera's
	glance  *unsure.Glance       // nil unless it is watched

	// These belong to the loop.
	epoch    int           // counts the Fresh frames up to this one
	previous time.Duration // the pts before its own in a rising run of them, or mask.NoPTS
	ticket   *Ticket       // until that is collected or cancelled
	left     *mask.Frame   // the result that it left with
	look     bool          // the step that takes it is to take a regular look
	looked   bool
}

func (f *frame) forEngine() engine.Frame {
	return engine.Frame{Number: f.Number, PTS: f.PTS, Elapsed: f.Elapsed, Width: f.size.X, Height: f.size.Y, Picture: f.Picture}
}

// A history is a camera's latest frames. It always has the very latest, and it releases every Picture.
type history struct {
	frames  []*frame // with consecutive numbers
	expired []*frame // older ones, whose pictures are still in use
	bytes   int
	epoch   int
	lastPTS time.Duration
	crowded bool // the last frame to expire was overdue
}

// maxFrames bounds a history of tiny frames that come much faster than they would be shown.
const maxFrames = 4096

// add appends a frame, and lets those expire that no longer fit.
func (h *history) add(f *frame, span time.Duration, limit int) {
	if f.Fresh || len(h.frames) == 0 {
		h.epoch, h.lastPTS = h.epoch+1, mask.NoPTS
	}
	f.epoch, f.previous = h.epoch, mask.NoPTS
	if f.PTS != mask.NoPTS {
		if h.lastPTS <= f.PTS {
			f.previous = h.lastPTS
		}
		h.lastPTS = f.PTS
	}
	h.frames, h.bytes = append(h.frames, f), h.bytes+f.bytes
	for old := h.frames[0]; old != f && (h.bytes > limit || f.Elapsed-old.Elapsed > span || len(h.frames) > maxFrames); old = h.frames[0] {
		h.expireOldest()
		h.crowded = false
	}
}

func (h *history) expireOldest() {
	old := h.frames[0]
	h.frames[0], h.frames, h.bytes = nil, h.frames[1:], h.bytes-old.bytes
	h.expired = append(h.expired, old)
}

// makeRoom lets the overdue frames expire, and those before them.
func (h *history) makeRoom() {
	overdue := 0
	for i := range len(h.frames) - 1 {
		if p := h.frames[i].pooled; p != nil && p.Overdue() {
			overdue = i + 1
		}
	}
	for range overdue {
		h.expireOldest()
		h.crowded = true
	}
}

// sweep releases the expired frames that are not in use.
func (h *history) sweep(inUse func(*frame) bool) {
	h.expired = slices.DeleteFunc(h.expired, func(f *frame) bool {
		if inUse(f) {
			return false
		}
		f.Picture.Release()
		return true
	})
}

func (h *history) release() {
	for _, f := range slices.Concat(h.expired, h.frames) {
		f.Picture.Release()
	}
	h.frames, h.expired = nil, nil
}

func (h *history) newest() *frame { return h.frames[len(h.frames)-1] }

// meant finds the frame that a command means, which is none later than the newest.
func (h *history) meant(c command.Command) (*frame, error) {
	oldest, what := h.frames[0], ""
	switch {
	case c.Frame != nil && *c.Frame >= oldest.Number:
		return h.frames[*c.Frame-oldest.Number], nil
	case c.Frame != nil:
		what = fmt.Sprint("frame ", *c.Frame)
	case c.PTS != nil:
		for _, f := range slices.Backward(h.frames) {
			if f.PTS >= *c.PTS && f.previous < *c.PTS {
				return f, nil
			}
		}
		what = fmt.Sprint("pts ", int64(*c.PTS))
	default:
		return h.newest(), nil
	}
	limit := "history or history-size"
	if h.crowded {
		limit = "frame-memory"
	}
	return nil, fmt.Errorf("%s is too old: the history goes back %.2f s, to frame %d; raise %s to keep more",
		what, (h.newest().Elapsed - oldest.Elapsed).Seconds(), oldest.Number, limit)
}

// detected is the latest frame up to f that a detector upstream has been run on, or else f.
func (h *history) detected(f *frame) *frame {
	for _, old := range slices.Backward(h.frames) {
		if old.Number <= f.Number && old.epoch == f.epoch && f.Elapsed-old.Elapsed <= f.finding.Interval && len(old.Detections) > 0 {
			return old
		}
	}
	return f
}
