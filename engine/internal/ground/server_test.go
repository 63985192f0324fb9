package ground

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"masktrack/engine/enginetest/groundtest"
)

func TestFailures(t *testing.T) {
	elsewhere := raw(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	endless := func(w io.Writer) {
		for block, err := make([]byte, 1<<16), error(nil); err == nil; {
			_, err = w.Write(block)
		}
	}
	for _, c := range []struct {
		want   string
		handle http.HandlerFunc
	}{
		{"answered 500 Internal Server Error", says(500, "<!doctype html>")},
		{"404 Not Found: no such model", says(404, `{"error":{"message":"no such model"}}`)},
		{"400 Bad Request: no [2Jimage", says(400, `{"detail":"no\u001b[2Jimage"}`)},
		{"400 Bad Request: key not valid", says(400, `[{"error":{"code":400,"message":"key not valid"}}]`)},
		{"422 Unprocessable Entity: Field required", says(422, `{"detail":[{"loc":["body"],"msg":"Field required"}]}`)},
		{"xxx…", says(429, `{"error":"`+strings.Repeat("x", 9999)+`"}`)},
		{"cannot be used: it is not JSON", says(200, "<html>")},
		{"redirects are not followed", http.RedirectHandler("http://"+elsewhere, http.StatusTemporaryRedirect).ServeHTTP},
		{"did not answer: ", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"more than 8 MiB", func(w http.ResponseWriter, _ *http.Request) { endless(w) }},
		{"more than 8 MiB", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			z, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
			endless(z)
		}},
	} {
		host := raw(t, c.handle)
		f := open(t, "seedx@http://"+host)
		_, err := f.Find(t.Context(), query("dog"))
		wantError(t, err, "the SEED-X server at http://"+host+" ")
		wantError(t, err, c.want)
		if len(f.server.turns) != 0 {
			t.Errorf("%q kept its turn", c.want)
		}
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	var now atomic.Int32
	arrived, release := make(chan struct{}, 12), make(chan struct{})
	f := open(t, groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		if n := now.Add(1); n > 3 {
			t.Errorf("%d requests are in flight", n)
		}
		defer now.Add(-1)
		arrived <- struct{}{}
		<-release
		return nil
	})+"&requests=3")
	var looks sync.WaitGroup
	for range 6 {
		looks.Go(func() {
			if _, err := f.Find(t.Context(), query("dog", "cat")); err != nil {
				t.Error(err)
			}
		})
	}
	for range 3 {
		<-arrived
	}
	hurried, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := f.Find(hurried, query("dog")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a look that waits for its turn: %v", err)
	}
	close(release)
	looks.Wait()
}

func TestKosmosIsAskedOneThingAtATime(t *testing.T) {
	for finder, want := range map[string]int{"kosmos2@http://localhost": 1, "kosmos2@http://localhost?requests=4": 4} {
		if got := open(t, finder).Requests(); got != want {
			t.Errorf("%s has %d requests in flight, want %d", finder, got, want)
		}
	}
}

func TestGivingUpEndsTheRequest(t *testing.T) {
	for name, s := range servers {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		f := open(t, s.start(t, func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
			cancel()
			<-ctx.Done()
			close(ended)
			return nil
		}))
		if _, err := f.Find(ctx, query("dog")); !errors.Is(err, context.Canceled) {
			t.Fatalf("%s: %v", name, err)
		}
		<-ended
	}
}

