package worker

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"masktrack/internal/site"
)

// A Listed camera is one from the command line or the config file. It may have no name, and of its settings only some
// are given.
type Listed struct {
	site.Camera
	HasFollow, HasMaxRate, HasPriority bool
}

// Enlist adds a camera to the site, or brings it up to date if it is there: under that name or, with none, at that
// address, whatever the password. Several processes may enlist the same cameras at once.
func Enlist(ctx context.Context, s *site.Site, l Listed) error {
	location, _ := split(l.Address)
	for {
		cameras := s.Cameras()
		i := slices.IndexFunc(cameras, func(c site.CameraInfo) bool {
			other, _ := split(c.Address)
			return c.Name == l.Name || l.Name == "" && other == location
		})
		var err error
		if i < 0 {
			err = s.AddCamera(ctx, named(s, l.Camera))
		} else if old := cameras[i].Camera; l.differs(old) {
			err = s.UpdateCamera(ctx, old.Name, l.apply)
		}
		if !errors.Is(err, site.ErrExists) && !errors.Is(err, site.ErrNoCamera) && !errors.Is(err, site.ErrUnavailable) {
			return err
		}
		select { // until the other process's change shows, or NATS is back
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return err
		}
	}
}

func (l Listed) apply(c *site.Camera) {
	c.Address = l.Address
	if l.HasFollow {
		c.Follow = l.Follow
	}
	if l.HasMaxRate {
		c.MaxRate = l.MaxRate
	}
	if l.HasPriority {
		c.Priority = l.Priority
	}
}

func (l Listed) differs(old site.Camera) bool {
	c := old
	l.apply(&c)
	return c.Settings != old.Settings || !c.Address.Equal(old.Address)
}

// named calls a camera that has no name after its host.
func named(s *site.Site, c site.Camera) site.Camera {
	u, err := url.Parse(c.Address.Reveal())
	if c.Name != "" || err != nil {
		return c
	}
	host := fmt.Sprintf("%.50s", u.Hostname())
	c.Name = host
	for n := 2; ; n++ {
		if _, err := s.Camera(c.Name); err != nil {
			return c
		}
		c.Name = fmt.Sprint(host, "-", n)
	}
}
