package site

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A cluster that has never had a private camera should not lose its pictures whenever NATS is away. So there a worker
// says beforehand that it will go on showing them for a while. The first private camera makes the site strict for good,
// and is stored only when each worker has taken that back, or its while has passed.

const (
	lenientPrefix = "lenient." // and a process's id, in the site's bucket: its worker's name
	strictKey     = "strict"
)

// A notice is a worker's word that it is lenient.
type notice struct {
	worker string
	given  time.Time // by NATS's clock
}

// A lenience is a worker's own side of its notice.
type lenience struct {
	site   *Site
	key    string
	worker string
	sent   atomic.Pointer[time.Time] // the last that was stored
}

func newLenience(s *Site, w Worker) *lenience {
	return &lenience{site: s, key: lenientPrefix + rand.Text(), worker: cmp.Or(w.Name, "unnamed")} // no value is a deletion
}

// age asks both clocks, as a lease does.
func (l *lenience) age() time.Duration {
	sent := l.sent.Load()
	if sent == nil {
		return l.site.grace
	}
	return max(time.Since(*sent), time.Now().Round(0).Sub(*sent))
}

// holds reports whether no camera can have become private.
func (l *lenience) holds(now *snapshot) bool { return !now.strict && l.age() < l.site.grace }

// tend renews the notice, or takes it back. If that fails, a later round tries again.
func (l *lenience) tend(ctx context.Context, now *snapshot) {
	s, sent := l.site, time.Now()
	switch _, given := now.notices[l.key]; {
	case s.server != nil: // which is never out of touch
	case now.strict && given:
		l.withdraw(ctx)
	case !now.strict && (!given || l.age() > s.grace/20):
		if _, err := within(ctx, s, func(ctx context.Context) (*jetstream.PubAck, error) { // only if it is still not strict
			return s.js.Publish(ctx, kvSubject(siteBucket, l.key), []byte(l.worker), jetstream.WithExpectLastSequence(now.read))
		}); err == nil {
			l.sent.Store(&sent)
		}
	}
}

func (l *lenience) withdraw(ctx context.Context) {
	l.sent.Store(nil)
	_, _ = within(ctx, l.site, func(ctx context.Context) (any, error) { return nil, l.site.site.Delete(ctx, l.key) }) // or else it lapses
}

// makeStrict returns nil once every worker hides its cameras while it is cut off. It is for edit's writes.
func (s *Site) makeStrict(ctx context.Context) error {
	for begun := time.Now(); ; sleep(ctx, s.tick/2) {
		if !s.view.now().strict {
			if _, err := s.site.Put(ctx, strictKey, encode(true)); err != nil {
				return s.unwritten(err)
			}
		}
		if err := s.refresh(ctx); err != nil {
			return err
		}
		now := s.view.now()
		worker, left := now.lastLenient(s.grace + s.grace/10) // the margin is for NATS's clocks
		if left <= 0 && now.strict {                          // so that the view has every notice
			return nil
		} else if left > 0 && time.Since(begun) > 2*s.lease {
			s.log.Warn("the site's first private camera waits for a lost worker", "worker", worker, "left", left.Round(time.Second))
			return fmt.Errorf("%w: worker %q is lost, and may show it in the clear for another %v; try again then", ErrNotYet, worker, left.Round(time.Second))
		}
	}
}

// lastLenient returns the worker whose notice has the longest left of its life.
func (n *snapshot) lastLenient(life time.Duration) (worker string, left time.Duration) {
	for _, notice := range n.notices {
		if d := notice.given.Add(life).Sub(n.clock); d > left {
			worker, left = notice.worker, d
		}
	}
	return worker, left
}
