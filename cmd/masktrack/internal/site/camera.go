package site

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/maruel/natural"
	"github.com/nats-io/nats.go/jetstream"

	"masktrack/engine/command"
	"masktrack/internal/address"
)

// Limits on cameras.
const (
	MaxCameras   = 10_000 // in a site
	MaxNameBytes = 256
)

// A Camera is what the operator says of a camera. Its JSON leaves the password out.
type Camera struct {
	Name    string          `json:"name"`
	Address address.Address `json:"address"`
	Private bool            `json:"private"` // its people are hidden in all that shows it
	Settings
}

// Settings are the pad properties of those names. They may change while a camera runs.
type Settings struct {
	Follow   string  `json:"follow"`
	MaxRate  float64 `json:"max_rate"` // 0 for no limit
	Priority int     `json:"priority"` // 0 is stored as 1
}

// Validate returns an ErrInvalid if the camera cannot be stored.
func (c Camera) Validate() error {
	_, err := command.Phrases("follow", c.Follow)
	switch {
	case strings.TrimSpace(c.Name) == "":
		err = errors.New("it has no name")
	case len(c.Name) > MaxNameBytes:
		err = fmt.Errorf("its name is longer than the limit of %d bytes", MaxNameBytes)
	case !utf8.ValidString(c.Name), strings.ContainsFunc(c.Name, unicode.IsControl):
		err = errors.New("its name must be UTF-8 text with no control characters")
	case c.Name == "." || c.Name == ".." || c.Name == "/":
		err = fmt.Errorf("its name cannot be %q, which no URL could reach", c.Name)
	case strings.Contains(c.Name, "://"):
		err = errors.New("its name cannot be an address, whose password would show")
	case c.Address.IsZero():
		err = errors.New("it has no address")
	case !(c.MaxRate >= 0 && c.MaxRate <= 1000):
		err = fmt.Errorf("max_rate is %v, but must be from 0 to 1000", c.MaxRate)
	case c.Priority < 0 || c.Priority > 100:
		err = fmt.Errorf("priority is %d, but must be from 1 to 100", c.Priority)
	}
	if err != nil {
		return fmt.Errorf("%w camera: %w", ErrInvalid, err)
	}
	return nil
}

// A CameraInfo is a camera, and how it is doing.
type CameraInfo struct {
	Camera
	Key    string  `json:"key"`    // stands for the name in subjects
	Worker *Worker `json:"worker"` // that has its video; nil when it is Unassigned
	Epoch  uint64  `json:"epoch"`  // grows each time that a worker takes it
	Status
}

// AddCamera stores a new camera, for a worker with room to take.
func (s *Site) AddCamera(ctx context.Context, c Camera) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if len(s.view.now().cameras) >= MaxCameras {
		return fmt.Errorf("%w camera: the site has its limit of %d", ErrInvalid, MaxCameras)
	}
	if err := s.makeRoomFor(ctx, c); err != nil {
		return err
	}
	_, err := s.site.Create(ctx, cameraPrefix+keyOf(c.Name), encode(recordOf(c, rand.Text())))
	if errors.Is(err, jetstream.ErrKeyExists) {
		_ = s.refresh(ctx) // so that the caller can see which
		return fmt.Errorf("%w named %q", ErrExists, c.Name)
	}
	return s.wrote(ctx, err)
}

// UpdateCamera has change edit all but a camera's name, and stores the result. It calls change again if another
// process came between. The camera keeps its objects.
func (s *Site) UpdateCamera(ctx context.Context, name string, change func(*Camera)) error {
	return s.rewrite(ctx, name, func(old stored[cameraRecord]) error {
		c := old.value.camera()
		if change(&c); c.Name != name {
			return fmt.Errorf("%w camera: its name cannot change", ErrInvalid)
		}
		if err := c.Validate(); err != nil {
			return err
		}
		if err := s.makeRoomFor(ctx, c); err != nil {
			return err
		}
		_, err := s.site.Update(ctx, cameraPrefix+keyOf(name), encode(recordOf(c, old.value.Life)), old.revision)
		return err
	})
}

// RemoveCamera stops a camera and forgets it and its objects. A later one of the same name goes on from its ids.
func (s *Site) RemoveCamera(ctx context.Context, name string) error {
	return s.rewrite(ctx, name, func(old stored[cameraRecord]) error {
		return s.site.Delete(ctx, cameraPrefix+keyOf(name), jetstream.LastRevision(old.revision))
	})
}

// rewrite calls write with a camera's latest record, until no other write has come between.
func (s *Site) rewrite(ctx context.Context, name string, write func(stored[cameraRecord]) error) error {
	for {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		old, ok := s.view.now().cameras[keyOf(name)]
		if !ok {
			return fmt.Errorf("%w named %q", ErrNoCamera, name)
		}
		switch err := write(old); {
		case errors.Is(err, ErrInvalid), errors.Is(err, ErrUnavailable):
			return err
		case !errors.Is(err, jetstream.ErrKeyRevisionMismatch):
			return s.wrote(ctx, err)
		}
	}
}

// wrote ends a write, so that this process reads what it has written.
func (s *Site) wrote(ctx context.Context, err error) error {
	if err == nil {
		_ = s.refresh(ctx) // the write stands regardless
	}
	return unavailable(err)
}

// Cameras lists the site's cameras in the natural order of their names. It answers from memory, at once, and so also
// while NATS is away. Another process's changes show within half a second.
func (s *Site) Cameras() []CameraInfo {
	now := s.view.now()
	list := make([]CameraInfo, 0, len(now.cameras))
	for key := range now.cameras {
		list = append(list, s.info(now, key))
	}
	slices.SortFunc(list, func(a, b CameraInfo) int { return natural.Compare(a.Name, b.Name) })
	return list
}

// Camera returns one of Cameras, or an ErrNoCamera.
func (s *Site) Camera(name string) (CameraInfo, error) {
	now, key := s.view.now(), keyOf(name)
	if _, ok := now.cameras[key]; !ok {
		return CameraInfo{}, fmt.Errorf("%w named %q", ErrNoCamera, name)
	}
	return s.info(now, key), nil
}

func (s *Site) info(now *snapshot, key string) CameraInfo {
	claim := now.claims[key].value
	info := CameraInfo{Camera: now.cameras[key].value.camera(), Key: key, Epoch: claim.Epoch, Status: Status{State: Unassigned}}
	if worker, ok := now.workers[claim.Lease]; ok {
		info.Worker, info.Status = &worker.Worker, s.status(key, claim.Epoch)
	}
	return info
}
