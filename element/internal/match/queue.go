package match

import (
	"context"
	"slices"
	"sync"
)

// Limits on the lines that wait for their frames.
const (
	maxLines = 1024
	maxBytes = 32 << 20
)

// A Queue holds lines until their frames come. One goroutine adds, and another finds. The zero value is ready to use.
type Queue struct {
	mu      sync.Mutex
	changed chan struct{} // closed at the next change; nil while nobody waits
	lines   []*Line
	bytes   int
	newest  *Line // the last to arrive
	ended   bool  // no more lines will come
	closed  bool  // lines are refused
	suspect bool  // lines are kept from frames
}

// Add queues a line. When the queue is full, a live line takes the place of the oldest, and any other waits. It
// returns false if the queue is closed.
func (q *Queue) Add(l *Line) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed && q.full() {
		if l.Live {
			q.bytes -= q.lines[0].size
			q.lines = slices.Delete(q.lines, 0, 1)
		} else {
			q.wait(context.Background())
		}
	}
	if q.closed {
		return false
	}
	q.lines, q.bytes, q.newest = append(q.lines, l), q.bytes+l.size, l
	q.announce()
	return true
}

func (q *Queue) full() bool { return len(q.lines) >= maxLines || q.bytes >= maxBytes }

// SetEnded says whether the lines have ended, so that no frame need wait.
func (q *Queue) SetEnded(ended bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ended = ended
	q.announce()
}

// Reset forgets all lines, and opens or closes the queue.
func (q *Queue) Reset(open bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lines, q.bytes, q.newest, q.ended, q.closed, q.suspect = nil, 0, nil, false, !open, false
	q.announce()
}

// SetSuspect says whether the lines may be from before a seek that the video has already made. Frames then wait, as if
// there were none. Reset ends that too.
func (q *Queue) SetSuspect(suspect bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.suspect = suspect
	q.announce()
}

// Newest returns the last line to arrive, or nil.
func (q *Queue) Newest() *Line {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.newest
}

// Find returns a frame's best line, and forgets older ones. It waits until the frame's own line or a later one has
// come, or no more can. If ctx ends first, it returns the best so far, and false.
func (q *Queue) Find(ctx context.Context, f Frame) (m Match, settled bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		if m = (Match{frame: f}); !q.suspect {
			m = q.best(f)
			q.forgetBefore(m)
			// A queue that is still full has later lines, whichever came last, and has no room for another.
			if m.sure || q.ended || q.full() || q.newest != nil && compare(q.newest, f).gap >= 0 {
				return m, true
			}
		}
		if ctx.Err() != nil {
			return m, false
		}
		q.wait(ctx)
	}
}

func (q *Queue) best(f Frame) Match {
	m := Match{frame: f}
	for _, l := range q.lines {
		fit := compare(l, f)
		if fit.gap > f.Interval/2 {
			continue
		}
		if m.Line == nil || fit.sure && !m.sure || fit.sure == m.sure && fit.gap.Abs() < m.gap.Abs() {
			m.Line, m.fit = l, fit
		}
	}
	return m
}

func (q *Queue) forgetBefore(m Match) {
	if m.Line == nil {
		return
	}
	q.lines = slices.DeleteFunc(q.lines, func(l *Line) bool {
		gap := compare(l, m.frame).gap
		if l == m.Line || gap > m.gap {
			return false
		}
		q.bytes -= l.size
		return true
	})
	q.announce()
}

// wait lets go of the lock until the next change, or the end of ctx.
func (q *Queue) wait(ctx context.Context) {
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	changed := q.changed
	q.mu.Unlock()
	defer q.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
}

func (q *Queue) announce() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}
