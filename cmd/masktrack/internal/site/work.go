package site

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A Runner runs one camera, starting from h.Saved and reporting through h, until ctx is done. It returns once it has
// stopped. One that returns sooner is called again after a wait. No two run for one camera in one process.
type Runner func(ctx context.Context, h *Handle)

// Work makes this process a worker: it calls run, in a goroutine of its own, for each camera that falls to it. When ctx
// is done it stops them, saves their objects, hands them on and returns nil. It outlasts any trouble with NATS, but
// returns an error if a private site's store fails, since only a restart mends that.
func (s *Site) Work(ctx context.Context, w Worker, run Runner) (err error) {
	if w.Capacity < 0 || w.Capacity > MaxCameras {
		return fmt.Errorf("%w capacity: it is %d, but must be from 0 to %d", ErrInvalid, w.Capacity, MaxCameras)
	}
	w.Format = format
	k := &keeper{Site: s, holder: &leaseholder{site: s, worker: w}, lenience: newLenience(s, w), run: run, handles: map[string]*Handle{}}
	_ = k.holder.renew(ctx) // keep tries again, and reports it

	// The lease outlives ctx, since the last saves are made under it.
	leasing, endLease := context.WithCancel(context.WithoutCancel(ctx))
	var keeping sync.WaitGroup
	keeping.Go(func() { k.holder.keep(leasing) })
	for _ = s.refresh(ctx); ctx.Err() == nil && err == nil; sleep(ctx, s.tick/4) {
		if s.view.now() != k.seen {
			k.round(ctx)
			err = s.broken()
		}
	}
	for _, h := range k.handles {
		h.stop()
	}
	for _, h := range k.handles {
		<-h.done
	}
	if s.server == nil {
		k.lenience.withdraw(context.WithoutCancel(ctx))
	}
	endLease()
	keeping.Wait()
	return err
}

// A keeper takes and gives up a worker's cameras.
type keeper struct {
	*Site
	holder   *leaseholder
	lenience *lenience
	run      Runner
	handles  map[string]*Handle // by key
	seen     *snapshot          // by the last round
	moved    time.Time          // when a camera was last taken or given up
}

func (k *keeper) round(ctx context.Context) {
	now, lease := k.view.now(), k.holder.current()
	begun := time.Now()
	if k.seen = now; now.err != nil {
		return
	}
	k.lenience.tend(ctx, now)
	for key, h := range k.handles {
		select {
		case <-h.done:
			delete(k.handles, key)
			k.moved = time.Now()
		default:
			k.tend(ctx, now, h, lease)
		}
	}
	if lease == "" {
		return
	}
	for key, c := range now.claims {
		// A claim whose answer was lost, or that could not be given up.
		if c.value.Lease == lease && k.handles[key] == nil {
			_, _ = k.claim(ctx, key, claim{Epoch: c.value.Epoch}, c.revision)
		}
	}
	for _, key := range now.due(lease) {
		if capacity := k.holder.worker.Capacity; k.handles[key] == nil && (capacity == 0 || len(k.handles) < capacity) {
			k.take(ctx, now, key, lease)
		}
	}
	if k.moved.After(begun) {
		_ = k.refresh(ctx) // for MayShow, before a new camera's first frame
	}
	if time.Since(k.moved) > k.period && now.overloaded(lease, k.settle) {
		k.shed()
	}
}

// tend brings a running camera into line with the store.
func (k *keeper) tend(ctx context.Context, now *snapshot, h *Handle, lease string) {
	camera, exists := now.cameras[h.key]
	mine, theirs := h.tenure.Load(), now.claims[h.key]
	if theirs.revision > mine.revision && theirs.value == h.asked { // ours, though its answer was lost
		mine = &theirs
		h.tenure.Store(mine)
	}
	switch {
	case h.stopping.Err() != nil:
	case theirs.revision > mine.revision:
		h.lose()
	case now.removed[h.key] || exists && camera.value.Life != h.life:
		h.memory.clear()
		h.stop()
	case !exists || camera.value.Name != h.name: // under a new name it has other subjects, and is taken anew
		h.stop()
	case lease != "" && mine.value.Lease != lease:
		// Our lease ran out, but if nobody has taken the camera it goes on without a break.
		h.asked = claim{lease, mine.value.Epoch + 1}
		if won, err := k.claim(ctx, h.key, h.asked, mine.revision); err == nil {
			h.tenure.Store(won)
		} else if errors.Is(err, jetstream.ErrKeyRevisionMismatch) { // it was just taken, or NATS has lost our claim
			h.lose()
		}
	default:
		h.change(camera.value.camera())
		h.recount(h.Camera())
	}
}

func (k *keeper) claim(ctx context.Context, key string, c claim, revision uint64) (*stored[claim], error) {
	return within(ctx, k.Site, func(ctx context.Context) (*stored[claim], error) {
		revision, err := k.site.Update(ctx, claimPrefix+key, encode(c), revision)
		return &stored[claim]{c, revision}, err
	})
}

// take tries to start a free camera. If anything fails, a later round tries again.
func (k *keeper) take(ctx context.Context, now *snapshot, key, lease string) {
	old := now.claims[key]
	if old.value.Lease != "" {
		// When NATS has been away all leases have run out, and their workers get time to come back. A cluster that is
		// choosing a leader may answer reads meanwhile, so that only our own new lease shows it.
		if k.server == nil && min(now.at.Sub(now.steady), now.at.Sub(now.workers[lease].since)) < k.hold {
			return
		}
		if _, err := within(ctx, k.Site, func(ctx context.Context) (any, error) {
			return nil, k.proveEnded(ctx, old.value.Lease)
		}); err != nil {
			return
		}
	}
	camera := now.cameras[key].value
	epoch := max(old.value.Epoch, k.heardEpoch(keyOf(camera.Name))) // readers would ignore one that a store from a backup gave again
	if now.format.value >= thirdFormat {                            // or one below that of any camera that has had this name
		epoch = max(epoch, now.epoch)
	}
	won, err := k.claim(ctx, key, claim{lease, epoch + 1}, old.revision)
	if err != nil {
		return
	}
	h := newHandle(k, key, camera, won)
	k.handles[key], k.moved = h, time.Now()
	go h.serve()
}

// shed gives up the camera with the fewest objects, since a move costs each its history.
func (k *keeper) shed() {
	var least *Handle
	for _, h := range k.handles {
		if h.stopping.Err() != nil {
			return
		}
		if least == nil || h.memory.count() < least.memory.count() {
			least = h
		}
	}
	if least != nil {
		least.log.Info("giving the camera to a worker with more room")
		least.stop()
	}
}
