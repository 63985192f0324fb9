package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
	"masktrack/zones"
)

// happen keeps an event of person-3, with a snapshot, and returns its id.
func (f *fake) happen(what command.EventType, camera, zone string) (id uint64) {
	f.with(func() {
		id = uint64(len(f.alerts) + 1)
		f.alerts = append(f.alerts, alert.Alert{
			ID: id, Time: time.Date(2026, 5, 1, 8, 0, int(id), 0, time.UTC), Zone: zone, Snapshot: id,
			Event: command.Event{Type: what, Camera: camera, ID: 3, Name: "person-3", Passage: &command.Passage{Zone: zone, Class: "person"}},
		})
	})
	return id
}

func (f *fake) ChangeZones(ctx context.Context, camera string, change func(*zones.Layout) error) (refused error) {
	f.wait(ctx)
	err := f.change(camera, func(i int) {
		l := zones.Layout(f.cameras[i].Layout)
		if refused = change(&l); refused != nil {
			return
		} else if err := l.Validate(); err != nil {
			refused = fmt.Errorf("%w camera: %w", ErrInvalid, err)
			return
		}
		f.cameras[i].Layout = Layout(l)
	})
	return cmp.Or(err, refused)
}

func (f *fake) Counts(_ context.Context, camera string) (alert.Totals, error) {
	c, err := f.Camera(camera)
	return c.Counts, err
}

func (f *fake) ResetCounts(_ context.Context, camera, zone string) error {
	return f.change(camera, func(i int) {
		totals := alert.Totals{}
		for name, counts := range f.cameras[i].Counts {
			totals[name] = alert.Counts{}
			for key, n := range counts {
				if key != "occupancy" && (zone == "" || zone == name) {
					n = 0
				}
				totals[name][key] = n
			}
		}
		f.cameras[i].Counts = totals
	})
}

func (f *fake) kept() []alert.Alert { return peek(f, func() []alert.Alert { return f.alerts }) }

func (f *fake) Alerts(_ context.Context, filter alert.Filter, before uint64, limit int) (page alert.Page, _ error) {
	for _, a := range slices.Backward(f.kept()) {
		if page.Latest = max(page.Latest, a.ID); filter.Passes(a) && (before == 0 || a.ID < before) {
			page.Alerts = append(page.Alerts, a)
		}
	}
	page.Alerts, page.More = page.Alerts[:min(limit, len(page.Alerts))], len(page.Alerts) > limit
	return page, nil
}

func (f *fake) LatestAlert(context.Context) (uint64, error) { return uint64(len(f.kept())), nil }

func (f *fake) FollowAlerts(ctx context.Context, filter alert.Filter, after uint64, take func(alert.Alert) error) error {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		for kept := f.kept(); after < uint64(len(kept)); after++ {
			if a := kept[after]; filter.Passes(a) && take(a) != nil {
				break
			}
		}
	}
	return ctx.Err()
}

func (f *fake) Snapshot(_ context.Context, id uint64) ([]byte, error) {
	if kept := f.kept(); id > uint64(len(kept)) || kept[id-1].Snapshot == 0 {
		return nil, fmt.Errorf("the snapshot is %w", ErrNotFound)
	}
	return black(), nil
}
