package site

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
)

// A Kind is one of the things that a camera publishes.
type Kind string

// The kinds of Message.
const (
	Results  Kind = "result" // a result line
	Events   Kind = "event"  // an event
	Statuses Kind = "status" // a Status, with "type":"status", "camera" and "worker"
)

const (
	epochHeader   = "Masktrack-Epoch"
	commandPrefix = "masktrack.command."
	backlog       = 256 // messages that wait for a subscriber, or for NATS
)

func subject(key string, kind Kind) string { return "masktrack.camera." + key + "." + string(kind) }

// A Message is one line of JSON from a camera's worker.
type Message struct {
	Kind   Kind
	Epoch  uint64 // frame numbers may start again when it grows
	Line   []byte // with no newline
	Missed int    // how many older messages were lost to a slow subscriber; each is counted once
}

func messageOf(raw *nats.Msg) (key string, m Message) {
	key, kind, _ := strings.Cut(strings.TrimPrefix(raw.Subject, "masktrack.camera."), ".")
	epoch, _ := strconv.ParseUint(raw.Header.Get(epochHeader), 10, 64)
	return key, Message{Kind: Kind(kind), Epoch: epoch, Line: raw.Data}
}

// Subscribe returns what a camera publishes from now on, or all cameras if the name is empty: those kinds, or all if none
// is given. It goes on when the camera moves and when NATS restarts, and a camera's epoch never goes back in it. A slow
// reader loses the oldest messages, and delays nobody. The channel is closed when ctx is done or the Site is closed.
func (s *Site) Subscribe(ctx context.Context, camera string, kinds ...Kind) (<-chan Message, error) {
	key, kind := "*", Kind("*")
	if camera != "" {
		key = keyOf(camera)
	}
	if len(kinds) == 1 {
		kind = kinds[0]
	}
	var (
		out    = make(chan Message, backlog)
		mu     sync.Mutex
		closed bool
		epochs = map[string]uint64{}
	)
	for key, c := range s.view.now().claims {
		epochs[key] = c.value.Epoch
	}
	sub, err := s.data.Subscribe(subject(key, kind), func(raw *nats.Msg) {
		key, m := messageOf(raw)
		mu.Lock()
		defer mu.Unlock()
		if closed || m.Epoch < epochs[key] {
			return
		}
		if epochs[key] = m.Epoch; len(kinds) > 0 && !slices.Contains(kinds, m.Kind) {
			return
		}
		if len(out) == cap(out) {
			select {
			case lost := <-out:
				m.Missed = lost.Missed + 1
			default:
			}
		}
		out <- m
	})
	if err != nil {
		return nil, unavailable(err)
	}
	if s.data.IsConnected() {
		_ = s.data.FlushTimeout(s.period) // if NATS is away, the subscription starts when it returns
	}
	go func() {
		select {
		case <-ctx.Done():
		case <-s.closing.Done():
		}
		_ = sub.Unsubscribe()
		mu.Lock()
		defer mu.Unlock()
		closed = true
		close(out)
	}()
	return out, nil
}
