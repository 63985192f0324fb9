// Package fleet shares loaded models among all the elements of a process, and spreads cameras over them.
package fleet

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"masktrack/engine"
)

var (
	mu      sync.Mutex
	members = map[key]*Member{}
)

// A key is the settings that must agree for an engine to be shared.
type key struct {
	model, device, precision, search string
	threads, inputSize, maxObjects   int
	noDownload, live                 bool
	repeat                           int // how often the device came earlier in its list
}

// A Member is one engine of the fleet.
type Member struct {
	key    key
	cancel context.CancelFunc
	loaded chan struct{}
	gone   chan struct{}

	// These are set before loaded is closed.
	Engine *engine.Engine
	notes  []string
	err    error

	// Guarded by mu.
	leases, cameras int
}

// A Lease is one element's use of an engine for each of its devices.
type Lease struct {
	Members []*Member
	gpus    []gpu // one for each member
	notes   []string
}

// Acquire starts loading the engines that a Config asks for, but for those that are there already. Its Device may be a
// list, separated by commas. First it reserves its FrameMemory on each GPU, so that the engines leave room for
// that. It fails only on what can be told at once.
func Acquire(c engine.Config) (*Lease, error) {
	configs, err := split(c)
	if err != nil {
		return nil, err
	}
	l := new(Lease)
	for _, c := range configs {
		if err := l.addGPU(c); err != nil {
			l.closePools()
			return nil, err
		}
	}
	mu.Lock()
	defer mu.Unlock()
	for _, c := range configs {
		k := key{c.Model, c.Device, c.Precision, c.Search, c.Threads, c.InputSize, c.MaxObjects, c.NoDownload, c.Live, 0}
		for slices.Contains(l.Members, members[k]) {
			k.repeat++
		}
		if members[k] == nil {
			members[k] = launch(k, c)
		}
		members[k].leases++
		l.Members = append(l.Members, members[k])
	}
	return l, nil
}

// split returns a Config for each device of a list.
func split(c engine.Config) (configs []engine.Config, err error) {
	list := c.Device
	for device := range strings.SplitSeq(list, ",") {
		if c.Device = strings.TrimSpace(device); c.Device == "" && list != "" {
			return nil, fmt.Errorf("the device list %q has an empty entry", list)
		}
		if err := c.Check(); err != nil {
			return nil, err
		}
		configs = append(configs, c)
	}
	return configs, nil
}

func launch(k key, c engine.Config) *Member {
	ctx, cancel := context.WithCancel(context.Background())
	m := &Member{key: k, cancel: cancel, loaded: make(chan struct{}), gone: make(chan struct{})}
	c.Notify = func(text string) { m.notes = append(m.notes, text) }
	go func() {
		defer close(m.gone)
		if m.load(ctx, c); m.err == nil {
			<-ctx.Done()
			m.Engine.Close()
		}
	}()
	return m
}

func (m *Member) load(ctx context.Context, c engine.Config) {
	defer close(m.loaded)
	defer func() {
		if cause := recover(); cause != nil {
			m.err = fmt.Errorf("internal error in masktrack: %v\n%s", cause, debug.Stack())
		}
		if m.err != nil { // the next element tries again
			mu.Lock()
			defer mu.Unlock()
			m.retire()
		}
	}()
	m.Engine, m.err = engine.Open(ctx, c)
}

func (m *Member) retire() {
	if members[m.key] == m {
		delete(members, m.key)
	}
}

// Await waits for all the engines to load, and returns what the user should know of that.
func (l *Lease) Await(ctx context.Context) (notes []string, err error) {
	notes = slices.Clone(l.notes)
	for _, m := range l.Members {
		select {
		case <-m.loaded:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if notes = append(notes, m.notes...); m.err != nil {
			return notes, m.err
		}
	}
	return notes, nil
}

// Release gives the engines up. The function that it returns waits until those that nobody else uses have closed.
func (l *Lease) Release() (wait func()) {
	mu.Lock()
	defer mu.Unlock()
	var closing []*Member
	for _, m := range l.Members {
		if m.leases--; m.leases == 0 {
			m.retire()
			m.cancel()
			closing = append(closing, m)
		}
	}
	return func() {
		for _, m := range closing {
			<-m.gone
		}
		l.closePools()
	}
}
