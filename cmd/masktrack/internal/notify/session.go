package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"golang.org/x/sync/errgroup"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/zones"
)

const (
	tidyInterval = time.Second
	maxShots     = 3         // tries at one snapshot
	wariness     = time.Hour // after those have failed, none as long is tried for so long
)

// A session keeps the broker's retained messages true to the site, and sends its events, over one connection.
type session struct {
	*broker
	connection connection
	found      sync.Map // the topics that the broker has retained from before

	mu       sync.Mutex
	retained map[string]string // what this session has published, by topic
	views    map[string]view   // by the camera's id
}

// A view is the retained messages of a camera, and what they were made from.
type view struct {
	name     string
	layout   zones.Layout
	running  bool
	settled  bool
	payloads map[string]string // by topic
}

func (s *session) run(ctx context.Context, r site.Receiver, works func()) error {
	for _, filter := range s.topics.retained() {
		// If the broker forbids this, nothing is lost but the tidying.
		s.connection.client.Subscribe(filter, 0, func(_ mqtt.Client, m mqtt.Message) {
			if m.Retained() {
				s.found.Store(m.Topic(), true)
			}
		})
	}
	if err := s.tidy(ctx); err != nil {
		return err
	}
	if err := s.connection.publish(ctx, s.status(), true, []byte(online)); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.Each(ctx, s.deliver) })
	group.Go(func() (err error) {
		for err == nil {
			select {
			case <-time.After(tidyInterval):
				if err = s.tidy(ctx); err == nil {
					works() // no sooner, so that the waits grow for a broker that cuts us off at the first event
				}
			case <-s.connection.alive.Done():
				err = context.Cause(s.connection.alive)
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return err
	})
	return group.Wait()
}

// deliver sends the event last, so that whoever acts on it has its counts and its snapshot.
func (s *session) deliver(ctx context.Context, a alert.Alert) error {
	if c, err := s.site.Camera(a.Event.Camera); err == nil {
		s.mu.Lock()
		err = s.show(ctx, c, true)
		s.mu.Unlock()
		if err != nil {
			return err
		}
	}
	if err := s.sendSnapshot(ctx, a); err != nil {
		return err
	}
	payload := fmt.Appendf(nil, `{"event_type":%q,%s`, a.Event.Type, a.Line()[1:]) // Home Assistant's name for it
	return s.connection.publish(ctx, s.of(a.Event.Camera, a.Zone, "event"), false, payload)
}

// sendSnapshot retains none, so that the broker has no picture of a camera that is later made private.
func (s *session) sendSnapshot(ctx context.Context, a alert.Alert) error {
	if s.shooting != a.ID {
		s.shooting, s.shots = a.ID, 0
	}
	if a.Snapshot == 0 {
		return nil
	}
	jpeg, err := s.site.Snapshot(ctx, a.ID)
	if errors.Is(err, site.ErrNoSnapshot) {
		return nil
	} else if err != nil {
		return err
	}
	if len(jpeg) >= s.tooLong && time.Since(s.refused) < wariness { // or each event would cost several connections
		return nil
	} else if s.shots == maxShots {
		s.tooLong, s.refused = len(jpeg)*9/10, time.Now() // the next may be a little shorter
		s.log.Warn("events go without snapshots that seem too long for the broker", "bytes", len(jpeg), "for", wariness)
		return nil
	}
	s.shots++
	return s.connection.publish(ctx, s.of(a.Event.Camera, a.Zone, "snapshot"), false, jpeg)
}

// tidy publishes what has changed, and clears the topics of cameras and zones that are gone.
func (s *session) tidy(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	views, wanted := map[string]view{}, map[string]string{}
	for _, c := range s.site.Cameras() {
		if err := s.show(ctx, c, false); err != nil {
			return err
		}
		views[c.ID] = s.views[c.ID]
		maps.Copy(wanted, views[c.ID].payloads)
	}
	s.views = views
	topics := slices.Collect(maps.Keys(s.retained))
	for topic := range s.found.Range {
		s.found.Delete(topic)
		topics = append(topics, topic.(string))
	}
	slices.Sort(topics)
	for _, topic := range slices.Compact(topics) {
		if _, ok := wanted[topic]; !ok {
			if err := s.connection.publish(ctx, topic, true, nil); err != nil {
				return err
			}
			delete(s.retained, topic)
		}
	}
	return nil
}

// show publishes those of a camera's retained messages that have changed. Counts are always the newest, also while
// older events go out, since Home Assistant takes a count that falls for a reset.
func (s *session) show(ctx context.Context, c site.CameraInfo, counted bool) error {
	v, running := s.views[c.ID], c.State == site.Running
	if !counted && v.settled && v.name == c.Name && v.running == running && reflect.DeepEqual(v.layout, c.Layout) {
		return nil
	}
	v = view{name: c.Name, layout: c.Layout, running: running, settled: true, payloads: map[string]string{}}
	if !c.Layout.Empty() {
		totals, settled, err := s.site.Counts(ctx, c.Camera)
		if err != nil {
			return err
		}
		v.settled, v.payloads[s.availability(c.Name)] = settled, offline
		if running {
			v.payloads[s.availability(c.Name)] = online
		}
		for zone, counts := range totals {
			payload, _ := json.Marshal(counts) // numbers cannot fail
			v.payloads[s.of(c.Name, zone, "counts")] = string(payload)
			maps.Copy(v.payloads, s.discover(c.Camera, zone, counts))
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(v.payloads)) {
		if payload := v.payloads[topic]; payload != s.retained[topic] {
			if err := s.connection.publish(ctx, topic, true, []byte(payload)); err != nil {
				return err
			}
			s.retained[topic] = payload
		}
	}
	s.views[c.ID] = v
	return nil
}
