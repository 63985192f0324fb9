package site

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// A camera stays under the key that it was first stored at, with its claim and its objects. So each change to it is one
// write, a new name too, and none can be left half done.

// AddCamera stores a new camera, for a worker with room to take. It chooses the ID.
func (s *Site) AddCamera(ctx context.Context, c Camera) error {
	if err := c.Validate(); err != nil {
		return err
	}
	c.ID = rand.Text()
	return s.edit(ctx, func(now *snapshot) error {
		if len(now.cameras) >= MaxCameras {
			return fmt.Errorf("%w camera: the site has its limit of %d", ErrInvalid, MaxCameras)
		}
		key := keyOf(c.Name)
		if _, kept := now.cameras[key]; kept { // by one that has been renamed
			key = keyOf(c.ID)
		}
		return s.name(ctx, now, key, c)
	})
}

// UpdateCamera has change edit a camera, and stores the result. It calls change again if another process came between.
// The camera keeps its ID and its objects.
func (s *Site) UpdateCamera(ctx context.Context, name string, change func(*Camera)) error {
	return s.EditCamera(ctx, name, func(c *Camera) error { change(c); return nil })
}

// EditCamera is UpdateCamera for a change that may be refused. Then nothing is stored.
func (s *Site) EditCamera(ctx context.Context, name string, change func(*Camera) error) error {
	var hidden string // the camera's ID, if the change makes it private
	err := s.edit(ctx, func(now *snapshot) error {
		key, err := now.find(name)
		if err != nil {
			return err
		}
		old := now.cameras[key]
		c := old.value.camera()
		if err := change(&c); err != nil {
			return err
		}
		if err := c.Validate(); err != nil {
			return err
		}
		if c.Private && !old.value.Private {
			hidden = old.value.Life
		}
		if c.ID = old.value.Life; c.Name != name {
			return s.name(ctx, now, key, c)
		}
		if err := s.makeRoomFor(ctx, key, c); err != nil {
			return err
		}
		_, err = s.site.Update(ctx, cameraPrefix+key, encode(recordOf(key, c)), old.revision)
		return s.unwritten(err)
	})
	if err == nil && hidden != "" {
		s.eraseClear(ctx, hidden)
	}
	return err
}

// RemoveCamera stops a camera and forgets it, its objects and its events. A later one of the name that it was added under goes on from
// its ids.
func (s *Site) RemoveCamera(ctx context.Context, name string) error {
	var id string
	err := s.edit(ctx, func(now *snapshot) error {
		key, err := now.find(name)
		if err != nil {
			return err
		}
		id = now.cameras[key].value.Life
		return s.unwritten(s.site.Delete(ctx, cameraPrefix+key, jetstream.LastRevision(now.cameras[key].revision)))
	})
	if err == nil {
		s.erase(ctx, id)
	}
	return err
}

// name stores a camera under a name that is new to it. Any key might take that name meanwhile, so the write holds only
// if there has been no other at all.
func (s *Site) name(ctx context.Context, now *snapshot, key string, c Camera) error {
	if _, taken := now.named[c.Name]; taken {
		return fmt.Errorf("%w named %q", ErrExists, c.Name)
	}
	if err := s.makeRoomFor(ctx, key, c); err != nil {
		return err
	}
	_, err := s.js.Publish(ctx, kvSubject(siteBucket, cameraPrefix+key), encode(recordOf(key, c)), jetstream.WithExpectLastSequence(now.read))
	return s.unwritten(err)
}

// edit calls write with the site as it is, until no other write has come between. Afterwards this process reads what it
// has written.
func (s *Site) edit(ctx context.Context, write func(now *snapshot) error) error {
	for tried := uint64(0); ; {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		now := s.view.now()
		if now.read == tried { // the write that came between cannot be read, as after a compaction, so add one that can
			_, _ = s.site.Update(ctx, formatKey, encode(now.format.value), now.format.revision)
		}
		tried = now.read
		err := write(now)
		if err == nil {
			_ = s.refresh(ctx) // the write stands regardless
		}
		if !hasCode(err, errWrongSequence, errWrongClusterSequence) {
			return err
		}
	}
}
