package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The archive is two streams. Snapshots are apart, so that events are quick to search and outlast them when room is short.
const (
	eventsStream    = "masktrack_events"
	snapshotsStream = "masktrack_snapshots"
	eventsShare     = 16 // events have one part in so many of the room

	eventsPrefix    = "masktrack.events."    // and the camera's id
	snapshotsPrefix = "masktrack.snapshots." // the same, and whether its people are hidden
	keptSubject     = "masktrack.kept"       // an empty message, which tells readers that there are new events
)

// A Retention says how long events and their snapshots are kept, and in how many bytes. A zero leaves that as it is.
type Retention struct {
	Age  time.Duration
	Size int64
}

// DefaultRetention is that of a new archive.
var DefaultRetention = Retention{Age: 7 * 24 * time.Hour, Size: 1 << 30}

func snapshotSubject(cameraID string, hidden bool) string {
	if hidden {
		return snapshotsPrefix + cameraID + ".hidden"
	}
	return snapshotsPrefix + cameraID + ".clear"
}

func (r Retention) apply(c jetstream.StreamConfig) jetstream.StreamConfig {
	size := r.Size / eventsShare
	if c.Name == snapshotsStream {
		size = r.Size - size
	}
	c.MaxAge, c.MaxBytes = cmp.Or(r.Age, c.MaxAge), cmp.Or(size, c.MaxBytes)
	c.Duplicates = min(c.Duplicates, cmp.Or(c.MaxAge, c.Duplicates))
	return c
}

// makeArchive creates the streams that are missing. That waits for the first zone, so that a site with none needs no
// room for them.
func (s *Site) makeArchive(ctx context.Context) error {
	for name, subjects := range map[string]string{eventsStream: eventsPrefix + ">", snapshotsStream: snapshotsPrefix + ">"} {
		_, err := s.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			var model jetstream.Stream
			if model, err = s.stream(ctx, siteBucket); err != nil {
				return unavailable(err)
			}
			_, err = s.js.CreateStream(ctx, s.retention.apply(DefaultRetention.apply(jetstream.StreamConfig{
				Name: name, Subjects: []string{subjects}, AllowDirect: true, Replicas: model.CachedInfo().Config.Replicas,
				FirstSeq: uint64(time.Now().UnixMilli()), // so that a stream that is made anew repeats no id
			})))
		}
		if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return noRoom(name, err)
		}
	}
	return nil
}

// retain gives an archive that exists the Retention of the options.
func (s *Site) retain(ctx context.Context) error {
	if s.retention == (Retention{}) {
		return nil
	}
	for _, name := range []string{eventsStream, snapshotsStream} {
		stream, err := s.js.Stream(ctx, name)
		if err == nil {
			_, err = s.js.UpdateStream(ctx, s.retention.apply(stream.CachedInfo().Config))
		}
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return noRoom(name, err)
		}
	}
	return nil
}

// noRoom tells a refusal, which no waiting mends, from an outage.
func noRoom(stream string, err error) error {
	api, ok := errors.AsType[*jetstream.APIError](err)
	if !ok || api.ErrorCode == errClusterUnavailable {
		return unavailable(err)
	}
	return fmt.Errorf("%w for events: NATS refuses the stream %s (%s); lower --events-size, or give it more disk, storage or streams",
		ErrNoRoom, stream, api.Description)
}

// askLeader returns a message, or nil if there is none. Package jetstream would ask any replica, which may be behind.
func (s *Site) askLeader(ctx context.Context, get func(nats.JetStreamContext, nats.JSOpt) (*nats.RawStreamMsg, error)) (*nats.RawStreamMsg, error) {
	js, err := s.data.JetStream()
	if err != nil {
		return nil, err
	}
	m, err := within(ctx, s, func(ctx context.Context) (*nats.RawStreamMsg, error) { return get(js, nats.Context(ctx)) })
	if errors.Is(err, nats.ErrMsgNotFound) || errors.Is(err, nats.ErrStreamNotFound) {
		return nil, nil
	}
	return m, err
}

// newest returns the last message on a subject, or nil.
func (s *Site) newest(ctx context.Context, stream, subject string) (*nats.RawStreamMsg, error) {
	return s.askLeader(ctx, func(js nats.JetStreamContext, wait nats.JSOpt) (*nats.RawStreamMsg, error) {
		return js.GetLastMsg(stream, subject, wait)
	})
}

// purge deletes what a stream has on a subject.
func (s *Site) purge(ctx context.Context, name, subject string) error {
	stream, err := s.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}

// eraseClear deletes the snapshots that a camera took before it was private. Nobody is shown those in any case.
func (s *Site) eraseClear(ctx context.Context, cameraID string) {
	if err := s.purge(ctx, snapshotsStream, snapshotSubject(cameraID, false)); err != nil {
		s.log.Warn("cannot delete the snapshots from before a camera was private", "error", unavailable(err))
	}
}

// erase deletes a removed camera's snapshots, events, counts and likenesses. Nobody is shown those in any case.
func (s *Site) erase(ctx context.Context, cameraID string) {
	if err := errors.Join(
		s.purge(ctx, snapshotsStream, snapshotsPrefix+cameraID+".*"),
		s.purge(ctx, eventsStream, eventsPrefix+cameraID),
		s.purge(ctx, "KV_"+objectsBucket, kvSubject(objectsBucket, countsPrefix+cameraID)),
		s.purge(ctx, "KV_"+objectsBucket, kvSubject(objectsBucket, likenessPrefix+cameraID+".*")),
	); err != nil {
		s.log.Warn("cannot delete a removed camera's events", "error", unavailable(err))
	}
}
