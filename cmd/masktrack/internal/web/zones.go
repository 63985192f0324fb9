package web

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/zones"
)

// Zones are the part of a Site that counts.
type Zones interface {
	// ChangeZones has change edit a camera's zones and lines, or refuse to. It calls it again if another change came between.
	ChangeZones(ctx context.Context, camera string, change func(*zones.Layout) error) error
	Counts(ctx context.Context, camera string) (alert.Totals, error)
	// ResetCounts is for one zone or line, or for all if it names none.
	ResetCounts(ctx context.Context, camera, zone string) error
}

// A Layout is a camera's zones and lines. Its JSON has both lists even if they are empty.
type Layout struct {
	Zones []zones.Shape `json:"zones"`
	Lines []zones.Shape `json:"lines"`
}

func (l Layout) withLists() Layout {
	return Layout{append([]zones.Shape{}, l.Zones...), append([]zones.Shape{}, l.Lines...)}
}

// tag is its ETag.
func (l Layout) tag() string {
	text, _ := json.Marshal(l.withLists()) // it has been checked
	return fmt.Sprintf(`"%.12x"`, sha256.Sum256(text))
}

func (c *cameras) zones(w http.ResponseWriter, r *http.Request) error {
	camera, err := findCamera(c.site, r.PathValue("name"))
	if err != nil {
		return err
	}
	w.Header().Set("ETag", camera.tag())
	return sendJSON(w, http.StatusOK, camera.withLists())
}

func (c *cameras) setZones(w http.ResponseWriter, r *http.Request) error {
	const example = `{"zones":[{"name":"gate","points":[[0.1,0.5],[0.4,0.5],[0.4,0.9]]}],"lines":[]}`
	var l Layout
	if err := readJSON(w, r, &l, example); err != nil {
		return err
	}
	if l.Zones == nil && l.Lines == nil {
		return refuse(http.StatusBadRequest, "the body has neither zones nor lines; it should be like %s", example)
	}
	return done(w, r, func(ctx context.Context) error {
		return c.site.ChangeZones(ctx, r.PathValue("name"), func(stored *zones.Layout) error {
			// A proxy that compresses makes a tag weak, but the zones are the same.
			if match := r.Header.Get("If-Match"); match != "" && match != "*" && !strings.Contains(match, Layout(*stored).tag()) {
				return refuse(http.StatusPreconditionFailed, "the zones or lines have changed since they were read")
			}
			if l.Zones != nil { // a slip must not remove the other list, with its counts
				stored.Zones = l.Zones
			}
			if l.Lines != nil {
				stored.Lines = l.Lines
			}
			return nil
		})
	})
}

func (c *cameras) counts(w http.ResponseWriter, r *http.Request) error {
	totals, err := c.site.Counts(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, map[string]any{"counts": totals})
}

func (c *cameras) resetCounts(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if query.Has("zone") && query.Get("zone") == "" {
		return refuse(http.StatusBadRequest, "zone is empty; leave it out to reset them all")
	}
	return done(w, r, func(ctx context.Context) error {
		return c.site.ResetCounts(ctx, r.PathValue("name"), query.Get("zone"))
	})
}
