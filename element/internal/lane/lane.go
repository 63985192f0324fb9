// Package lane holds the queues between an element's pads and the goroutines that push from them.
package lane

import (
	"context"
	"sync"
)

// maxEvents bounds a Lane against a stream of nothing but events.
const maxEvents = 64

// A Lane carries one stream's frames and events, in order, from its producer to one consumer. The producer waits
// while it is full. A flush empties it at once and cancels the work on the item in hand.
type Lane[T any] struct {
	mu      sync.Mutex
	changed sync.Cond
	items   []entry[T]
	frames  int  // how many of items are frames
	busy    bool // the consumer has an item in hand
	closed  bool
	ctx     context.Context // done while flushing or closed
	cancel  context.CancelFunc
}

type entry[T any] struct {
	item  T
	frame bool
}

// New returns an empty Lane.
func New[T any]() *Lane[T] {
	l := new(Lane[T])
	l.changed.L = &l.mu
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// PutFrame adds a frame once fewer than room are waiting. It returns false, and the frame stays the caller's, during a
// flush.
func (l *Lane[T]) PutFrame(item T, room int) bool {
	return l.put(entry[T]{item, true}, func() bool { return l.frames < room })
}

// PutEvent is PutFrame for an item that does not count as a frame.
func (l *Lane[T]) PutEvent(item T) bool {
	return l.put(entry[T]{item, false}, func() bool { return len(l.items)-l.frames < maxEvents })
}

func (l *Lane[T]) put(e entry[T], fits func() bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.await(fits) {
		return false
	}
	l.items = append(l.items, e)
	if e.frame {
		l.frames++
	}
	l.changed.Broadcast()
	return true
}

// Drain waits until the consumer has finished every item. It returns false during a flush.
func (l *Lane[T]) Drain() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.await(func() bool { return len(l.items) == 0 && !l.busy })
}

// await waits for a condition, and returns false if there is a flush first.
func (l *Lane[T]) await(condition func() bool) bool {
	ctx := l.ctx
	for ctx.Err() == nil && !condition() {
		l.changed.Wait()
	}
	return ctx.Err() == nil
}

// Consume calls handle for each item until the Lane is closed. A flush cancels the context.
func (l *Lane[T]) Consume(handle func(context.Context, T)) {
	for {
		ctx, item, ok := l.next()
		if !ok {
			return
		}
		handle(ctx, item)
	}
}

func (l *Lane[T]) next() (ctx context.Context, item T, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.busy = false
	l.changed.Broadcast()
	for len(l.items) == 0 {
		if l.closed {
			return nil, item, false
		}
		l.changed.Wait()
	}
	e := l.items[0]
	l.items, l.busy = l.items[1:], true
	if e.frame {
		l.frames--
	}
	l.changed.Broadcast()
	return l.ctx, e.item, true
}

// Flush returns the items that were waiting, and refuses new ones until Resume. It never waits.
func (l *Lane[T]) Flush() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.flush()
}

func (l *Lane[T]) flush() []T {
	l.cancel()
	items := make([]T, len(l.items))
	for i, e := range l.items {
		items[i] = e.item
	}
	l.items, l.frames = nil, 0
	l.changed.Broadcast()
	return items
}

// Resume ends a flush, once the consumer has put down the item from before it. It returns false if the Lane is
// closed.
func (l *Lane[T]) Resume() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.ctx.Err() != nil && !l.closed {
		if l.busy {
			l.changed.Wait()
		} else {
			l.ctx, l.cancel = context.WithCancel(context.Background())
		}
	}
	return !l.closed
}

// Close is a Flush that lasts, and makes Consume return.
func (l *Lane[T]) Close() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return l.flush()
}
