package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/internal/address"
)

func (f front) ChangeCamera(ctx context.Context, name string, to web.Change) error {
	err := f.site.EditCamera(ctx, name, func(c *site.Camera) (err error) {
		private := *cmp.Or(to.Private, &c.Private)
		if c.Private && !private {
			return web.ErrPrivate
		}
		c.Name, c.Private, c.Follow = *cmp.Or(to.Name, &c.Name), private, *cmp.Or(to.Follow, &c.Follow)
		c.Priority, c.MaxRate = *cmp.Or(to.Priority, &c.Priority), *cmp.Or(to.MaxRate, &c.MaxRate)
		if c.Address, err = readdress(*c, to, f.site.HasHadPrivate()); err != nil {
			return fmt.Errorf("%w address: %w", site.ErrInvalid, err)
		}
		return nil
	})
	if err == nil && to.Private != nil && *to.Private {
		err = f.site.AwaitHiding(ctx, *cmp.Or(to.Name, &name))
	}
	return classify(err)
}

// readdress returns the address that a change gives a camera. Its sender has seen the old one only without its secrets.
func readdress(c site.Camera, to web.Change, hadPrivate bool) (a address.Address, err error) {
	old := c.Address
	if a = old; to.Address != nil && strings.TrimSpace(*to.Address) != old.String() {
		if strings.Contains(*to.Address, "…") {
			return a, errors.New(`its "…" stands for a part that is not shown: write that out`)
		}
		if a, err = address.ParseCamera(*to.Address); err != nil {
			return a, err
		}
	}
	own, stored := a.Logins()[0], old.Logins()[0]
	given := address.Login{User: *cmp.Or(to.User, new(string)), Password: *cmp.Or(to.Password, new(string))}
	switch {
	case to.Password != nil && given.Password == "":
		if a, err = address.ParseCamera(a.Location()); err != nil || given.User == "" {
			return a, err
		}
	case given.Password == "" && own.Password == "" && stored.Password != "":
		if err := mayKeepPassword(c, a, hadPrivate); err != nil {
			return a, fmt.Errorf(`%w: give the password again, or an empty one if it needs none`, err)
		}
		if a, err = old.At(a); err != nil {
			return a, err
		}
		given.User = cmp.Or(given.User, own.User)
	case own.User == "":
		given.User = cmp.Or(given.User, stored.User)
	}
	return a.WithLogin(given)
}

// mayKeepPassword lets a stored password open another stream of the same camera, and nothing else: not a server that would
// learn it, nor the camera's HTTP commands, nor a private camera's stream for one that is not. That camera may
// have been removed for the purpose, or be on this host under another name.
func mayKeepPassword(c site.Camera, a address.Address, hadPrivate bool) error {
	switch {
	case a.Location() == c.Address.Location():
		return nil
	case a.Origin() != c.Address.Origin():
		return errors.New("the stored password is not sent to another host, port or scheme")
	case a.Kind() != address.RTSP:
		return errors.New("the stored password is not sent to another HTTP path")
	case hadPrivate && !c.Private:
		return errors.New("the stored password might open a private camera's stream")
	}
	return nil
}
