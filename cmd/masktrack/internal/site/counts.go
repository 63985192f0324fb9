package site

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/zones"
)

const countsPrefix = "counts." // and a camera's id, in the objects' bucket

// A ledger is a camera's stored counts. It is written before the events that changed it, and holds them until they are
// in the archive. So whenever a worker is lost, the two agree.
type ledger struct {
	State  zones.State  `json:"state"`
	Totals alert.Totals `json:"totals"`
	Reset  int          `json:"reset,omitzero"` // the number of the last that was carried out

	Pending []alert.Alert `json:"pending,omitempty"`
	Batch   string        `json:"batch,omitempty"` // tells those from all others
}

// readLedger returns a revision of 0 if there is none.
func (s *Site) readLedger(ctx context.Context, cameraID string) (l ledger, revision uint64, err error) {
	m, err := s.newest(ctx, "KV_"+objectsBucket, kvSubject(objectsBucket, countsPrefix+cameraID))
	if m == nil {
		return l, 0, unavailable(err)
	}
	if err := json.Unmarshal(m.Data, &l); err != nil {
		s.log.Error("ignoring damaged counts", "key", countsPrefix+cameraID, "error", err)
		l = ledger{}
	}
	return l, m.Sequence, nil
}

// Counts returns those of a camera's zones and lines. They are settled once its worker has taken up all of them.
func (s *Site) Counts(ctx context.Context, c Camera) (totals alert.Totals, settled bool, err error) {
	l, _, err := s.readLedger(ctx, c.ID)
	if err != nil {
		return nil, false, err
	}
	var fresh zones.Counter
	_ = fresh.SetLayout(c.Layout) // which was checked as the record was read
	totals, settled = alert.TotalsOf(fresh.Counts()), true
	for name, zero := range totals {
		if counts := l.Totals[name]; len(counts) == len(zero) { // not those of a line that has become a zone
			totals[name] = counts
		} else {
			settled = false
		}
	}
	return totals, settled, nil
}

// ResetCounts has a zone's or a line's counts start again, or with no name, all of a camera's. Those who are inside
// stay so. It waits until that is done, unless the camera has no worker: then the next one does it.
func (s *Site) ResetCounts(ctx context.Context, camera, zone string) error {
	var number int
	err := s.EditCamera(ctx, camera, func(c *Camera) error {
		number = lastReset(c.Resets) + 1
		resets := map[string]int{}
		maps.Copy(resets, c.Resets)
		for _, shape := range slices.Concat(c.Layout.Zones, c.Layout.Lines) {
			if zone == "" || zone == shape.Name {
				resets[shape.Name] = number
			}
		}
		if c.Resets = resets; zone != "" && resets[zone] != number {
			return fmt.Errorf("%w reset: the camera has no zone or line named %.100q", ErrInvalid, zone)
		}
		return nil
	})
	for err == nil {
		var c CameraInfo
		var l ledger
		if c, err = s.Camera(camera); err != nil || c.State == Unassigned || c.Layout.Empty() {
			break
		}
		if l, _, err = s.readLedger(ctx, c.ID); l.Reset >= number {
			break
		}
		if !sleep(ctx, s.tick/8) {
			return fmt.Errorf("the reset is stored, but the worker of camera %q has not confirmed it: %w", camera, ctx.Err())
		}
	}
	return err
}

func lastReset(resets map[string]int) (last int) {
	for _, number := range resets {
		last = max(last, number)
	}
	return last
}

// CheckLayout also refuses pixels, since a camera's size may change.
func CheckLayout(l zones.Layout) error {
	if err := l.Validate(); err != nil {
		return err
	}
	for _, shape := range slices.Concat(l.Zones, l.Lines) {
		for _, p := range shape.Points {
			if min(p[0], p[1]) < 0 || max(p[0], p[1]) > 1 {
				return fmt.Errorf("%q has the point %v, but x and y go from 0 to 1, as parts of the picture's width and height", shape.Name, p)
			}
		}
	}
	return nil
}
