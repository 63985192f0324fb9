package hub

import (
	"net/http"
	"strings"
	"testing"
)

func TestOffline(t *testing.T) {
	for _, c := range []struct{ hub, transformers, blamed string }{
		{"1", "", "HF_HUB_OFFLINE"},
		{"true", "", "HF_HUB_OFFLINE"},
		{"On", "0", "HF_HUB_OFFLINE"},
		{"", "yes", "TRANSFORMERS_OFFLINE"},
		{"0", "1", ""},
		{"false", "", ""},
	} {
		t.Run(c.hub+","+c.transformers, func(t *testing.T) {
			m := newMirror(t, sendWhole)
			t.Setenv("HF_HUB_OFFLINE", c.hub)
			t.Setenv("TRANSFORMERS_OFFLINE", c.transformers)
			_, err := Resolve(t.Context(), toy, Options{})
			if c.blamed == "" {
				must(t, err)
				return
			}
			wantError(t, err, c.blamed+" is set")
			m.wantRequests(t, 0)
		})
	}
}

func TestCredentialsAreSentAndRedirectsFollowed(t *testing.T) {
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		user, password, _ := r.BasicAuth()
		switch {
		case r.URL.Query().Has("signed"):
			sendWhole(w, r, n)
		case user == "alice" && password == "open/sesame":
			http.Redirect(w, r, r.URL.Path+"?signed", http.StatusFound)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	t.Setenv("HF_ENDPOINT", "http://alice:open%2Fsesame@"+m.Listener.Addr().String()+"/")
	mustResolve(t, Options{})
	wantCached(t, configFile, weightsFile)
}

func TestCredentialsAreNeverShown(t *testing.T) {
	for endpoint, want := range map[string]string{
		"http://secret:secret@HOST":      "EOF",
		"http://secret@HOST":             "EOF",
		"http://HOST?token=secret":       "EOF",
		"http://HOST/secret":             "404",
		"secret:secret@HOST":             "HF_ENDPOINT is not an address",
		"http://secret:%secret@HOST":     "HF_ENDPOINT is not an address",
		"http://HOST/secret@example.org": "HF_ENDPOINT is not an address",
	} {
		t.Run("", func(t *testing.T) {
			m := newMirror(t, func(http.ResponseWriter, *http.Request, int64) { panic(http.ErrAbortHandler) })
			t.Setenv("HF_ENDPOINT", strings.Replace(endpoint, "HOST", m.Listener.Addr().String(), 1))
			_, err := Resolve(t.Context(), toy, Options{})
			wantError(t, err, want)
			if strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: error %q shows the credentials", endpoint, err)
			}
		})
	}
}
