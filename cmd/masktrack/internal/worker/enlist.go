package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/site"
)

// A Listed camera is one from the command line or the config file. It may have no name, and of its settings only some
// are given.
type Listed struct {
	site.Camera
	HasFollow, HasMaxRate, HasPriority, HasPrivate bool
}

func (l Listed) listing() site.Listing {
	return site.Listing{Name: l.Name, Address: l.Address.Reveal(), Layout: layoutText(l.Layout)}
}

// Enlist adds cameras to the site, or brings them up to date if they are there: under that name or, with none, at that
// address, whatever the password. A name or an address that has been edited since stays, unless the list has changed it
// too. Several processes may enlist the same cameras at once.
func Enlist(ctx context.Context, s *site.Site, list []Listed) error {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b Listed) int { return min(len(b.Name), 1) - min(len(a.Name), 1) }) // given names go first
	names := map[string]bool{}
	for _, l := range list {
		names[l.Name] = true
	}
	known, listed := rollOf(s), list
	for len(list) > 0 {
		switch err := known.enlist(ctx, s, list[0], names); {
		case err == nil:
			list = list[1:]
		case errors.Is(err, site.ErrExists), errors.Is(err, site.ErrNoCamera), errors.Is(err, site.ErrUnavailable), errors.Is(err, site.ErrNotYet):
			select { // until the other process's change shows, or NATS or a lost worker is back
			case <-time.After(100 * time.Millisecond):
				known = rollOf(s)
			case <-ctx.Done():
				return err
			}
		default:
			return fmt.Errorf("adding %s: %w", list[0].Address, err)
		}
	}
	return known.checkTwins(listed, names)
}

// checkTwins refuses a list with a private camera that the site also has in the clear and unlisted, as after a change of its name.
func (r roll) checkTwins(list []Listed, names map[string]bool) error {
	for _, l := range list {
		for _, c := range r.byName {
			meant := names[c.Name] || c.Listed.Name != "" && names[c.Listed.Name]
			if l.Private && !c.Private && !meant && c.Address.Location() == l.Address.Location() {
				return fmt.Errorf("%s is to be private, but camera %q shows it in the clear: list that one as private too, and then remove it", l.Address, c.Name)
			}
		}
	}
	return nil
}

// A roll is the site's cameras at one moment.
type roll struct {
	byName, byLocation map[string]site.Camera
	byEntry            map[entry]site.Camera // that they were last listed by
}

// An entry tells apart the cameras of a list: by name, or with none by location.
type entry struct{ name, location string }

func entryOf(l site.Listing) entry {
	if l.Name != "" {
		return entry{name: l.Name}
	}
	a, _ := site.ParseAddress(l.Address)
	return entry{location: a.Location()}
}

func rollOf(s *site.Site) roll {
	r := roll{map[string]site.Camera{}, map[string]site.Camera{}, map[entry]site.Camera{}}
	for _, c := range s.Cameras() {
		r.note(c.Camera)
	}
	return r
}

func (r roll) note(c site.Camera) {
	r.byName[c.Name], r.byLocation[c.Address.Location()], r.byEntry[entryOf(c.Listed)] = c, c, c
}

// find returns the camera that was last listed so, however it has been edited. If the entry has changed, and the list has
// that camera's new name too, it has caught up with the edit, and means another.
func (r roll) find(l Listed, names map[string]bool) (c site.Camera, exists bool) {
	c, exists = r.byEntry[entryOf(l.listing())]
	if exists && (c.Listed == l.listing() || !names[c.Name]) {
		return c, true
	}
	if c, exists = r.byName[l.Name]; l.Name == "" {
		c, exists = r.byLocation[l.Address.Location()]
	}
	return c, exists
}

func (r roll) enlist(ctx context.Context, s *site.Site, l Listed, names map[string]bool) (err error) {
	c, exists := r.find(l, names)
	if !exists {
		c = r.named(l.Camera)
		c.Listed = l.listing()
		err = s.AddCamera(ctx, c)
	} else if l.differs(c) {
		delete(r.byLocation, c.Address.Location())
		delete(r.byEntry, entryOf(c.Listed))
		l.apply(&c)
		err = s.UpdateCamera(ctx, c.Name, l.apply)
	}
	r.note(c)
	return err
}

func (l Listed) apply(c *site.Camera) {
	if c.Listed.Address != l.Address.Reveal() {
		c.Address = l.Address
	}
	c.Layout = relist(c.Layout, c.Listed.Layout, l.Layout)
	c.Listed = l.listing()
	if l.HasFollow {
		c.Follow = l.Follow
	}
	if l.HasMaxRate {
		c.MaxRate = l.MaxRate
	}
	if l.HasPriority {
		c.Priority = l.Priority
	}
	if l.HasPrivate {
		c.Private = l.Private
	}
}

func (l Listed) differs(old site.Camera) bool {
	c := old
	l.apply(&c)
	return c.Settings != old.Settings || c.Private != old.Private || c.Listed != old.Listed
}

// named calls a camera that has no name after its host.
func (r roll) named(c site.Camera) site.Camera {
	if c.Name != "" {
		return c
	}
	host := fmt.Sprintf("%.50s", c.Address.Host())
	c.Name = host
	for n := 2; ; n++ {
		if _, taken := r.byName[c.Name]; !taken {
			return c
		}
		c.Name = fmt.Sprint(host, "-", n)
	}
}
