package site

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A proof says that NATS had a lease at some time after this one.
type proof struct {
	lease string
	sent  time.Time
}

// A leaseholder keeps a worker's key alive. A lease that has expired is never renewed: a new one takes its place.
type leaseholder struct {
	site     *Site
	worker   Worker
	proof    atomic.Pointer[proof]
	revision uint64
}

// current returns the lease if it is certain to last a while yet, and else nothing. It asks both clocks, because the
// monotonic one stands still while a machine is suspended.
func (l *leaseholder) current() string {
	p, now := l.proof.Load(), time.Now()
	if p == nil || now.Sub(p.sent) >= l.site.hold || now.Round(0).Sub(p.sent) >= l.site.hold {
		return ""
	}
	return p.lease
}

func (l *leaseholder) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.site.period)
	defer cancel()
	leases, value := l.site.leases, encode(l.worker)
	if p := l.proof.Load(); p != nil {
		for {
			sent := time.Now()
			revision, err := leases.Update(ctx, leasePrefix+p.lease, value, l.revision)
			if err == nil {
				l.revision = revision
				l.proof.Store(&proof{p.lease, sent})
				return nil
			} else if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				return err
			}
			// Either it has expired, or a renewal arrived whose answer did not.
			entry, err := leases.Get(ctx, leasePrefix+p.lease)
			if errors.Is(err, jetstream.ErrKeyNotFound) {
				break
			} else if err != nil || entry.Revision() <= l.revision {
				return err
			}
			l.revision = entry.Revision()
		}
		l.proof.Store(nil)
	}
	p := &proof{rand.Text(), time.Now()}
	revision, err := leases.Create(ctx, leasePrefix+p.lease, value)
	if err == nil {
		l.revision = revision
		if l.proof.Store(p); l.site.server == nil {
			l.site.log.Info("joined the site", "worker", l.worker.Name)
		}
	}
	return err
}

// keep renews the lease until ctx is done, and then ends it.
func (l *leaseholder) keep(ctx context.Context) {
	for failed := false; sleep(ctx, l.site.tick); {
		err := l.renew(ctx)
		if err != nil && !failed && ctx.Err() == nil {
			l.site.log.Warn("cannot renew this worker's lease", "error", l.site.unwritten(err))
		}
		if failed = err != nil; failed && l.current() == "" {
			l.site.leaseErr.Store(new(l.site.unwritten(fmt.Errorf("this worker cannot write its lease: %w", err))))
		} else {
			l.site.leaseErr.Store(nil)
		}
	}
	if p := l.proof.Swap(nil); p != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.site.period)
		defer cancel()
		_ = l.site.endLease(ctx, p.lease) // or else it expires
	}
}
