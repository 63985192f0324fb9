package site

import (
	"encoding/json"

	"github.com/nats-io/nats.go"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
)

// A State says how far a camera's video gets.
type State string

// The states of a camera. Its worker sets all but the first.
const (
	Unassigned   State = "unassigned"   // no worker has it
	Connecting   State = "connecting"   // its worker has had no frame yet
	Running      State = "running"      // frames are coming
	Reconnecting State = "reconnecting" // they have stopped, or never came, and Error says why
	Overloaded   State = "overloaded"   // frames are coming, but most leave without masks, and Error says why
	Failing      State = "failing"      // the tracker or its finder gives the Error
)

// A Status is what a camera's worker says of it.
type Status struct {
	State      State                 `json:"state"`
	Error      string                `json:"error,omitempty"`
	Cause      string                `json:"cause,omitempty"`  // a word for the Error of a camera that is Overloaded or Failing
	Hiding     bool                  `json:"hiding,omitzero"`  // it runs the camera as a private one
	Reconnects int                   `json:"reconnects"`       // since this worker took the camera
	Stats      *command.CameraReport `json:"stats,omitempty"`  // the element's latest
	Counts     alert.Totals          `json:"counts,omitempty"` // which the site fills in
}

// HasVideo reports whether frames are coming.
func (s Status) HasVideo() bool {
	return s.State == Running || s.State == Overloaded || s.State == Failing && s.Stats != nil && s.Stats.State == command.Running
}

// statusLine is a Status on its subject.
type statusLine struct {
	Type   string `json:"type"`
	Camera string `json:"camera"`
	Worker string `json:"worker"`
	Status
	ID string `json:"id"`
}

// A Worker is a process that runs cameras.
type Worker struct {
	Name     string `json:"name"`            // for people: the host's, say. It need not be unique
	URL      string `json:"url"`             // of its HTTP server, as the other processes reach it
	Capacity int    `json:"capacity"`        // the most cameras that it takes; 0 for no limit
	RTSP     string `json:"rtsp,omitzero"`   // the URL of its RTSP server, if it has one
	Format   int    `json:"format,omitzero"` // the highest that it reads, which Work sets; 0 for the first
}

// hearStatus keeps a status unparsed, since most are never asked for.
func (s *Site) hearStatus(raw *nats.Msg) {
	key, m := messageOf(raw)
	if s.heardEpoch(key) <= m.Epoch {
		s.statuses.Store(key, m)
	}
}

// heardEpoch returns the highest epoch in which this process has heard of a camera.
func (s *Site) heardEpoch(key string) uint64 {
	if m, ok := s.statuses.Load(key); ok {
		return m.(Message).Epoch
	}
	return 0
}

// status passes over what another camera has said under the same name. An older worker gives no ID.
func (s *Site) status(c Camera, epoch uint64) Status {
	line := statusLine{ID: c.ID}
	m, ok := s.statuses.Load(keyOf(c.Name))
	if !ok || m.(Message).Epoch < epoch || json.Unmarshal(m.(Message).Line, &line) != nil || line.ID != c.ID {
		return Status{State: Connecting}
	}
	return line.Status
}

// FinderCause is the Cause of a camera whose finder fails. An address in its Error is the finder's, and has no secrets.
const FinderCause = "finder"
