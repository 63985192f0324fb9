package site

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// A snapshot is the site at one poll. It never changes.
type snapshot struct {
	cameras map[string]stored[cameraRecord] // by key
	named   map[string]string               // their keys, by name
	claims  map[string]stored[claim]        // by key
	removed map[string]bool                 // by key; a camera that is only missing or damaged is not in here
	workers map[string]member               // by lease
	notices map[string]notice               // by their keys in the bucket
	strict  bool                            // no more of those can be given
	format  stored[int]
	epoch   uint64 // the highest of any claim

	created    time.Time // of the site's bucket
	reconnects uint64    // to NATS, before it was read
	read       uint64    // the last of its revisions that is in here
	at         time.Time // of the last look that succeeded
	clock      time.Time // NATS's, at that look
	steady     time.Time // since when all polls have
	err        error
}

// A member is a worker under one lease.
type member struct {
	Worker
	since time.Time // when this process first saw it
}

// find returns the key of a camera, or an ErrNoCamera.
func (n *snapshot) find(name string) (string, error) {
	key, ok := n.named[name]
	if !ok {
		return "", fmt.Errorf("%w named %q", ErrNoCamera, name)
	}
	return key, nil
}

// holder returns the lease of the live worker that has a camera, or nothing.
func (n *snapshot) holder(key string) string {
	lease := n.claims[key].value.Lease
	if _, alive := n.workers[lease]; !alive {
		return ""
	}
	return lease
}

// loads counts the cameras of each lease.
func (n *snapshot) loads() map[string]int {
	loads := map[string]int{}
	for key := range n.cameras {
		loads[n.claims[key].value.Lease]++
	}
	return loads
}

// A view is a process's copy of the site. It asks for what has changed instead of watching, because a watch is silent
// for many seconds after its server has gone, and because leases expire without a message.
type view struct {
	looking sync.Mutex
	latest  atomic.Pointer[snapshot]
}

func (v *view) now() *snapshot {
	if n := v.latest.Load(); n != nil {
		return n
	}
	return new(snapshot)
}

// refresh brings the view up to date.
func (s *Site) refresh(ctx context.Context) error {
	s.view.looking.Lock()
	defer s.view.looking.Unlock()
	old := s.view.now()
	n := *old
	err := s.readSite(ctx, &n)
	if err == nil {
		err = s.readWorkers(ctx, &n) // second, so that it has the lease of every claim
	}
	if err != nil && ctx.Err() != nil {
		return unavailable(err)
	}
	if n.err = unavailable(err); err == nil {
		if n.at = time.Now(); old.err != nil || n.at.Sub(old.at) > s.hold {
			n.steady = n.at
		}
	}
	switch {
	case err != nil && old.err == nil:
		s.log.Warn("lost NATS", "error", n.err)
	case err == nil && old.err != nil:
		s.log.Info("NATS is back")
	}
	s.view.latest.Store(&n)
	return n.err
}

// within gives one request to NATS its time. A lost one is never answered, and must not use up a lease.
func within[T any](ctx context.Context, s *Site, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, s.period)
	defer cancel()
	return request(ctx)
}

func (s *Site) stream(ctx context.Context, bucket string) (jetstream.Stream, error) {
	return within(ctx, s, func(ctx context.Context) (jetstream.Stream, error) { return s.js.Stream(ctx, "KV_"+bucket) })
}

func (s *Site) readSite(ctx context.Context, n *snapshot) error {
	stream, err := s.stream(ctx, siteBucket)
	if err != nil {
		return err
	}
	// A server may come back from a power cut or a backup without its last writes, and use their revisions again.
	info, reconnects := stream.CachedInfo(), s.control.Stats().Reconnects
	continues := n.read <= info.State.LastSeq && n.created.Equal(info.Created) && n.reconnects == reconnects
	if continues && n.read == info.State.LastSeq {
		n.clock = info.TimeStamp
		return nil
	}
	next := *n
	next.clock = info.TimeStamp
	if continues {
		next.cameras, next.claims, next.removed = maps.Clone(n.cameras), maps.Clone(n.claims), maps.Clone(n.removed)
		next.named, next.notices = maps.Clone(n.named), maps.Clone(n.notices)
	} else {
		next.cameras, next.claims, next.removed = map[string]stored[cameraRecord]{}, map[string]stored[claim]{}, map[string]bool{}
		next.named, next.created, next.reconnects, next.read = map[string]string{}, info.Created, reconnects, 0
		next.notices, next.strict = map[string]notice{}, false
	}
	for next.read < info.State.LastSeq {
		if err := s.readBatch(ctx, &next); errors.Is(err, jetstreamext.ErrNoMessages) {
			break // this replica is behind, and the next look goes on from here
		} else if err != nil {
			return err
		}
	}
	*n = next
	return nil
}