func TestReplyThatStalls(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	f := open(t, "seedx@http://"+raw(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"text":`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	if _, err := f.Find(ctx, query("dog")); !errors.Is(err, context.DeadlineExceeded) || len(f.server.turns) != 0 {
		t.Errorf("got %v, with %d turns taken", err, len(f.server.turns))
	}
}

func TestCredentials(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "someone else's")
	const chat = "?boxes=1"
	for _, c := range []struct{ address, key, want string }{
		{"openai:m@http://%s" + chat, "", "/v1/chat/completions||"},
		{"openai:m@http://%s/api/v2/" + chat, " hush\r\n", "/api/v2/chat/completions|Bearer hush|"},
		{"openai:m@http://%s/v1/chat/completions" + chat, "hush", "/v1/chat/completions|Bearer hush|"},
		{"seedx@http://me:p%%2Fw@%s/", "", "/generate|Basic bWU6cC93|"},
		{"kosmos2@HTTP://me:p%%2Fw@%s/predict?requests=1", "hush", "/predict|Basic bWU6cC93|hush"},
	} {
		t.Setenv(keyVariable, c.key)
		got := make(chan string, 1)
		host := raw(t, func(_ http.ResponseWriter, r *http.Request) {
			got <- r.RequestURI + "|" + r.Header.Get("Authorization") + "|" + r.Header.Get("X-API-Key")
		})
		_, err := open(t, fmt.Sprintf(c.address, host)).Find(t.Context(), query("dog"))
		wantError(t, err, "not JSON")
		if got := <-got; got != c.want {
			t.Errorf("%s sent %q, want %q", c.address, got, c.want)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	t.Setenv(keyVariable, "hush-key")
	const echo = "hush-key hush-password bWU6aHVzaC1wYXNzd29yZA=="
	for _, handle := range []http.HandlerFunc{
		says(401, `{"error":{"message":"wrong key hush***ey"}}`),
		says(400, `{"detail":"`+echo+`"}`),
		says(400, `{"detail":"`+strings.Repeat("x", maxError-len("answered 400 Bad Request: hush"))+echo+`"}`),
		says(200, `{"output":"`+echo+`"}`),
		says(200, `{"output":"`+echo+`","entities":[["`+echo+`",[0,1],[[0,0,1,1]]]]}`),
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		a, err := open(t, "kosmos2@http://me:hush-password@"+raw(t, handle)+"/hush-path").Find(t.Context(), query())
		if shown := fmt.Sprint(a, err); strings.Contains(shown, "hush") || strings.Contains(shown, "bWU6") || err == nil && a.Text == "" {
			t.Error(shown)
		}
	}
}

func TestBadAddresses(t *testing.T) {
	refused := func(address, want string) {
		t.Helper()
		_, err := named(address)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%s: %v", address, err)
		}
	}
	for address, want := range map[string]string{
		"other@http://localhost":                            "no kind of server",
		"kosmos2@localhost:8000":                            "is not like",
		"kosmos2@ftp://localhost":                           "is not like",
		"kosmos2@http://me:hush/x@localhost":                "percent-encode",
		"kosmos2@http://hush:1/x@localhost":                 "percent-encode",
		"kosmos2@http://hush:1?x@localhost":                 "percent-encode",
		"kosmos2@http://hush:1#x@localhost":                 "percent-encode",
		"kosmos2@http://localhost?key=hush":                 `"key" is not an option`,
		"kosmos2@http://localhost?hush":                     "has no value",
		"kosmos2@http://localhost?a=%hush":                  "options are requests,",
		"kosmos2@http://localhost?requests=0":               "from 1 to 256",
		"seedx@http://localhost?requests=1&requests=2":      "given twice",
		"seedx@http://localhost?follow=always":              "true or false",
		"seedx@http://localhost?template=chat":              "instruct or base",
		"openai:m@http://localhost":                         "how the model writes boxes",
		"openai:m@http://localhost?boxes=1&temperature=NaN": "from 0 to 2",
	} {
		refused(address, want)
	}
	t.Setenv(keyVariable, "hush")
	refused("seedx@http://me:hush@localhost", "only one of them")
	t.Setenv(keyVariable, "hush\nhush")
	refused("seedx@http://localhost", "line break")
}

func TestTemperature(t *testing.T) {
	for option, want := range map[string]string{"": `"temperature":0}`, "&temperature=0.5": `"temperature":0.5}`, "&temperature=default": `"stream":false}`} {
		_, body, err := open(t, "openai:m@http://localhost?boxes=1"+option).protocol.request(upload{}, "dog")
		if err != nil || !strings.HasSuffix(string(body), want) {
			t.Errorf("%q: %s, %v", option, body, err)
		}
	}
}
