package site

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"masktrack/zones"
)

// requestTimeout is for a request that has no deadline of its own. A cluster with no leader gives no answer at all.
const requestTimeout = 3 * time.Second

const (
	siteBucket    = "masktrack"
	objectsBucket = "masktrack_objects"
	leasesBucket  = "masktrack_leases"

	formatKey    = "format"
	cameraPrefix = "camera."
	claimPrefix  = "claim."
	leasePrefix  = "worker."
)

// keyOf stands for a camera's name in subjects, where dots, stars and spaces have meanings. It is also the key that a new
// camera is stored at, which a new name does not change.
func keyOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:8])
}

func kvSubject(bucket, key string) string { return "$KV." + bucket + "." + key }

// A cameraRecord is a stored camera: the only place where its password is written.
type cameraRecord struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Private bool   `json:"private,omitzero"`
	Settings
	Life   string  `json:"life"`         // its ID, which tells it from a removed camera at the same key
	Key    string  `json:"key,omitzero"` // if that is not its name's
	Listed Listing `json:"listed,omitzero"`

	zones.Layout
	Resets map[string]int `json:"resets,omitempty"`
}

func recordOf(key string, c Camera) cameraRecord {
	if key == keyOf(c.Name) {
		key = ""
	}
	c.Priority = max(c.Priority, 1)
	return cameraRecord{c.Name, c.Address.Reveal(), c.Private, c.Settings, c.ID, key, c.Listed, c.Layout, c.Resets}
}

func (r cameraRecord) camera() Camera {
	a, _ := ParseAddress(r.Address) // which was checked as the record was read
	return Camera{r.Life, r.Name, a, r.Private, r.Settings, r.Layout, r.Resets, r.Listed}
}

// A claim says whose a camera is. It lasts as long as the lease that it names.
type claim struct {
	Lease string `json:"lease"` // empty once it is given up
	Epoch uint64 `json:"epoch"`
}

type stored[T any] struct {
	value    T
	revision uint64
}

func encode(record any) []byte {
	data, _ := json.Marshal(record) // records hold nothing that can fail
	return data
}

// A store is the site's three key-value buckets.
type store struct {
	js                    jetstream.JetStream
	bulk                  jetstream.JetStream // for events and snapshots, which must not delay a lease
	site, objects, leases jetstream.KeyValue
}

// openStore waits for a cluster that has no leader yet.
func openStore(ctx context.Context, l *link, lease time.Duration, log *slog.Logger) (*store, error) {
	js, err := jetstream.New(l.control, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	s := &store{js: js}
	if s.bulk, err = jetstream.New(l.data); err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		err := s.open(context.WithoutCancel(ctx), l, lease, log) // so that each request has its own timeout
		passing := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrReconnectBufExceeded) ||
			errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, jetstream.ErrBucketExists) ||
			errors.Is(err, nats.ErrNoResponders) && l.control.ConnectedClusterName() != "" ||
			hasCode(err, errClusterUnavailable)
		if errors.Is(err, nats.ErrNoResponders) && !passing {
			err = errors.New("the NATS server has no JetStream; start it with -js")
		}
		if isFull(err) {
			return nil, unavailable(err)
		} else if !passing {
			return s, err
		}
		if first {
			log.Warn("waiting for JetStream", "error", err)
		}
		if !sleep(ctx, retryWait) {
			return nil, unavailable(err)
		}
	}
}

func (s *store) open(ctx context.Context, l *link, lease time.Duration, log *slog.Logger) (err error) {
	replicas := 1
	if l.control.ConnectedClusterName() != "" {
		replicas = 3
	}
	bucket := func(config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
		kv, err := s.js.KeyValue(ctx, config.Bucket) // as it is, since the operator may have tuned it
		if !errors.Is(err, jetstream.ErrBucketNotFound) {
			return kv, err
		}
		for start := time.Now(); ; sleep(ctx, retryWait) {
			config.Replicas = replicas
			kv, err = s.js.CreateKeyValue(ctx, config)
			if !hasCode(err, errNoPeers, errNotClustered) || replicas == 1 {
				return kv, err
			}
			if hasCode(err, errNotClustered) { // a leaf node on its own gives its name as a cluster's
				replicas = 1
			} else if time.Since(start) > 5*time.Second { // time for servers that were started together to meet
				log.Warn("the NATS cluster cannot keep three copies of the site, so it keeps one", "error", err)
				replicas = 1
			}
		}
	}
	if s.site, err = bucket(jetstream.KeyValueConfig{Bucket: siteBucket}); err != nil {
		return err
	}
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	if s.objects, err = bucket(jetstream.KeyValueConfig{Bucket: objectsBucket}); err != nil {
		return err
	}
	if s.leases, err = bucket(jetstream.KeyValueConfig{Bucket: leasesBucket, TTL: lease}); err != nil {
		return err
	}
	if l.server != nil { // the folder's lock shows that whoever held a lease is gone
		return s.endLease(ctx, "*")
	}
	return nil
}

func (s *store) endLease(ctx context.Context, lease string) error {
	stream, err := s.js.Stream(ctx, "KV_"+leasesBucket)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(kvSubject(leasesBucket, leasePrefix+lease)))
}

// proveEnded returns nil only if a lease has ended, which is for good. It is a write, because a read could be answered
// by a replica that is behind.
func (s *store) proveEnded(ctx context.Context, lease string) error {
	absent := jetstream.WithExpectLastSequenceForSubject(0, kvSubject(leasesBucket, leasePrefix+lease))
	_, err := s.js.Publish(ctx, kvSubject(leasesBucket, "ended"), []byte(lease), absent)
	return err
}
