package hub

import (
	"bytes"
	"net/http"
	"testing"
	"time"
)

func TestFaultyServers(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for _, c := range []struct {
		name    string
		fault   http.HandlerFunc
		retried bool
		want    string
	}{
		{"not found", status(http.StatusNotFound), false, "404 Not Found"},
		{"overloaded", status(http.StatusServiceUnavailable), true, "503"},
		{"wants a login", status(http.StatusUnauthorized), false, "user:password@ in HF_ENDPOINT"},
		{"other bytes", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(bytes.ToUpper(toyFiles[weightsFile]))
		}, false, "not the published file"},
		{"too long, and never ends", func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(bytes.Repeat(toyFiles[weightsFile], 2))
			<-r.Context().Done()
		}, false, "not the published file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) { c.fault(w, r) })
			_, err := Resolve(t.Context(), toy, Options{})
			wantError(t, err, weightsFile, m.URL, c.want)
			requests := int64(1)
			if c.retried {
				requests += int64(len(retryDelays))
			}
			m.wantRequests(t, requests)
			wantCached(t, configFile)
		})
	}
}

func TestRetrySucceeds(t *testing.T) {
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		if n == 1 {
			sendHalf(w)
			return
		}
		sendWhole(w, r, n)
	})
	mustResolve(t, Options{})
	m.wantRequests(t, 2)
	wantCached(t, configFile, weightsFile)
}

func TestSilentServerIsGivenUpOn(t *testing.T) {
	defer func(d time.Duration) { stallTimeout = d }(stallTimeout)
	stallTimeout = 50 * time.Millisecond
	for name, start := range map[string]func(http.ResponseWriter){
		"before the headers": func(http.ResponseWriter) {},
		"in the body":        func(w http.ResponseWriter) { sendHalf(w) },
	} {
		t.Run(name, func(t *testing.T) {
			newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
				start(w)
				<-r.Context().Done()
			})
			_, err := Resolve(t.Context(), toy, Options{})
			wantError(t, err, errStalled.Error())
		})
	}
}

func TestAFileOfUnknownSizeIsStillChecked(t *testing.T) {
	config := &catalog[toy].files[0]
	known := *config
	defer func() { *config = known }()

	newMirror(t, sendWhole)
	config.size, config.sha256 = 0, "another"
	_, err := Resolve(t.Context(), toy, Options{})
	wantError(t, err, "not the published file")

	config.sha256 = known.sha256
	mustResolve(t, Options{})
	wantCached(t, configFile, weightsFile)
}
