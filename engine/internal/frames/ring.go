package frames

import (
	"container/list"
	"sync/atomic"
)

// A ring hands out the parts of one block of memory in turn, round and round, and steps over those that are still in use.
// Frames are let go in about the order that they came, so whatever their sizes, the room ahead is in one piece. It knows
// of nothing but the parts in use, so it is no worse after months.
type ring struct {
	size  int
	parts list.List     // of part, by offset
	at    int           // where the next is tried
	ahead *list.Element // the first part from there on, if there is one
	// travelled is how far at has moved in all. It may be read at any time.
	travelled atomic.Int64
}

type part struct{ offset, size int }

// take returns nil if no gap is large enough.
func (r *ring) take(size int) *list.Element {
	for start := r.travelled.Load(); r.travelled.Load()-start <= int64(r.size); {
		next := part{offset: r.size}
		if r.ahead != nil {
			next = r.ahead.Value.(part)
		}
		switch own := (part{r.at, size}); {
		case r.at+size <= next.offset && r.ahead != nil:
			r.moveTo(r.at + size)
			return r.parts.InsertBefore(own, r.ahead)
		case r.at+size <= next.offset:
			r.moveTo(r.at + size)
			return r.parts.PushBack(own)
		case r.ahead != nil:
			r.moveTo(next.offset + next.size)
			r.ahead = r.ahead.Next()
		default:
			r.moveTo(r.size)
			r.at, r.ahead = 0, r.parts.Front()
		}
	}
	return nil
}

func (r *ring) moveTo(offset int) {
	r.travelled.Add(int64(offset - r.at))
	r.at = offset
}

func (r *ring) give(e *list.Element) {
	if e == r.ahead {
		r.ahead = e.Next()
	}
	r.parts.Remove(e)
}

// nearsAgain reports whether the ring is three quarters of the way round to a part that it gave at that point of its travel.
func (r *ring) nearsAgain(since int64) bool { return r.travelled.Load()-since > int64(r.size/4*3) }
