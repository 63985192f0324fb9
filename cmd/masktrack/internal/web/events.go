package web

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
)

const (
	usualPage   = 50
	longestPage = 1000
	searchTime  = time.Minute

	listQuery   = "camera&zone&type&class&since&until&before&limit"
	followQuery = "camera&zone&type&class&after"
)

// An Archive is the part of a Site that keeps events.
type Archive interface {
	// Alerts lists at most limit that come before an id, or the newest if that is 0.
	Alerts(ctx context.Context, f alert.Filter, before uint64, limit int) (alert.Page, error)
	// LatestAlert returns an id after which there is nothing yet.
	LatestAlert(ctx context.Context) (uint64, error)
	// FollowAlerts passes on all that come after an id, until ctx is done or take fails. It waits for take.
	FollowAlerts(ctx context.Context, f alert.Filter, after uint64, take func(alert.Alert) error) error
	// Snapshot returns an event's JPEG, or ErrNotFound.
	Snapshot(ctx context.Context, id uint64) ([]byte, error)
}

// events are the routes that give those which are kept.
type events struct {
	site    Site
	streams *streams
}

func (e events) list(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	filter, err := e.filter(query)
	before, beforeErr := whole("before", query.Get("before"), 1, math.MaxInt64)
	limit, limitErr := whole("limit", query.Get("limit"), 1, longestPage)
	if err := cmp.Or(err, beforeErr, limitErr); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), searchTime)
	defer cancel()
	page, err := e.site.Alerts(ctx, filter, before, cmp.Or(int(limit), usualPage))
	if err != nil {
		return err
	}
	lines := []json.RawMessage{}
	for _, a := range page.Alerts {
		lines = append(lines, a.Line())
	}
	return sendJSON(w, http.StatusOK, map[string]any{"events": lines, "more": page.More, "latest": page.Latest})
}

func (e events) snapshot(w http.ResponseWriter, r *http.Request) error {
	id, err := whole("an event's id", r.PathValue("id"), 1, math.MaxInt64)
	if err != nil {
		return err
	}
	jpeg, err := e.site.Snapshot(r.Context(), id)
	if err == nil {
		send(w, http.StatusOK, "image/jpeg", jpeg)
	}
	return err
}

// stream skips nothing for a slow reader, since the events wait in the Archive.
func (e events) stream(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	filter, err := e.filter(query)
	after, afterErr := whole("after", query.Get("after"), 0, math.MaxInt64)
	if err := cmp.Or(err, afterErr); err != nil {
		return err
	}
	if query.Get("after") == "" {
		if after, err = e.site.LatestAlert(r.Context()); err != nil {
			return err
		}
	}
	leave, err := e.streams.enter()
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	lines := make(chan []byte)
	go func() {
		defer cancel()
		_ = e.site.FollowAlerts(ctx, filter, after, func(a alert.Alert) error {
			select {
			case lines <- append(a.Line(), '\n'):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	}()
	sendLines(w, r.WithContext(ctx), lines, func(line, _ []byte) []byte { return line })
	return nil
}

func (e events) filter(query url.Values) (f alert.Filter, err error) {
	f = alert.Filter{Camera: query.Get("camera"), Zone: query.Get("zone"), Class: query.Get("class")}
	for text := range strings.FieldsFuncSeq(query.Get("type"), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(alert.Types, command.EventType(text)) {
			return f, refuse(http.StatusBadRequest, "type is %.40q, but must be among %s, with commas between", text, alert.Types)
		}
		f.Types = append(f.Types, command.EventType(text))
	}
	for name, at := range map[string]*time.Time{"since": &f.Since, "until": &f.Until} {
		if text := strings.ReplaceAll(query.Get(name), " ", "+"); text != "" { // an offset's + that was not escaped
			if *at, err = time.Parse(time.RFC3339, text); err != nil {
				return f, refuse(http.StatusBadRequest, "%s must be a time like 2026-05-01T08:00:00Z", name)
			}
		}
	}
	if f.Camera != "" {
		_, err = findCamera(e.site, f.Camera)
	}
	return f, err
}

// whole returns 0 for no text.
func whole(name, text string, least, most uint64) (uint64, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if text != "" && (err != nil || n < least || n > most) {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}
