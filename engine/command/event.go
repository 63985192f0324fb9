package command

import (
	"encoding/json"
	"fmt"

	"masktrack/engine/mask"
)

// An EventType says what an Event reports.
type EventType string

// The types of Event.
const (
	Ready    EventType = "ready"    // the model is loaded
	Reply    EventType = "reply"    // a command was carried out or refused
	Appeared EventType = "appeared" // an object has a mask for the first time, or again
	Hidden   EventType = "hidden"   // an object has lost its mask
	Dropped  EventType = "dropped"  // an object is no longer tracked
	Learned  EventType = "learned"  // an object has a new Likeness; only for a Go program that asks
	Stalled  EventType = "stalled"  // video has stopped passing through a live camera
	Resumed  EventType = "resumed"  // and has started again
	Stats    EventType = "stats"    // the regular Report
	Counted  EventType = "counts"   // the counts of a camera's zones and lines
)

// An Event is something that the tracker reports. Its JSON has only the fields of its Type.
type Event struct {
	Type EventType

	// All but Ready and Stats have these, as far as they are known.
	Camera string
	Frame  *int64
	ID     int
	Name   string

	// A Reply has these.
	Request  json.RawMessage
	OK       bool
	Error    string
	Origin   Origin
	Findings *Findings // if it is to an Everything or a Find that was carried out

	// Ready has these.
	Model, Device, Precision, Search string
	Reason                           string // why the device was chosen
	InputSize                        int

	State    CameraState  // of a Stalled camera
	Report   *Report      // of Stats
	Likeness []byte       // of Learned; it is not in the JSON
	Passage  *Passage     // of Entered, Left, Loitering and Crossed
	Counts   *mask.Counts // of Counted
}

// Reply returns the answer to c: a refusal that begins with c's origin, or success when err is nil.
func (c Command) Reply(err error) Event {
	reply := Event{Type: Reply, Camera: c.Camera, Name: c.Name, Request: c.Request, OK: err == nil, Origin: c.Origin}
	if err != nil {
		reply.Error = fmt.Sprintf("%s: %v", c.Origin, err)
	}
	return reply
}

// eventJSON is the layout of an event. The fields of a nil part are left out.
type eventJSON struct {
	Type EventType `json:"type"`
	*subjectJSON
	*Passage
	*mask.Counts
	*replyJSON
	*Findings
	*readyJSON
	*Report
}

type subjectJSON struct {
	Camera string      `json:"camera,omitempty"`
	Frame  *int64      `json:"frame,omitempty"`
	ID     int         `json:"id,omitempty"`
	Name   string      `json:"name,omitempty"`
	State  CameraState `json:"state,omitempty"`
}

type replyJSON struct {
	Request json.RawMessage `json:"request"`
	OK      bool            `json:"ok"`
	Error   *string         `json:"error"`
	Source  string          `json:"source"`
	Line    int             `json:"line"`
}

type readyJSON struct {
	Model     string `json:"model"`
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Search    string `json:"search"`
	InputSize int    `json:"input_size"`
	Reason    string `json:"reason"`
}

// AppendJSON appends the event to dst as one line, with no newline.
func (e Event) AppendJSON(dst []byte) []byte {
	line := eventJSON{Type: e.Type, Report: e.Report, Passage: e.Passage, Counts: e.Counts}
	if e.Type == Ready {
		line.readyJSON = &readyJSON{e.Model, e.Device, e.Precision, e.Search, e.InputSize, e.Reason}
	} else {
		line.subjectJSON = &subjectJSON{e.Camera, e.Frame, e.ID, e.Name, e.State}
	}
	if e.Type == Reply {
		line.replyJSON = &replyJSON{OK: e.OK, Source: e.Origin.Source, Line: e.Origin.Line}
		line.Findings = e.Findings
		if json.Valid(e.Request) {
			line.Request = e.Request
		}
		if !e.OK {
			line.Error = &e.Error
		}
	}
	dst, _ = appendJSON(dst, line) // only a malformed request could fail
	return dst
}

// MarshalJSON returns the event's line.
func (e Event) MarshalJSON() ([]byte, error) { return e.AppendJSON(nil), nil }

// UnmarshalJSON reads an event of any type, ignoring fields that it does not know.
func (e *Event) UnmarshalJSON(data []byte) error {
	line := eventJSON{subjectJSON: new(subjectJSON), replyJSON: new(replyJSON), readyJSON: new(readyJSON)}
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	*e = Event{
		Type: line.Type, Camera: line.Camera, Frame: line.Frame, ID: line.ID, Name: line.Name, State: line.State, Report: line.Report,
		OK: line.OK, Origin: Origin{Source: line.Source, Line: line.Line}, Findings: line.Findings, Passage: line.Passage, Counts: line.Counts,
		Model: line.Model, Device: line.Device, Precision: line.Precision, Search: line.Search, Reason: line.Reason, InputSize: line.InputSize,
	}
	if string(line.Request) != "null" {
		e.Request = line.Request
	}
	if line.Error != nil {
		e.Error = *line.Error
	}
	return nil
}
