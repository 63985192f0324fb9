package site

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"masktrack/engine/command"
)

// CommandTimeout is the longest that a command's reply is waited for.
const CommandTimeout = 5 * time.Minute

// Command sends c to the worker of c.Camera, which may be empty if the site has one camera, and returns the reply. A
// refusal by the tracker is a reply, not an error. A command is carried out at most once: if no reply comes, it is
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
	for start := time.Now(); ; {
		answer, err := s.request(ctx, c.Camera, line)
		switch {
		case err == nil:
			err = json.Unmarshal(answer.Data, &reply)
			return reply, err
		case ctx.Err() != nil:
			return reply, fmt.Errorf("no reply from camera %q: %w", c.Camera, ctx.Err())
		case errors.Is(err, context.Canceled):
			return reply, fmt.Errorf("%w %q: its worker was lost before it replied", ErrUnassigned, c.Camera)
		case !errors.Is(err, nats.ErrNoResponders):
			return reply, unavailable(err)
		case time.Since(start) > s.period || !sleep(ctx, s.tick/4): // time for a new camera to be taken
			return reply, cmp.Or(s.Health(), fmt.Errorf("%w %q", ErrUnassigned, c.Camera))
		}
	}
}

// request waits for an answer only while the camera stays under one lease, since a dead worker gives none.
func (s *Site) request(ctx context.Context, camera string, line []byte) (*nats.Msg, error) {
	key := s.view.now().named[camera]
	holder := s.view.now().holder(key)
	if holder == "" {
		return nil, nats.ErrNoResponders
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for sleep(ctx, s.tick) {
			if now := s.view.now(); now.holder(key) != holder || now.err != nil {
				sleep(ctx, s.lease) // it may have reached the next worker, or one that is only slow
				return
			}
		}
	}()
	return s.data.RequestWithContext(ctx, commandPrefix+keyOf(camera), line)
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
