package hub

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const token = "hf_secret"

// imitateTheHub has handler answer for the weights in every host's place, in HTTP and HTTPS, on loopback.
func imitateTheHub(t *testing.T, handler http.HandlerFunc) {
	plain := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) { handler(w, r) })
	secure := httptest.NewTLSServer(plain.Config.Handler)
	t.Cleanup(secure.Close)
	transport := secure.Client().Transport.(*http.Transport).Clone()
	transport.TLSClientConfig.ServerName = "example.com" // as the test certificate says
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		server := secure
		if strings.HasSuffix(address, ":80") {
			server = plain.Server
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	was := http.DefaultTransport
	http.DefaultTransport = transport
	t.Cleanup(func() { http.DefaultTransport = was })
	t.Setenv("HF_ENDPOINT", "")
	t.Setenv("HF_TOKEN", token)
}

func TestTheTokenGoesOnlyToTheHubItself(t *testing.T) {
	for _, c := range []struct {
		endpoint, redirect string
		sent               string // to the one, and to the other
	}{
		{"", "", "true true"},
		{"https://HuggingFace.co:443/", "https://huggingface.co", "true true"},
		{"", "https://cdn.example", "true false"},
		{"", "https://cdn.huggingface.co", "true false"},
		{"", "https://huggingface.co.example", "true false"},
		{"", "https://huggingface.co:8443", "true false"},
		{"", "http://huggingface.co", "true false"},
		{"https://hub.example", "", "true true"},
		{"http://hub.example:80", "http://HUB.example", "true true"},
		{"https://hub.example", "https://cdn.hub.example", "true false"},
		{"https://hub.example", "https://hub.example:8443", "true false"},
		{"https://hub.example", "http://hub.example", "true false"},
		{"https://hub.example", "https://huggingface.co", "true false"},
		{"https://alice:sesame@hub.example", "", "false false"},
	} {
		t.Run(c.endpoint+" to "+c.redirect, func(t *testing.T) {
			sent := make(chan bool, 2)
			imitateTheHub(t, func(w http.ResponseWriter, r *http.Request) {
				has := strings.Contains(fmt.Sprint(r.URL, r.Header), token)
				if has && r.Header.Get("Authorization") != "Bearer "+token {
					t.Errorf("the headers are %v", r.Header)
				}
				sent <- has
				if r.URL.Query().Has("signed") {
					sendRange(w, r)
					return
				}
				http.Redirect(w, r, c.redirect+r.URL.Path+"?signed", http.StatusFound)
			})
			t.Setenv("HF_ENDPOINT", c.endpoint)
			t.Setenv("HF_TOKEN", "\ufeff"+token+"\r\n")
			mustResolve(t, Options{})
			if got := fmt.Sprint(<-sent, <-sent); got != c.sent {
				t.Errorf("the token was sent: %s, want %s", got, c.sent)
			}
		})
	}
}

func TestARefusedTokenIsDoneWithout(t *testing.T) {
	imitateTheHub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			http.Error(w, token+" has expired", http.StatusUnauthorized)
			return
		}
		sendRange(w, r)
	})
	var told string
	mustResolve(t, Options{Notify: func(text string) { told += text }})
	if !strings.Contains(told, "refuses HF_TOKEN") || strings.Contains(told, token) {
		t.Errorf("the user is told %q", told)
	}
}

func TestErrorsAdviseOnTheTokenAndNeverShowIt(t *testing.T) {
	for value, want := range map[string]string{
		"":             "set HF_TOKEN",
		token:          "try again later, or name a folder",
		token + "\nhf": "HF_TOKEN holds a space or another character",
	} {
		imitateTheHub(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			http.Error(w, token, http.StatusTooManyRequests)
		})
		t.Setenv("HF_TOKEN", value)
		_, err := Resolve(t.Context(), toy, Options{})
		if wantError(t, err, want); strings.Contains(err.Error(), token) {
			t.Errorf("error %q shows the token", err)
		}
	}
}
