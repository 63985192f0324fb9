package site

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
)

// A Kind is one of the things that a camera publishes.
type Kind string

// The kinds of Message.
const (
	Results  Kind = "result" // a result line
	Events   Kind = "event"  // an event
	Statuses Kind = "status" // a Status, with "type":"status", "camera", "id" and "worker"
)

const (
	epochHeader   = "Masktrack-Epoch"
	commandPrefix = "masktrack.command."
	backlog       = 256 // commands that wait for a camera
)

func subject(key string, kind Kind) string { return "masktrack.camera." + key + "." + string(kind) }

// A Message is one line of JSON from a camera's worker.
type Message struct {
	Kind  Kind
	Epoch uint64 // frame numbers may start again when it grows
	Line  []byte // with no newline
}

func messageOf(raw *nats.Msg) (key string, m Message) {
	key, kind, _ := strings.Cut(strings.TrimPrefix(raw.Subject, "masktrack.camera."), ".")
	epoch, _ := strconv.ParseUint(raw.Header.Get(epochHeader), 10, 64)
	return key, Message{Kind: Kind(kind), Epoch: epoch, Line: raw.Data}
}

// Subscribe calls hear, which must not block, with what a camera publishes from now on, or all cameras if the name is
// empty: those kinds, or all if none is given. It goes on when the camera moves and when NATS restarts, and a camera's
// epoch never goes back in it.
func (s *Site) Subscribe(camera string, hear func(Message), kinds ...Kind) (stop func(), err error) {
	key, kind := "*", Kind("*")
	if camera != "" {
		key = keyOf(camera)
	}
	if len(kinds) == 1 {
		kind = kinds[0]
	}
	now, epochs := s.view.now(), map[string]uint64{}
	for name, key := range now.named {
		epochs[keyOf(name)] = now.claims[key].value.Epoch
	}
	sub, err := s.data.Subscribe(subject(key, kind), func(raw *nats.Msg) {
		key, m := messageOf(raw)
		if m.Epoch < epochs[key] {
			return
		}
		if epochs[key] = m.Epoch; len(kinds) == 0 || slices.Contains(kinds, m.Kind) {
			hear(m)
		}
	})
	if err != nil {
		return nil, unavailable(err)
	}
	if s.data.IsConnected() {
		_ = s.data.FlushTimeout(s.period) // if NATS is away, the subscription starts when it returns
	}
	return func() { _ = sub.Unsubscribe() }, nil
}
