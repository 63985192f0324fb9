package site

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
)

// A format is a version of all that is stored. It grows only when an older program would misread something, and a store
// keeps the lowest that has been enough for it.
const (
	firstFormat   = 1
	privateFormat = 2 // a camera may be private
	thirdFormat   = 3 // a camera's key need not be that of its name, and it may have zones
	format        = thirdFormat
)

func (s *store) checkFormat(ctx context.Context) error {
	entry, err := s.site.Get(ctx, formatKey)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		if _, err = s.site.Create(ctx, formatKey, encode(firstFormat)); errors.Is(err, jetstream.ErrKeyExists) {
			return jetstream.ErrBucketExists // another process is creating the store, so look again
		}
		return err
	} else if err != nil {
		return err
	}
	_, err = readable(entry.Value())
	return err
}

func readable(version []byte) (int, error) {
	n, err := strconv.Atoi(string(version))
	if err != nil || n > format {
		return 0, fmt.Errorf("the site is stored in format %.20s, but this masktrack reads only up to %d; upgrade it", version, format)
	}
	return n, nil
}

// makeRoomFor readies the store and the workers for a camera that is about to be written.
func (s *Site) makeRoomFor(ctx context.Context, key string, c Camera) error {
	if err := s.raiseFormatFor(ctx, key, c); err != nil || !c.Private || s.view.now().cameras[key].value.Private {
		return err
	}
	return s.makeStrict(ctx)
}

// raiseFormatFor is for a camera that an older program would lose, or show in the clear.
func (s *Site) raiseFormatFor(ctx context.Context, key string, c Camera) error {
	switch {
	case !c.Layout.Empty():
		if s.view.now().cameras[key].value.Empty() {
			if err := s.makeArchive(ctx); err != nil {
				return err
			}
		}
		return s.raiseFormat(ctx, thirdFormat, "to count in zones")
	case key != keyOf(c.Name):
		return s.raiseFormat(ctx, thirdFormat, "to rename one")
	case c.Private:
		return s.raiseFormat(ctx, privateFormat, "to keep one private")
	}
	return nil
}

// raiseFormat shuts older programs out: they open the store no more, and if they have it open, read no further. It is for
// edit's writes, and goes by the view that edit has just refreshed.
func (s *Site) raiseFormat(ctx context.Context, to int, purpose string) error {
	now := s.view.now()
	for _, w := range now.workers {
		if w.Format < to { // it would keep the cameras that it has
			return fmt.Errorf("%w camera: worker %q is too old %s; upgrade it first", ErrInvalid, w.Name, purpose)
		}
	}
	if now.format.value >= to {
		return nil
	}
	_, err := s.site.Update(ctx, formatKey, encode(to), now.format.revision)
	return s.unwritten(err)
}
