package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"masktrack/engine/command"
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

// CommandTimeout is the longest that a command's reply is waited for.
const CommandTimeout = 5 * time.Minute

func subject(key string, kind Kind) string { return "masktrack.camera." + key + "." + string(kind) }

// A Message is one line of JSON from a camera's worker.
type Message struct {
	Kind   Kind
	Epoch  uint64 // frame numbers may start again when it grows
	Line   []byte // with no newline
	Missed int    // how many messages were lost before this one, because the subscriber was slow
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

// Command sends c to the worker of c.Camera, which may be empty if the site has one camera, and returns the reply. A
// refusal by the tracker is a reply, not an error. A command is carried out at most once: after an error from ctx, it is
// not known whether it was.
func (s *Site) Command(ctx context.Context, c command.Command) (reply command.Event, err error) {
	ctx, cancel := context.WithTimeout(ctx, CommandTimeout)
	defer cancel()
	if c.Camera, err = s.resolve(ctx, c.Camera); err != nil {
		return reply, err
	}
	if err := c.Validate(); err != nil {
		return reply, fmt.Errorf("%w command: %w", ErrInvalid, err)
	}
	line, err := json.Marshal(c)
	if err != nil {
		return reply, fmt.Errorf("%w command: %w", ErrInvalid, err)
	}
	if len(line) > s.room() {
		return reply, fmt.Errorf("%w command: it has %d bytes, and NATS's max_payload leaves room for %d", ErrInvalid, len(line), s.room())
	}
	key := keyOf(c.Camera)
	for start := time.Now(); ; {
		answer, err := s.request(ctx, key, line)
		switch {
		case err == nil:
			return reply, json.Unmarshal(answer.Data, &reply)
		case ctx.Err() != nil:
			return reply, fmt.Errorf("no reply from camera %q: %w", c.Camera, ctx.Err())
		case errors.Is(err, context.Canceled):
			return reply, fmt.Errorf("%w %q: its worker was lost before it replied", ErrUnassigned, c.Camera)
		case !errors.Is(err, nats.ErrNoResponders):
			return reply, unavailable(err)
		case time.Since(start) > s.period || !sleep(ctx, s.tick/4): // time for a new camera to be taken
			return reply, fmt.Errorf("%w %q", ErrUnassigned, c.Camera)
		}
	}
}

// request waits for an answer only while the camera stays with one worker, since a dead one gives none.
func (s *Site) request(ctx context.Context, key string, line []byte) (*nats.Msg, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		var holder string
		for sleep(ctx, s.tick) {
			now := s.view.now()
			lease := now.claims[key].value.Lease
			if _, alive := now.workers[lease]; holder == "" && alive {
				holder = lease
			} else if lease != holder || !alive || time.Since(now.at) > s.lease {
				sleep(ctx, s.period) // one that gives a camera up still answers
				return
			}
		}
	}()
	return s.data.RequestWithContext(ctx, commandPrefix+key, line)
}

// resolve returns the name of the camera that a command means.
func (s *Site) resolve(ctx context.Context, name string) (string, error) {
	if _, err := s.Camera(name); err == nil {
		return name, nil
	}
	if err := s.refresh(ctx); err != nil {
		return "", err
	}
	if name != "" {
		_, err := s.Camera(name)
		return name, err
	}
	cameras := s.Cameras()
	if len(cameras) != 1 {
		return "", fmt.Errorf("%w command: it names no camera, and the site has %d", ErrInvalid, len(cameras))
	}
	return cameras[0].Name, nil
}
