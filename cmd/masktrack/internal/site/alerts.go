package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"masktrack/cmd/masktrack/internal/alert"
)

const alertsPerRead = 256

// A reading is a stretch of the stream of events.
type reading struct {
	alerts []alert.Alert // of cameras that exist, under the names that they have now
	last   uint64        // the id at which it ends; 0 if there was nothing to read
	first  time.Time     // when its first was stored
}

// readAlerts returns some of those that come after an id.
func (s *Site) readAlerts(ctx context.Context, subject string, after uint64) (r reading, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.period)
	defer cancel()
	messages, err := jetstreamext.GetBatch(ctx, s.bulk, eventsStream, alertsPerRead,
		jetstreamext.GetBatchSeq(after+1), jetstreamext.GetBatchSubject(subject))
	if err != nil {
		return r, err
	}
	var all []alert.Alert
	for m, err := range messages {
		if errors.Is(err, jetstreamext.ErrNoMessages) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		if r.last = m.Sequence; r.first.IsZero() {
			r.first = m.Time
		}
		if a, err := alertOf(m); err != nil {
			s.log.Error("ignoring a damaged event", "event", m.Sequence, "error", err)
		} else {
			all = append(all, a)
		}
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	r.alerts, err = s.present(ctx, all)
	return r, err
}

func alertOf(m *jetstream.RawStreamMsg) (alert.Alert, error) {
	a := alert.Alert{ID: m.Sequence, CameraID: strings.TrimPrefix(m.Subject, eventsPrefix)}
	err := json.Unmarshal(m.Data, &a)
	return a, err
}

// present brings alerts into line with their cameras, which may have been renamed, made private or removed. It looks at
// the store first, since another process may have done so just now.
func (s *Site) present(ctx context.Context, stored []alert.Alert) (shown []alert.Alert, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	cameras := map[string]cameraRecord{}
	for _, c := range s.view.now().cameras {
		cameras[c.value.Life] = c.value
	}
	for _, a := range stored {
		if c, exists := cameras[a.CameraID]; exists {
			if a.Event.Camera = c.Name; c.Private && !a.Hidden {
				a.Snapshot = 0
			}
			shown = append(shown, a)
		}
	}
	return shown, nil
}

// narrow leaves the choice of a camera to NATS, and so goes on when it is renamed.
func (s *Site) narrow(f *alert.Filter) (subject string, err error) {
	if f.Camera == "" {
		return eventsPrefix + "*", nil
	}
	c, err := s.Camera(f.Camera)
	f.Camera = ""
	return eventsPrefix + c.ID, err
}

// extent returns the ids of the oldest and the newest event. Both are 0 if there is no archive.
func (s *Site) extent(ctx context.Context) (first, last uint64, err error) {
	stream, err := within(ctx, s, func(ctx context.Context) (jetstream.Stream, error) { return s.js.Stream(ctx, eventsStream) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, 0, nil
	} else if err != nil {
		return 0, 0, unavailable(err)
	}
	state := stream.CachedInfo().State
	return state.FirstSeq, state.LastSeq, nil
}

// LatestAlert returns an id after which FollowAlerts gives only what is still to come.
func (s *Site) LatestAlert(ctx context.Context) (uint64, error) {
	_, last, err := s.extent(ctx)
	return last, err
}

// Alerts lists at most limit of those that a filter chooses, and that come before an id, unless that is 0.
func (s *Site) Alerts(ctx context.Context, f alert.Filter, before uint64, limit int) (page alert.Page, err error) {
	subject, err := s.narrow(&f)
	if err != nil {
		return page, err
	}
	first, last, err := s.extent(ctx)
	if page.Latest = last; before != 0 {
		last = min(last, before-1)
	}
	// A stream can be read only forwards, so this goes back in stretches, each longer than the one before.
	for length := uint64(alertsPerRead); err == nil && last >= max(first, 1) && len(page.Alerts) <= limit; length *= 2 {
		after := last - min(length, last-max(first, 1)+1)
		var r reading
		r, err = s.readStretch(ctx, subject, f, after, last, limit+1)
		slices.Reverse(r.alerts)
		page.Alerts, last = append(page.Alerts, r.alerts...), after
		if !r.first.IsZero() && r.first.Before(f.Since) { // nothing is stored before it happens
			break
		}
	}
	page.Alerts, page.More = page.Alerts[:min(len(page.Alerts), limit)], len(page.Alerts) > limit
	return page, err
}

// readStretch returns the last so many that a filter chooses, from after one id up to another.
func (s *Site) readStretch(ctx context.Context, subject string, f alert.Filter, after, last uint64, most int) (all reading, err error) {
	for after < last {
		r, err := s.readAlerts(ctx, subject, after)
		if err != nil || r.last == 0 {
			return all, unavailable(err)
		}
		if after = r.last; all.first.IsZero() {
			all.first = r.first
		}
		all.alerts = append(all.alerts, slices.DeleteFunc(r.alerts, func(a alert.Alert) bool { return a.ID > last || !f.Passes(a) })...)
		all.alerts = all.alerts[max(len(all.alerts)-most, 0):]
	}
	return all, nil
}

// FollowAlerts passes on, in order, all that a filter chooses after an id: those that are kept, and then new ones. It
// waits while NATS is away, and returns when ctx is done or take fails.
func (s *Site) FollowAlerts(ctx context.Context, f alert.Filter, after uint64, take func(alert.Alert) error) error {
	subject, err := s.narrow(&f)
	if err != nil {
		return err
	}
	kept := make(chan struct{}, 1)
	sub, err := s.data.Subscribe(keptSubject, func(*nats.Msg) { signal(kept) })
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = sub.Unsubscribe() }()
	for ctx.Err() == nil {
		r, err := s.readAlerts(ctx, subject, after)
		if err != nil || r.last == 0 { // also when there is no archive yet
			select {
			case <-kept:
			case <-time.After(s.tick):
			case <-ctx.Done():
			}
			continue
		}
		for _, a := range r.alerts {
			if ctx.Err() == nil && f.Passes(a) {
				if err := take(a); err != nil {
					return err
				}
			}
		}
		after = r.last
	}
	return ctx.Err()
}

// Snapshot returns an event's JPEG, or an ErrNoSnapshot.
func (s *Site) Snapshot(ctx context.Context, id uint64) ([]byte, error) {
	m, err := s.message(ctx, eventsStream, id)
	if err != nil {
		return nil, err
	}
	a, err := alertOf(m)
	if err != nil {
		return nil, fmt.Errorf("%w: its event is damaged", ErrNoSnapshot)
	}
	if m, err = s.message(ctx, snapshotsStream, a.Snapshot); err != nil {
		return nil, err
	}
	shown, err := s.present(ctx, []alert.Alert{a})
	if err != nil {
		return nil, err
	} else if len(shown) == 0 || shown[0].Snapshot == 0 || m.Subject != snapshotSubject(a.CameraID, a.Hidden) {
		return nil, errGone
	}
	return m.Data, nil
}

var errGone = fmt.Errorf("%w: none was taken, it has expired, or its camera has been removed or made private", ErrNoSnapshot)

func (s *Site) message(ctx context.Context, stream string, sequence uint64) (*jetstream.RawStreamMsg, error) {
	if sequence == 0 {
		return nil, errGone
	}
	m, err := s.askLeader(ctx, func(js nats.JetStreamContext, wait nats.JSOpt) (*nats.RawStreamMsg, error) {
		return js.GetMsg(stream, sequence, wait)
	})
	if err != nil {
		return nil, unavailable(err)
	} else if m == nil {
		return nil, errGone
	}
	return (*jetstream.RawStreamMsg)(m), nil
}
