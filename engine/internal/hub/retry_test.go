package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

// busyMirror refuses the weights so many times, with a status and a header.
func busyMirror(t *testing.T, times int64, status int, header string) *mirror {
	return newMirror(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		if n > times {
			sendRange(w, r)
			return
		}
		w.Header().Set("Date", "Wed, 21 Oct 2015 07:28:00 GMT")
		if name, value, ok := strings.Cut(header, ": "); ok {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
	})
}

func TestABusyServerIsWaitedOut(t *testing.T) {
	defer func(was func(context.Context, time.Duration)) { pause = was }(pause)
	for _, c := range []struct {
		times         int64
		status        int
		header        string
		pauses, fails string
	}{
		{5, 429, "Retry-After: 30", "[30s 30s 30s 30s 30s]", ""},
		{1, 429, "Retry-After: Wed, 21 Oct 2015 07:30:00 GMT", "[2m0s]", ""},
		{1, 429, `RateLimit: "resolvers";r=0;t=290`, "[4m50s]", ""},
		{1, 503, "Retry-After: 7", "[7s]", ""},
		{8, 429, "", "[1s 2s 4s 8s 16s 32s 1m0s 1m0s]", ""},
		{2, 429, "Retry-After: 0", "[1s 2s]", ""},
		{2, 429, "Retry-After: -5", "[1s 2s]", ""},
		{2, 429, "Retry-After: Tue, 20 Oct 2015 07:30:00 GMT", "[1s 2s]", ""},
		{9, 429, "Retry-After: 300", "[5m0s 5m0s]", "a further 5m0s would pass the limit of 10m0s of waiting: try again later"},
		{1, 429, "Retry-After: 99999999999999999999", "[]", "429 Too Many Requests"},
	} {
		t.Run(c.header, func(t *testing.T) {
			var pauses []time.Duration
			pause = func(_ context.Context, d time.Duration) { pauses = append(pauses, d) }
			busyMirror(t, c.times, c.status, c.header)
			if _, err := Resolve(t.Context(), toy, Options{}); c.fails == "" {
				must(t, err)
			} else {
				wantError(t, err, c.fails)
			}
			if got := fmt.Sprint(pauses); got != c.pauses {
				t.Errorf("paused for %s, want %s", got, c.pauses)
			}
		})
	}
}

func TestAWaitIsToldOfAndCanBeCancelled(t *testing.T) {
	m := busyMirror(t, 1, http.StatusTooManyRequests, "Retry-After: 600")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var told string
	_, err := Pull(ctx, toy, Options{Notify: func(text string) { told = text; cancel() }})
	if want := m.URL + " is busy: the download of model.safetensors goes on in 10m0s"; !errors.Is(err, context.Canceled) || told != want {
		t.Errorf("got %v after %q, want %v after %q", err, told, context.Canceled, want)
	}
	m.wantRequests(t, 1)
}
