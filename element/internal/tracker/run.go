package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"masktrack/element/internal/fleet"
	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/internal/driver"
)

// A run is what lasts from READY to PAUSED until the way back.
type run struct {
	settings trackSettings // as they were at its start
	lease    *fleet.Lease
	finder   *fleet.Finder // nil if it is upstream
	monitor  monitor
	backlog  backlog
	cancel   context.CancelFunc
	workers  sync.WaitGroup

	loaded chan struct{} // closed once the model is ready and that has been said, or it has failed
	err    error

	readyLines [][]byte // guarded by the tracker's courseMu
	sawFrame   atomic.Bool
	seeded     atomic.Bool // or warned that it is not
	full       atomic.Bool // it has warned that follow finds no free slot
	downloaded atomic.Bool // or that a GPU's pool did not take a frame
}

// errNotLoaded stops a camera whose model could not be loaded. The cause has been posted.
var errNotLoaded = errors.New("the model could not be loaded")

// start begins a run, before the pads are activated. The model loads meanwhile, so that live video need not wait for it.
func (t *tracker) start() bool {
	t.closing.Wait()
	r := &run{settings: t.Settings(), loaded: make(chan struct{}), err: errNotLoaded, cancel: func() {}}
	err := cmp.Or(t.desk.Check(), t.checkFinding(r.settings))
	if err == nil {
		r.lease, err = fleet.Acquire(r.settings.engineConfig())
	}
	if err != nil {
		t.element.Error(gstc.CauseSettings, err.Error())
		return false
	}
	if r.settings.finder != upstream {
		r.finder = fleet.AcquireFinder(r.settings.finderConfig())
	}
	t.run.Store(r)
	return true
}

// begin starts the run's goroutines, once the pads are active.
func (t *tracker) begin() {
	r := t.run.Load()
	t.followCameras()
	t.announce(t.desk.Start())
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	r.workers.Go(func() {
		defer close(r.loaded)
		defer t.element.Recover()
		t.load(ctx, r)
	})
	r.workers.Go(func() {
		defer t.element.Recover()
		t.watch(ctx, r)
	})
	r.workers.Go(func() {
		defer t.element.Recover()
		t.warnOfSetbacks(ctx, r)
	})
}

// warnOfSetbacks tells of what fails the part of a GPU's self-test that follows loading.
func (t *tracker) warnOfSetbacks(ctx context.Context, r *run) {
	if r.await(ctx) != nil {
		return
	}
	for _, m := range r.lease.Members {
		tested, _ := m.Engine.Warm(ctx) // empty if the run ends first
		for _, setback := range tested.Setbacks {
			t.element.Warn(gstc.CauseInit, setback)
		}
	}
}

// load waits for the model and says that it is ready, ahead of the replies that have been given meanwhile.
func (t *tracker) load(ctx context.Context, r *run) {
	defer r.backlog.release(t.send)
	notes, err := r.lease.Await(ctx)
	for _, note := range notes {
		t.element.Warn(gstc.CauseInit, note)
	}
	if err != nil {
		if ctx.Err() == nil {
			t.element.Error(gstc.CauseInit, err.Error())
		}
		return
	}
	r.err = nil
	t.leaveLostGPUs()
	for _, m := range r.lease.Members {
		t.element.Inform(describe(m.Engine.Ready()))
		t.greet(r, m.Engine.Ready())
	}
}

func describe(ready command.Event) string {
	text := fmt.Sprintf("masktrack: %s with search=%s at input size %d on %s in %s",
		ready.Model, ready.Search, ready.InputSize, ready.Device, ready.Precision)
	if ready.Reason != "" {
		text += ": " + ready.Reason
	}
	return text
}

// await waits for the model.
func (r *run) await(ctx context.Context) error {
	select {
	case <-r.loaded:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *run) isLoaded() bool {
	select {
	case <-r.loaded:
		return r.err == nil
	default:
		return false
	}
}

// fail posts the error that has stopped a camera, unless it is only the effect of one that has been posted.
func (t *tracker) fail(err error) {
	if !errors.Is(err, errNotLoaded) && !errors.Is(err, driver.ErrStopped) {
		t.element.Error(gstc.CauseFailed, err.Error())
	}
}

// stop ends the run. The pads are inactive by now, so nothing that it waits for is waiting for the model.
func (t *tracker) stop() {
	for _, c := range t.cameraList() {
		if s := c.stream.Load(); s != nil {
			s.close() // a pad that was requested during this state change is still active
			<-s.done
		}
	}
	t.events.Load().Stop()
	r := t.run.Swap(nil)
	if r != nil {
		r.cancel()
		r.workers.Wait()
	}
	t.announce(t.desk.Stop())
	if r == nil {
		return
	}
	if r.sawFrame.Load() && r.isLoaded() {
		t.warnIfUnseeded(r)
	}
	t.closing.Go(r.lease.Release())
	if r.finder != nil {
		t.closing.Go(r.finder.Release())
	}
}

// fixedSettings are the settings that the run started with, or those that the next would.
func (t *tracker) fixedSettings() trackSettings {
	if r := t.run.Load(); r != nil {
		return r.settings
	}
	return t.Settings()
}
