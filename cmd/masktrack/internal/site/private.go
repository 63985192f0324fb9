package site

import (
	"context"
	"errors"
	"fmt"
)

// A worker that is cut off does not hear that a camera has been made private. So it may show one in the clear only while
// it can prove that the camera is its own, and whoever makes one private waits for the worker that can. See
// lenience.go for a site that has had no private camera.

var (
	errPrivate = errors.New("the camera is private, or has been removed")
	errCutOff  = errors.New("this worker is out of touch with NATS, so the camera may have been made private")
)

// MayShow returns nil only if nobody can have been told that the camera is private.
func (h *Handle) MayShow() error {
	now, tenure := h.keeper.view.now(), h.tenure.Load()
	switch c := now.cameras[h.key].value; {
	case c.Private || c.Life != h.life:
		return errPrivate
	case h.keeper.server != nil: // which only this process writes to
		return nil
	case h.keeper.lenience.holds(now):
		return nil
	case tenure.value.Lease != h.keeper.holder.current() || now.read < tenure.revision: // nobody waited for us before that claim
		return errCutOff
	}
	return nil
}

// HasHadPrivate reports whether any camera has ever been private.
func (s *Site) HasHadPrivate() bool { return s.view.now().strict }

// AwaitHiding waits until no worker can show a private camera in the clear: the one that has it has said that it runs it
// as a private one, or its lease has ended.
func (s *Site) AwaitHiding(ctx context.Context, name string) error {
	for {
		now := s.view.now()
		if key, err := now.find(name); err == nil && s.hidden(ctx, now, key) {
			return nil
		}
		if !sleep(ctx, s.tick/8) {
			return fmt.Errorf("camera %q is stored as private, but its worker has not confirmed that: %w", name, ctx.Err())
		}
	}
}

func (s *Site) hidden(ctx context.Context, now *snapshot, key string) bool {
	switch c, lease := s.info(now, key), now.claims[key].value.Lease; {
	case !c.Private: // the view is behind
		return false
	case c.Worker != nil:
		return c.Hiding
	default:
		return lease == "" || s.proveEnded(ctx, lease) == nil
	}
}
