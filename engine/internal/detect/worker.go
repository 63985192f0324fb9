package detect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/frames"
)

var errClosed = errors.New("the detector is closed")

// A worker does one job at a time on an OS thread of its own, to which CUDA's context belongs.
type worker struct {
	jobs  chan func()
	life  context.Context // it ends with close, and the running job with it
	end   context.CancelFunc
	ended chan struct{}

	scaler frames.Scaler // the jobs', on a GPU
}

// newWorker starts a worker, whose last job is release.
func newWorker(release func()) *worker {
	w := &worker{jobs: make(chan func()), ended: make(chan struct{})}
	w.life, w.end = context.WithCancel(context.Background())
	go func() {
		runtime.LockOSThread() // for good: the runtime changes the thread's floating-point mode
		defer close(w.ended)
		defer release()
		for {
			select {
			case job := <-w.jobs:
				job()
			case <-w.life.Done():
				return
			}
		}
	}()
	return w
}

// do runs a job after those that came before it. Once ctx is done it returns at once, and the job may still be running.
func (w *worker) do(ctx context.Context, job func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(w.life, func() { cancel(errClosed) })()
	result := make(chan error, 1)
	guarded := func() {
		defer func() {
			if r := recover(); r != nil { // in a plugin it would end the host
				result <- fmt.Errorf("internal error in the detector: %v", r)
			}
		}()
		result <- job(ctx)
	}
	select {
	case w.jobs <- guarded:
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// each makes the canvas of one view after another on the caller's goroutine, and has the worker see it.
func (w *worker) each(ctx context.Context, views []image.Rectangle, scale func(image.Rectangle) (canvas, error),
	see func(context.Context, canvas) ([]find.Detection, error),
) ([][]find.Detection, error) {
	seen := make([][]find.Detection, len(views))
	for i, view := range views {
		c, err := scale(view)
		if err == nil {
			err = w.do(ctx, func(ctx context.Context) (err error) {
				seen[i], err = see(ctx, c)
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}

func (w *worker) close() {
	w.end()
	<-w.ended
}
