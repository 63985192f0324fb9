// Package site is what the processes of masktrack serve share: the cameras, their objects, who runs which, and the
// commands and results that pass between them. It rests on NATS JetStream, which is either private to the process or a
// cluster. docs/cluster.md gives its subjects, its stored format and its guarantees.
//
// A front end calls AddCamera, Cameras, Command and Subscribe. A worker calls Work, and gets a Handle for each camera.
package site

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// What a Site's methods return, wrapped, for a front end to tell apart.
var (
	ErrInvalid     = errors.New("invalid")                     // a camera or a command that can never be accepted
	ErrExists      = errors.New("there is already a camera")   // of that name
	ErrNoCamera    = errors.New("there is no camera")          // of that name
	ErrUnassigned  = errors.New("no worker is running camera") // at the moment
	ErrNotYet      = errors.New("the camera cannot be made private yet")
	ErrNoSnapshot  = errors.New("there is no such snapshot")
	ErrNoRoom      = errors.New("there is no room") // for the archive
	ErrUnavailable = errors.New("NATS is unavailable")
	ErrFull        = errors.New("the store's disk is full or faulty")
)

// Options say where a site is kept. Either Data or NATS is needed.
type Options struct {
	Data string // the folder of a private site; not used with NATS

	NATS        string // the servers' URLs, separated by commas; they may hold a user and password, or a token
	Credentials string // a .creds file
	CA          string // a PEM file of the authorities that the servers' certificates come from
	Cert, Key   string // PEM files of a client certificate

	Retention Retention

	Log *slog.Logger // by default, slog's

	timing timing // in place of the usual, in tests
}

// A Site is one process's link to the site. Its methods may be called from any goroutine.
type Site struct {
	*link
	*store
	timing
	log       *slog.Logger
	retention Retention
	view      view
	statuses  sync.Map              // the last heard, by keyOf a camera's name
	leaseErr  atomic.Pointer[error] // why this process's worker has no lease; nil while it has one

	closing context.Context
	stop    context.CancelFunc
	done    sync.WaitGroup
}

// timing holds the periods that follow from the length of a lease.
type timing struct {
	lease  time.Duration // NATS forgets a worker this long after its last renewal
	hold   time.Duration // a worker publishes for this long after it sent a renewal that succeeded
	tick   time.Duration // between renewals, and between polls of the site
	period time.Duration // between saves of a camera's masks, and between its statuses
	settle time.Duration // a worker is this old before others give cameras up to it
	blind  time.Duration // all leave the zones of a camera that has had no masks for this long
	grace  time.Duration // a lenient worker shows its cameras for this long after it said so
}

var usualTiming = timingOf(4 * time.Second)

func timingOf(lease time.Duration) timing {
	return timing{
		lease: lease, hold: lease * 3 / 4, tick: lease / 8, period: lease / 2, settle: lease * 3,
		blind: time.Minute, grace: 10 * time.Minute,
	}
}

// Open starts the private NATS server or connects to the given ones, and creates the store if there is none. It waits
// for servers that are not up yet until ctx is done. After that, ctx no longer matters.
func Open(ctx context.Context, o Options) (_ *Site, err error) {
	s := &Site{log: cmp.Or(o.Log, slog.Default()), timing: cmp.Or(o.timing, usualTiming), retention: o.Retention}
	if s.link, err = connect(ctx, o, s.log); err != nil {
		return nil, err
	}
	s.closing, s.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.store, err = openStore(ctx, s.link, s.lease, s.log); err != nil {
		return nil, err
	}
	if err = s.retain(ctx); err != nil {
		return nil, err
	}
	if _, err = s.data.Subscribe(subject("*", Statuses), s.hearStatus); err != nil {
		return nil, err
	}
	if err = s.refresh(ctx); err != nil {
		return nil, err
	}
	s.done.Go(func() {
		for sleep(s.closing, s.tick) {
			_ = s.refresh(s.closing) // Health reports it
		}
	})
	return s, nil
}

// Close ends subscriptions and lets go of NATS. Let Work return first, so that it can save its cameras.
func (s *Site) Close() {
	s.stop()
	s.done.Wait()
	s.close()
}

// Health returns an ErrUnavailable or an ErrFull if the last look at the store failed, or if this process's worker can get no lease.
func (s *Site) Health() error {
	return cmp.Or(s.view.now().err, *cmp.Or(s.leaseErr.Load(), new(error)))
}

// sleep reports whether d has passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
