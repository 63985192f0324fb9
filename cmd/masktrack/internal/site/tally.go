package site

import (
	"crypto/rand"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// So much of a camera's waits for NATS. Past that the oldest events are lost, and new ones have no snapshots. No count
// is lost, since each entry has them all.
const (
	maxEntries   = 1024
	maxSnapshots = 64
)

// A Snapshot is a picture that may still be in the making.
type Snapshot struct {
	JPEG   <-chan []byte // yields once, and nil if that failed; is nil if there is to be none
	Hidden bool          // its people are
}

// An entry is the ledger after some change, with that change's events.
type entry struct {
	ledger
	snapshot Snapshot
}

// A tally counts what happens in a camera's zones, and queues it for the clerk. It outlasts the calls of the Runner.
type tally struct {
	wake chan struct{}

	mu      sync.Mutex
	open    bool // it has taken the stored counts up
	counter zones.Counter
	layout  zones.Layout
	reset   int          // as in a ledger
	sighted time.Time    // when the last result came that was not stale
	noted   time.Time    // when the last entry was made
	totals  alert.Totals // as of the last entry; never changed
	entries []entry
}

// Count gives a result its counts, and keeps the events that it causes. Call it for each result, before Result. If there
// are events it calls shoot, which must not wait, for a snapshot of that result's frame.
func (h *Handle) Count(f *mask.Frame, shoot func() Snapshot) {
	t := &h.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.State != mask.Stale {
		t.sighted = time.Now()
	}
	events := t.counter.Step(*f)
	if f.Counts = t.counter.Counts(); len(events) == 0 {
		return
	}
	var snapshot Snapshot
	if len(t.entries) < maxSnapshots {
		snapshot = shoot()
	}
	h.announce(events, snapshot)
}

// Break says that frames are missing, so that nobody crosses a line by the jump.
func (h *Handle) Break() {
	h.tally.mu.Lock()
	defer h.tally.mu.Unlock()
	h.tally.counter.Break()
}

// announce is called with the tally's lock.
func (h *Handle) announce(events []command.Event, snapshot Snapshot) {
	var alerts []alert.Alert
	for _, e := range events {
		e.Camera = h.name // which the counter knows only from frames
		h.Event(e)
		alerts = append(alerts, alert.Alert{Zone: e.Passage.Zone, Event: e})
	}
	h.tally.note(alerts, snapshot)
}

// recount brings the tally into line with the camera, and with the time. It is called at each look at the site.
func (h *Handle) recount(c Camera) {
	t := &h.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.open {
		return
	}
	if !reflect.DeepEqual(t.layout, c.Layout) {
		t.layout = c.Layout
		_ = t.counter.SetLayout(c.Layout) // which was checked as the record was read
		t.note(nil, Snapshot{})
	}
	if last := lastReset(c.Resets); last != t.reset {
		var alerts []alert.Alert
		for _, shape := range slices.Concat(c.Layout.Zones, c.Layout.Lines) {
			if c.Resets[shape.Name] > t.reset {
				t.counter.Reset(shape.Name)
				alerts = append(alerts, alert.Alert{Zone: shape.Name, Event: command.Event{Type: alert.Reset, Camera: c.Name}})
			}
		}
		t.reset = last
		t.note(alerts, Snapshot{})
	}
	switch k := h.keeper; {
	case !t.occupied():
	case time.Since(t.sighted) > k.blind:
		h.announce(t.counter.End(), Snapshot{})
	case time.Since(t.noted) > 5*k.period && len(t.entries) == 0: // for the times spent inside
		t.note(nil, Snapshot{})
	}
}

// resume takes the stored counts up. Their occupants are not counted again.
func (t *tally) resume(l ledger, layout zones.Layout) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.counter.SetLayout(layout) // which was checked as the record was read
	t.counter.Restore(l.State)
	t.open, t.layout, t.reset, t.sighted, t.noted = true, layout, l.Reset, time.Now(), time.Now()
	if t.totals = alert.TotalsOf(t.counter.Counts()); !maps.EqualFunc(t.totals, l.Totals, maps.Equal) {
		t.note(nil, Snapshot{})
	}
}

// close makes the last entry.
func (t *tally) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open = false; t.occupied() {
		t.note(nil, Snapshot{})
	}
}

func (t *tally) latest() alert.Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals
}

func (t *tally) occupied() bool {
	return slices.ContainsFunc(t.counter.Counts().Zones, func(z mask.Zone) bool { return z.Occupancy > 0 })
}

func (t *tally) note(alerts []alert.Alert, snapshot Snapshot) {
	t.noted, t.totals = time.Now(), alert.TotalsOf(t.counter.Counts())
	l := ledger{State: t.counter.Save(), Totals: t.totals, Reset: t.reset, Pending: alerts}
	for i := range alerts {
		alerts[i].Time, alerts[i].Counts = t.noted.UTC().Truncate(time.Millisecond), l.Totals[alerts[i].Zone]
	}
	if len(alerts) > 0 {
		l.Batch = rand.Text()
	}
	if len(t.entries) == maxEntries {
		t.entries = slices.Delete(t.entries, 0, 1)
	}
	t.entries = append(t.entries, entry{l, snapshot})
	signal(t.wake)
}

func (t *tally) next() *entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.entries) == 0 {
		return nil
	}
	e := t.entries[0]
	t.entries = slices.Delete(t.entries, 0, 1)
	return &e
}
