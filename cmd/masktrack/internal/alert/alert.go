// Package alert has the plain values that masktrack serve keeps of what happens in zones and on lines. Package site
// stores them, and packages web and notify hand them out.
package alert

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// Reset is the type of the Alert which says that a zone's or a line's counts start again from 0. It has no object.
const Reset command.EventType = "reset"

// Types are all that an Alert may have.
var Types = []command.EventType{command.Entered, command.Left, command.Loitering, command.Crossed, Reset}

// An Alert is an event that is kept. Its JSON is how it is stored, and Line how it is shown.
type Alert struct {
	ID       uint64 `json:"-"` // grows through the whole site, in the order of storing
	CameraID string `json:"-"`

	Time     time.Time     `json:"time"`
	Zone     string        `json:"zone"` // or line
	Event    command.Event `json:"event"`
	Counts   Counts        `json:"counts,omitempty"`  // the zone's, after the frame; none if it has been removed
	Snapshot uint64        `json:"snapshot,omitzero"` // where the site has it; 0 for none
	Hidden   bool          `json:"hidden,omitzero"`   // the snapshot's people are
}

// Line returns the event's line, with the Alert's own fields before the rest.
func (a Alert) Line() []byte {
	own := struct {
		ID       uint64    `json:"event"`
		Time     time.Time `json:"time"`
		Zone     string    `json:"zone,omitempty"`
		Counts   Counts    `json:"counts,omitempty"`
		Snapshot string    `json:"snapshot,omitempty"`
	}{ID: a.ID, Time: a.Time, Counts: a.Counts}
	if a.Event.Passage == nil {
		own.Zone = a.Zone
	}
	if a.Snapshot != 0 {
		own.Snapshot = fmt.Sprintf("/api/events/%d/snapshot", a.ID)
	}
	line, _ := json.Marshal(own) // it holds nothing that can fail
	line[len(line)-1] = ','
	return append(line, a.Event.AppendJSON(nil)[1:]...)
}

// Counts are a zone's occupancy, entered and left, or a line's in and out.
type Counts map[string]int64

// Totals are a camera's Counts, by the name of the zone or line.
type Totals map[string]Counts

// TotalsOf returns the numbers of a result.
func TotalsOf(counts mask.Counts) Totals {
	totals := Totals{}
	for _, z := range counts.Zones {
		totals[z.Name] = Counts{"occupancy": int64(z.Occupancy), "entered": z.Entered, "left": z.Left}
	}
	for _, l := range counts.Lines {
		totals[l.Name] = Counts{"in": l.In, "out": l.Out}
	}
	return totals
}

// A Filter chooses alerts. A field that is zero lets all pass.
type Filter struct {
	Camera       string
	Zone, Class  string
	Types        []command.EventType
	Since, Until time.Time // from the first, and up to but not including the second
}

// Passes reports whether the Filter chooses an Alert.
func (f Filter) Passes(a Alert) bool {
	return (f.Camera == "" || f.Camera == a.Event.Camera) && (f.Zone == "" || f.Zone == a.Zone) &&
		(f.Class == "" || a.Event.Passage != nil && f.Class == a.Event.Passage.Class) &&
		(len(f.Types) == 0 || slices.Contains(f.Types, a.Event.Type)) &&
		!a.Time.Before(f.Since) && (f.Until.IsZero() || a.Time.Before(f.Until))
}

// A Page is a part of a list of alerts.
type Page struct {
	Alerts []Alert // the newest first
	More   bool    // there are older ones
	Latest uint64  // no Alert of the site, of any kind, had a higher ID
}
