package command

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// maxQueuedBytes bounds the names, points and masks that wait on one camera.
const maxQueuedBytes = 64 << 20

// ErrGoneBy is in the error for a command whose frame is in the past.
var ErrGoneBy = errors.New("has gone by")

// A Queue holds one camera's commands until their frames come.
// The zero value is ready to use. It is not safe for concurrent use.
type Queue struct {
	byFrame, byPTS waitingHeap
	arrivals       int64
	bytes          int

	nextFrame int64
	nextPTS   time.Duration // just past the latest frame that had a timestamp
}

// Add queues c. It refuses a command whose frame has gone by, and any command while the queue is full.
func (q *Queue) Add(c Command) error {
	size := payloadBytes(c)
	switch {
	case c.Frame != nil && *c.Frame < q.nextFrame:
		return fmt.Errorf("frame %d %w; the next is frame %d", *c.Frame, ErrGoneBy, q.nextFrame)
	case c.PTS != nil && *c.PTS < q.nextPTS:
		return fmt.Errorf("pts %d %w; the next is frame %d, after pts %d", *c.PTS, ErrGoneBy, q.nextFrame, q.nextPTS-1)
	case q.Len() >= MaxQueued:
		return fmt.Errorf("the camera already has the limit of %d commands waiting", MaxQueued)
	case q.bytes+size > maxQueuedBytes:
		return fmt.Errorf("the camera's waiting commands would pass the limit of %d MiB", maxQueuedBytes>>20)
	}
	lane, due := &q.byFrame, q.nextFrame
	if c.Frame != nil {
		due = *c.Frame
	} else if c.PTS != nil {
		lane, due = &q.byPTS, int64(*c.PTS)
	}
	heap.Push(lane, &waiting{command: c, due: due, arrival: q.arrivals, bytes: size})
	q.arrivals++
	q.bytes += size
	return nil
}

// Due removes and returns the commands meant for a frame, in the order they arrived.
// Call it once for each frame, in order. The pts may be mask.NoPTS, and may jump back.
func (q *Queue) Due(frame int64, pts time.Duration) []Command {
	q.nextFrame = frame + 1
	if pts != mask.NoPTS {
		q.nextPTS = pts + 1
	}
	return q.take(frame, int64(pts))
}

// Drain ends a stream: it removes and returns every command, in the order they arrived.
// Frames go on counting, but the next stream may start at any pts.
func (q *Queue) Drain() []Command {
	q.nextPTS = 0
	return q.take(math.MaxInt64, math.MaxInt64)
}

// Len returns the number of commands waiting.
func (q *Queue) Len() int { return len(q.byFrame) + len(q.byPTS) }

func (q *Queue) take(frame, pts int64) []Command {
	taken := append(q.byFrame.popThrough(frame), q.byPTS.popThrough(pts)...)
	slices.SortFunc(taken, func(a, b *waiting) int { return cmp.Compare(a.arrival, b.arrival) })
	var commands []Command
	for _, w := range taken {
		commands = append(commands, w.command)
		q.bytes -= w.bytes
	}
	return commands
}

// payloadBytes returns the size of the parts of c that vary in length.
func payloadBytes(c Command) int {
	const pointBytes, countBytes = 24, 4
	size := len(c.Camera) + len(c.Name) + len(c.To) + len(c.Request) + len(c.Class) + len(c.Text) + pointBytes*len(c.Points)
	if c.Mask != nil {
		size += countBytes * len(c.Mask.Counts)
	}
	return size
}

type waiting struct {
	command Command
	due     int64 // a frame number or a pts
	arrival int64
	bytes   int
}

// A waitingHeap is a heap.Interface with the command due soonest on top.
type waitingHeap []*waiting

func (h waitingHeap) Len() int           { return len(h) }
func (h waitingHeap) Less(i, j int) bool { return h[i].due < h[j].due }
func (h waitingHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *waitingHeap) Push(w any)        { *h = append(*h, w.(*waiting)) }

func (h *waitingHeap) Pop() any {
	last := len(*h) - 1
	w := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return w
}

func (h *waitingHeap) popThrough(due int64) []*waiting {
	var popped []*waiting
	for len(*h) > 0 && (*h)[0].due <= due {
		popped = append(popped, heap.Pop(h).(*waiting))
	}
	return popped
}
