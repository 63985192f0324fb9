package site

import (
	"context"
	"fmt"
)

// makeRoomFor raises the store's format before a private camera is written to it. An older program would show that
// camera in the clear; now it opens the store no more, and if it has it open, reads no further.
func (s *Site) makeRoomFor(ctx context.Context, c Camera) error {
	if !c.Private {
		return nil
	}
	if err := s.refresh(ctx); err != nil {
		return err
	}
	for _, w := range s.view.now().workers {
		if w.Format < privateFormat { // it would keep the cameras that it has
			return fmt.Errorf("%w camera: worker %q is too old to keep one private; upgrade it first", ErrInvalid, w.Name)
		}
	}
	entry, err := s.site.Get(ctx, formatKey)
	if err == nil && string(entry.Value()) == string(encode(firstFormat)) {
		_, err = s.site.Put(ctx, formatKey, encode(privateFormat))
	}
	return unavailable(err)
}

// AwaitHiding waits until a private camera's worker has said that it runs it as one, or it has no worker.
func (s *Site) AwaitHiding(ctx context.Context, name string) error {
	for {
		if c, err := s.Camera(name); err != nil || c.Hiding || c.State == Unassigned {
			return err
		}
		if !sleep(ctx, s.tick/8) {
			return fmt.Errorf("camera %q is stored as private, but its worker has not confirmed that: %w", name, ctx.Err())
		}
	}
}
