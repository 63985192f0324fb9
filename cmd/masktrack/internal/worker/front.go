package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/command"
	"masktrack/internal/address"
)

// Front presents a site to package web.
func Front(s *site.Site) web.Site { return front{s} }

type front struct{ site *site.Site }

func (f front) Cameras(context.Context) ([]web.Camera, error) {
	cameras := []web.Camera{}
	for _, c := range f.site.Cameras() {
		cameras = append(cameras, describe(c))
	}
	return cameras, nil
}

func (f front) Camera(name string) (web.Camera, error) {
	c, err := f.site.Camera(name)
	return describe(c), classify(err)
}

func describe(c site.CameraInfo) web.Camera {
	d := web.Camera{
		ID: c.ID, Name: c.Name, Address: c.Address.String(), Follow: c.Follow, Private: c.Private, State: web.State(c.State), Error: c.Error,
		Objects: []command.ObjectReport{}, Hiding: c.Hiding, HasVideo: c.HasVideo(), Cause: c.Cause,
		HasPassword: c.Address.Logins()[0].Password != "", Priority: max(c.Priority, 1), MaxRate: c.MaxRate,
	}
	d.Layout, d.Counts = web.Layout(c.Layout), c.Counts
	if c.Worker != nil {
		d.Worker, d.WorkerURL = c.Worker.Name, c.Worker.URL
	}
	if s := c.Stats; s != nil {
		d.Objects, d.InputRate, d.TrackedRate, d.MaskAge = append(d.Objects, s.Objects...), s.InputRate, s.TrackedRate, s.MaskAge
	}
	return d
}

func (f front) AddCamera(ctx context.Context, n web.NewCamera) (web.Camera, error) {
	a, err := addressOf(n)
	if err != nil {
		return web.Camera{}, classify(err)
	}
	settings := site.Settings{Follow: n.Follow, MaxRate: n.MaxRate, Priority: n.Priority}
	for { // until no other request has just chosen the same name
		known := rollOf(f.site)
		if twin, ok := known.byLocation[a.Location()]; ok && n.Name == "" {
			return web.Camera{}, classify(fmt.Errorf("%w at that address, named %q; to add it again, give it a name", site.ErrExists, twin.Name))
		}
		c := known.named(site.Camera{Name: n.Name, Address: a, Private: n.Private, Settings: settings})
		if err := f.site.AddCamera(ctx, c); n.Name != "" || !errors.Is(err, site.ErrExists) {
			if err == nil && c.Private { // a camera of that name that has just been removed may still be running
				err = f.site.AwaitHiding(ctx, c.Name)
			}
			if stored, err := f.site.Camera(c.Name); err == nil {
				c.ID = stored.ID
			}
			return describe(site.CameraInfo{Camera: c, Status: site.Status{State: site.Unassigned}}), classify(err)
		}
	}
}

// addressOf fills in the login that a new camera's address lacks.
func addressOf(n web.NewCamera) (address.Address, error) {
	a, err := site.ParseAddress(n.Address)
	if own := a.Logins()[0]; err == nil && own.Password == "" {
		if a, err = a.WithLogin(address.Login{User: cmp.Or(own.User, n.User), Password: n.Password}); err != nil {
			err = fmt.Errorf("%w address: %w", site.ErrInvalid, err)
		}
	}
	return a, err
}

func (f front) RemoveCamera(ctx context.Context, name string) error {
	return classify(f.site.RemoveCamera(ctx, name))
}

func (f front) Command(ctx context.Context, c command.Command) (command.Event, error) {
	reply, err := f.site.Command(ctx, c)
	return reply, classify(err)
}

func (f front) Subscribe(camera string, results bool, line func([]byte)) (stop func(), err error) {
	kinds := []site.Kind{site.Events}
	if results {
		kinds = append(kinds, site.Results)
	}
	stop, err = f.site.Subscribe(camera, func(m site.Message) { line(m.Line) }, kinds...)
	return stop, classify(err)
}

// A callersFault keeps the site's words, and is also one of web's errors.
type callersFault struct {
	error
	kind error
}

func (f callersFault) Unwrap() []error { return []error{f.error, f.kind} }

func classify(err error) error {
	for theirs, kind := range map[error]error{
		site.ErrInvalid: web.ErrInvalid, site.ErrExists: web.ErrExists, site.ErrNoCamera: web.ErrNotFound,
		site.ErrNoSnapshot: web.ErrNotFound, site.ErrNoRoom: web.ErrFull, site.ErrFull: web.ErrFull,
	} {
		if errors.Is(err, theirs) {
			return callersFault{err, kind}
		}
	}
	return err
}
