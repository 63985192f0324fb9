package site

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"masktrack/cmd/masktrack/internal/alert"
)

const (
	sentPrefix   = "sent."   // and a receiver's key, in the objects' bucket: the id of the last event that it took
	senderPrefix = "sender." // the same, in the leases' bucket
)

// A Receiver is something outside that is to get every event of the site. The site remembers how far it has got.
type Receiver struct {
	site *Site
	key  string
}

// Receiver returns the one of some name, which is not stored and so may hold a secret. A new one gets the events from
// now on. It waits for NATS until ctx is done.
func (s *Site) Receiver(ctx context.Context, name string) (Receiver, error) {
	r := Receiver{s, keyOf(name)}
	for {
		latest, err := s.LatestAlert(ctx)
		if err == nil {
			_, err = within(ctx, s, func(ctx context.Context) (uint64, error) {
				return s.objects.Create(ctx, sentPrefix+r.key, encode(latest))
			})
		}
		if err == nil || errors.Is(err, jetstream.ErrKeyExists) {
			return r, nil
		} else if err = unavailable(err); !errors.Is(err, ErrUnavailable) || !sleep(ctx, s.tick) {
			return r, err
		}
	}
}

// Serve calls send whenever it is this process's turn to send to the Receiver, until ctx is done. One process has the
// turn at a time. When it can no longer be sure of that, send's ctx ends.
func (r Receiver) Serve(ctx context.Context, send func(context.Context)) {
	s := r.site
	if s.server != nil {
		send(ctx)
		return
	}
	for ; ctx.Err() == nil; sleep(ctx, s.tick) {
		asked := time.Now()
		revision, err := within(ctx, s, func(ctx context.Context) (uint64, error) {
			return s.leases.Create(ctx, senderPrefix+r.key, nil)
		})
		if err == nil {
			r.takeTurn(ctx, asked, revision, send)
		}
	}
}

func (r Receiver) takeTurn(ctx context.Context, asked time.Time, revision uint64, send func(context.Context)) {
	s, key := r.site, senderPrefix+r.key
	turn, end := context.WithCancel(ctx)
	expiry := time.AfterFunc(time.Until(asked.Add(s.hold)), end)
	defer expiry.Stop()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		defer end()
		send(turn)
	}()
	ctx = context.WithoutCancel(ctx)
	for sleep(turn, s.tick) {
		asked = time.Now()
		renewed, err := within(ctx, s, func(ctx context.Context) (uint64, error) { return s.leases.Update(ctx, key, nil, revision) })
		if err == nil {
			revision = renewed
			expiry.Reset(time.Until(asked.Add(s.hold)))
		}
	}
	<-sent
	_, _ = within(ctx, s, func(ctx context.Context) (any, error) { // or else it expires
		return nil, s.leases.Delete(ctx, key, jetstream.LastRevision(revision))
	})
}

// Each passes on, in order, the events that the Receiver has not taken, and then new ones, until ctx is done or deliver
// fails. An event comes again unless deliver returned nil and that could be stored.
func (r Receiver) Each(ctx context.Context, deliver func(context.Context, alert.Alert) error) error {
	s := r.site
	latest, err := s.LatestAlert(ctx)
	if err != nil {
		return err
	}
	m, err := s.newest(ctx, "KV_"+objectsBucket, kvSubject(objectsBucket, sentPrefix+r.key))
	if err != nil {
		return unavailable(err)
	}
	after := latest
	if m != nil {
		taken, _ := strconv.ParseUint(string(m.Data), 10, 64)
		after = min(taken, latest) // an archive from a backup uses ids again
	}
	// The event that is on its way when ctx ends gets a moment, so that a plain restart repeats none.
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(min(s.lease-s.hold, requestTimeout), cancel) })()
	return s.FollowAlerts(ctx, alert.Filter{}, after, func(a alert.Alert) error {
		if err := deliver(finishing, a); err != nil {
			return err
		}
		for {
			_, err := within(finishing, s, func(ctx context.Context) (uint64, error) { return s.objects.Put(ctx, sentPrefix+r.key, encode(a.ID)) })
			if err == nil || !sleep(ctx, s.tick) {
				return unavailable(err)
			}
		}
	})
}