// readBatch takes in the next writes to the site's bucket.
func (s *Site) readBatch(ctx context.Context, n *snapshot) error {
	ctx, cancel := context.WithTimeout(ctx, s.period)
	defer cancel()
	writes, err := jetstreamext.GetBatch(ctx, s.js, "KV_"+siteBucket, 500,
		jetstreamext.GetBatchSeq(n.read+1), jetstreamext.GetBatchSubject(kvSubject(siteBucket, ">")))
	if err != nil {
		return err
	}
	for m, err := range writes {
		if err != nil {
			return err
		}
		n.read = m.Sequence
		key := strings.TrimPrefix(m.Subject, kvSubject(siteBucket, ""))
		if key == formatKey {
			n.format.revision = m.Sequence
			if n.format.value, err = readable(m.Data); err != nil {
				return err
			}
		} else if err := n.apply(key, m); err != nil {
			s.log.Error("ignoring a damaged record", "key", key, "error", err)
		}
	}
	return ctx.Err()
}

// apply takes in one write. An empty value is a deletion.
func (n *snapshot) apply(key string, m *jetstream.RawStreamMsg) error {
	value, revision := m.Data, m.Sequence
	if key == strictKey {
		n.strict = len(value) > 0
		return nil
	}
	if strings.HasPrefix(key, lenientPrefix) {
		if delete(n.notices, key); len(value) > 0 {
			n.notices[key] = notice{string(value), m.Time}
		}
		return nil
	}
	if key, ok := strings.CutPrefix(key, claimPrefix); ok {
		var c claim
		err := json.Unmarshal(value, &c)
		n.claims[key], n.epoch = stored[claim]{c, revision}, max(n.epoch, c.Epoch)
		return err
	}
	key, ok := strings.CutPrefix(key, cameraPrefix)
	if !ok {
		return nil
	}
	if name := n.cameras[key].value.Name; n.named[name] == key {
		delete(n.named, name)
	}
	delete(n.cameras, key)
	if n.removed[key] = len(value) == 0; n.removed[key] {
		return nil
	}
	var r cameraRecord
	if json.Unmarshal(value, &r) != nil {
		return errors.New("it is not a camera's JSON")
	}
	if cmp.Or(r.Key, keyOf(r.Name)) != key {
		return fmt.Errorf("it is not the key of %q", r.Name)
	}
	if _, err := ParseAddress(r.Address); err != nil {
		return err
	}
	if err := r.camera().Validate(); err != nil {
		return err
	}
	n.cameras[key], n.named[r.Name] = stored[cameraRecord]{r, revision}, key
	return nil
}

func (s *Site) readWorkers(ctx context.Context, n *snapshot) error {
	stream, err := s.stream(ctx, leasesBucket)
	if err != nil {
		return err
	}
	prefix := kvSubject(leasesBucket, leasePrefix)
	info, err := within(ctx, s, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	})
	if err != nil {
		return err
	}
	workers := map[string]member{}
	for subject := range info.State.Subjects {
		lease := strings.TrimPrefix(subject, prefix)
		m, known := n.workers[lease]
		if !known {
			entry, err := within(ctx, s, func(ctx context.Context) (jetstream.KeyValueEntry, error) {
				return s.leases.Get(ctx, leasePrefix+lease)
			})
			if err != nil && !errors.Is(err, jetstream.ErrKeyNotFound) {
				return err
			}
			if m.since = time.Now(); err != nil || json.Unmarshal(entry.Value(), &m.Worker) != nil {
				continue
			}
		}
		workers[lease] = m
	}
	n.workers = workers
	return nil
}
