// Package lazy loads a thing when it is first needed, once for all who wait for it.
package lazy

import (
	"context"
	"errors"
	"sync"
	"time"
)

// RetryAfter is how long a thing that could not be had is not asked for again.
const RetryAfter = 30 * time.Second

// ErrClosed says that a Value was closed before anyone asked for it.
var ErrClosed = errors.New("it has been closed")

// A Value is safe for concurrent use. The zero Value is ready.
type Value[T any] struct {
	mu     sync.Mutex
	latest *attempt[T]
	closed bool
}

type attempt[T any] struct {
	done  chan struct{}
	value T
	err   error
	ended time.Time
}

// Await gives what load gives. That runs on a goroutine of its own, and goes on if ctx ends first.
func (v *Value[T]) Await(ctx context.Context, load func() (T, error)) (T, error) {
	v.mu.Lock()
	a := v.latest
	if !v.closed && (a == nil || a.err != nil && time.Since(a.ended) > RetryAfter) {
		a = &attempt[T]{done: make(chan struct{})}
		v.latest = a
		go v.try(a, load)
	}
	v.mu.Unlock()
	return a.await(ctx)
}

// Close lets no more attempts begin. It waits for the last, and gives its result.
func (v *Value[T]) Close() (T, error) {
	v.mu.Lock()
	v.closed = true
	a := v.latest
	v.mu.Unlock()
	return a.await(context.Background())
}

func (v *Value[T]) try(a *attempt[T], load func() (T, error)) {
	value, err := load()
	v.mu.Lock()
	defer v.mu.Unlock()
	a.value, a.err, a.ended = value, err, time.Now()
	close(a.done)
}

func (a *attempt[T]) await(ctx context.Context) (none T, err error) {
	if a == nil {
		return none, ErrClosed
	}
	select {
	case <-a.done:
		return a.value, a.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
