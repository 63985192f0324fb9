package fleet

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"masktrack/engine"
	"masktrack/internal/lazy"
)

var (
	finders    = map[finderKey]*Finder{} // guarded by mu
	openFinder = engine.OpenFinder
)

type finderKey struct {
	finder, device string
	timeout        time.Duration
	threads, tiles int
	noDownload     bool
}

// A Finder is one that all the elements with its settings share, and at which their cameras take turns. It is opened
// when it is first asked.
type Finder struct {
	key    finderKey
	config engine.FinderConfig
	leases int // guarded by mu
	ctx    context.Context
	cancel context.CancelFunc
	opened lazy.Value[opened]

	mu      sync.Mutex
	repeats int
	next    time.Time // for the next of Repeat's looks
}

// An opened finder, and the queues for it.
type opened struct {
	finder  engine.Finder
	turns   chan struct{}
	regular chan struct{} // regular looks queue here first, so that a find is never behind many
}

// AcquireFinder loads nothing.
func AcquireFinder(c engine.FinderConfig) *Finder {
	mu.Lock()
	defer mu.Unlock()
	k := finderKey{c.Finder, c.Device, c.Timeout, c.Threads, c.Tiles, c.NoDownload}
	if finders[k] == nil {
		f := &Finder{key: k, config: c}
		f.ctx, f.cancel = context.WithCancel(context.Background())
		finders[k] = f
	}
	finders[k].leases++
	return finders[k]
}

// Release gives the Finder up. The function that it returns closes it, if nobody else uses it.
func (f *Finder) Release() (wait func()) {
	mu.Lock()
	defer mu.Unlock()
	if f.leases--; f.leases > 0 {
		return func() {}
	}
	delete(finders, f.key)
	f.cancel()
	return func() {
		if o, err := f.opened.Close(); err == nil {
			for range cap(o.turns) { // the looks in hand
				o.turns <- struct{}{}
			}
			o.finder.Close()
		}
	}
}

func (f *Finder) open() (o opened, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in masktrack: %v\n%s", cause, debug.Stack())
		}
	}()
	if o.finder, err = openFinder(f.ctx, f.config); err == nil {
		lanes := f.config.LanesOf(o.finder)
		o.turns, o.regular = make(chan struct{}, lanes), make(chan struct{}, lanes)
	}
	return o, err
}

// Find waits for the finder and for a turn at it. Only then does it call ask, so that a live camera can show its newest frame.
func (f *Finder) Find(ctx context.Context, regular bool, phrases []string, ask func() engine.Query) (engine.Sighting, error) {
	o, err := f.opened.Await(ctx, f.open)
	if err == nil {
		err = engine.LoadFinder(ctx, o.finder, phrases)
	}
	if err != nil {
		return engine.Sighting{}, err
	}
	queues := []chan struct{}{o.regular, o.turns}
	if !regular {
		queues = queues[1:]
	}
	for _, queue := range queues {
		select {
		case queue <- struct{}{}:
			defer func() { <-queue }()
		case <-ctx.Done():
			return engine.Sighting{}, ctx.Err()
		}
	}
	q := ask()
	if ctx.Err() != nil {
		return engine.Sighting{}, ctx.Err()
	}
	return o.finder.Find(ctx, q)
}

// Repeat calls look until ctx is done. It rests between calls for as long as look says, and for
// longer if that spreads the cameras' looks evenly over such an interval.
func (f *Finder) Repeat(ctx context.Context, look func() (rest time.Duration)) {
	count := func(n int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.repeats += n
	}
	count(1)
	defer count(-1)
	for {
		interval := look()
		if !sleep(ctx, interval) {
			return
		}
		f.mu.Lock()
		wait := max(time.Until(f.next), 0)
		f.next = time.Now().Add(wait + min(interval, time.Second*time.Duration(f.repeats))/time.Duration(f.repeats))
		f.mu.Unlock()
		if !sleep(ctx, wait) {
			return
		}
	}
}

func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
