// Package engine tracks objects on many cameras with one copy of SAM 2.1. It has no GStreamer in it.
//
// Open an Engine, make a Camera for each video, and give each Camera its frames in order from a goroutine of its own.
// The Engine batches whatever work is waiting, and never waits for a camera. For a single picture, see Encode.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"masktrack/engine/command"
	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/hook"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/schedule"
	"masktrack/engine/internal/search"
)

// ErrClosed is what Track returns once its Camera or Engine is closed. So do the methods of a Still.
var ErrClosed = errors.New("the camera, the still or their engine is closed")

// An Engine is a loaded model, and the goroutine that runs it. Its methods are safe for concurrent use.
type Engine struct {
	ready  command.Event
	policy *search.Policy
	model  sam2.Config
	digest uint32 // of its weights
	plan   runner.Plan
	gpu    int           // the index of its NVIDIA GPU, or -1
	done   chan struct{} // closed when the worker has released the device

	selfTest SelfTest // the worker's, until proven is closed
	proven   chan struct{}

	mu         sync.Mutex // never held during a step
	wake       sync.Cond  // tells the worker of a new job, of a step that is back, or of Close
	jobs       *schedule.Scheduler[*job]
	out        int                                   // steps that are with the device
	inLine     map[*schedule.Account]chan<- struct{} // how to tell each camera in TakeTurns that its turn has come
	slots      bank.Pool
	decoySlots bank.Pool             // these count on from the others
	stills     int                   // open
	moments    map[*Camera][]*moment // those that hold a frame in a FramePool
	stats      Stats
	putOff     bool // the self-test's next trial is to wait a little
	closed     bool
}

// Open loads the model, downloading it first if need be, and prepares it on the device. The context bounds the
// download. An error says how to mend its cause.
func Open(ctx context.Context, c Config) (*Engine, error) { return open(ctx, c, openDevice) }

func open(ctx context.Context, c Config, openDevice opener) (*Engine, error) {
	c, err := c.complete()
	if err != nil {
		return nil, err
	}
	if _, err := ort.Load(); err != nil {
		return nil, err
	}
	if c.ProfileDir != "" {
		if err := os.MkdirAll(c.ProfileDir, 0o777); err != nil {
			return nil, err
		}
	}
	e := &Engine{
		proven: make(chan struct{}), done: make(chan struct{}),
		slots: bank.Pool{Size: c.MaxObjects}, inLine: map[*schedule.Account]chan<- struct{}{}, moments: map[*Camera][]*moment{},
	}
	e.wake.L = &e.mu

	opened := make(chan error)
	go func() {
		// CUDA's context and cuDNN's plans belong to a thread. It is never unlocked, so it ends with the goroutine, and
		// takes along the floating-point mode that the runtime sets on it.
		runtime.LockOSThread()
		defer close(e.done)
		var d *backend
		err := guard(func() (err error) {
			d, err = e.start(ctx, c, openDevice)
			return err
		})
		debug.FreeOSMemory() // the runtime has its own copy of the weights by now
		opened <- err
		if err == nil {
			defer d.close()
			e.work(d.Runner)
		}
	}()
	if err := <-opened; err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Engine) start(ctx context.Context, c Config, openDevice opener) (*backend, error) {
	hook.Load.Run()
	model, files, err := loadModel(ctx, &c)
	if err != nil {
		return nil, err
	}
	d, err := openDevice(model, c)
	if err != nil {
		return nil, err
	}
	if d.gpu == nil {
		c, e.gpu = c.withoutCUDA(), -1
	} else {
		e.gpu = d.gpu.Index
	}
	e.policy, e.model, e.plan = c.policy(model), model.Config, d.Plan
	e.digest, e.decoySlots.Size = model.Digest, c.decoySlots()
	e.jobs = schedule.New[*job](d.Lanes()...)
	e.endSelfTest(d.Runner)
	e.ready = command.Event{
		Type: command.Ready, Model: files.Name, Search: c.Search, InputSize: c.InputSize,
		Device: d.name, Precision: d.Plan.Precision(), Reason: d.reason,
	}
	return d, nil
}

// Ready says which model, search, input size, device and precision are in use, and why that device.
func (e *Engine) Ready() command.Event { return e.ready }

// Close ends every Track with ErrClosed, waits for the steps that are running, and releases the model.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	for _, j := range e.jobs.Jobs() {
		e.finish(j, ErrClosed)
	}
	for c := range e.moments {
		e.releaseMoments(c)
	}
	e.wake.Signal()
	e.mu.Unlock()
	<-e.done
}

// guard turns a panic into an error, since in a plugin it would end the host and every other camera.
func guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
