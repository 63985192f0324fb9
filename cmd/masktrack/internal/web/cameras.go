package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/maruel/natural"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
)

const siteTimeout = 10 * time.Second

// cameras are the routes that list and change them.
type cameras struct{ site Site }

func listCameras(ctx context.Context, site Site) ([]Camera, error) {
	ctx, cancel := context.WithTimeout(ctx, siteTimeout)
	defer cancel()
	return site.Cameras(ctx)
}

func findCamera(site Site, name string) (Camera, error) {
	c, err := site.Camera(name)
	if errors.Is(err, ErrNotFound) {
		err = refuse(http.StatusNotFound, "there is no camera named %.100q", withoutLogin(name))
	}
	return c, err
}

// listed gives a camera its lists and its counts even if they are empty.
func listed(c Camera) Camera {
	if c.Objects == nil {
		c.Objects = []command.ObjectReport{}
	}
	if c.Counts == nil {
		c.Counts = alert.Totals{}
	}
	c.Layout = c.withLists()
	return c
}

func (c *cameras) list(w http.ResponseWriter, r *http.Request) error {
	all, err := listCameras(r.Context(), c.site)
	if err != nil {
		return err
	}
	sorted := make([]Camera, len(all))
	for i, camera := range all {
		sorted[i] = listed(camera)
	}
	slices.SortFunc(sorted, func(a, b Camera) int { return natural.Compare(a.Name, b.Name) })
	return sendJSON(w, http.StatusOK, map[string]any{"cameras": sorted})
}

func (c *cameras) get(w http.ResponseWriter, r *http.Request) error {
	camera, err := findCamera(c.site, r.PathValue("name"))
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, listed(camera))
}

func (c *cameras) add(w http.ResponseWriter, r *http.Request) error {
	var wanted NewCamera
	if err := readJSON(w, r, &wanted, `{"name":"door","address":"rtsp://HOST/PATH","follow":"person"}`); err != nil {
		return err
	}
	if err := checkFollow(wanted.Follow); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), siteTimeout)
	defer cancel()
	camera, err := c.site.AddCamera(ctx, wanted)
	if err != nil {
		return err
	}
	locate(w, camera.Name)
	return sendJSON(w, http.StatusCreated, listed(camera))
}

func checkFollow(text string) error {
	if _, err := command.Phrases("follow", text); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

func (c *cameras) change(w http.ResponseWriter, r *http.Request) error {
	const example = `{"name":"gate","password":"…","follow":"person, van"}`
	var change Change
	if err := readJSON(w, r, &change, example); err != nil {
		return err
	}
	if change == (Change{}) {
		return refuse(http.StatusBadRequest, "the body changes nothing; it should be like %s", example)
	}
	if err := checkFollow(*cmp.Or(change.Follow, new(string))); err != nil {
		return err
	}
	name := r.PathValue("name")
	return done(w, r, func(ctx context.Context) error {
		err := c.site.ChangeCamera(ctx, name, change)
		if err == nil {
			locate(w, *cmp.Or(change.Name, &name))
		}
		return err
	})
}

func locate(w http.ResponseWriter, camera string) {
	w.Header().Set("Location", "/api/cameras/"+url.PathEscape(camera))
}

func (c *cameras) remove(w http.ResponseWriter, r *http.Request) error {
	return done(w, r, func(ctx context.Context) error { return c.site.RemoveCamera(ctx, r.PathValue("name")) })
}

// done answers a change that has nothing to report.
func done(w http.ResponseWriter, r *http.Request, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.Context(), siteTimeout)
	defer cancel()
	err := change(ctx)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
