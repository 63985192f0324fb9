package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

const testToken = "0123456789abcdef"

// A rig is a real Server on a loopback port, in front of a fake.
type rig struct {
	*fake
	t      *testing.T
	url    string
	token  string
	client *http.Client
	stop   func()
}

func start(t *testing.T, o Options, f *fake) *rig {
	t.Helper()
	if o.Address == "" {
		o.Address = "127.0.0.1:0"
	}
	s, err := Listen(o)
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	f.with(func() { f.url = s.URL() })
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx, f, f); err != nil {
			t.Error(err)
		}
	}()
	r := &rig{fake: f, t: t, url: s.URL(), token: o.Token, client: &http.Client{Transport: &http.Transport{}}}
	r.stop = func() {
		r.client.CloseIdleConnections()
		cancel()
		<-done
	}
	t.Cleanup(r.stop)
	return r
}

// open sends a request with the token, and with headers given as names and values in turn.
func (r *rig) open(ctx context.Context, route string, body io.Reader, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, body)
	if err != nil {
		return nil, err
	}
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return r.client.Do(request)
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (r *rig) do(route, body string, headers ...string) answer {
	r.t.Helper()
	response, err := r.open(r.t.Context(), route, strings.NewReader(body), headers...)
	if err != nil {
		r.t.Error(err)
		return answer{}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		r.t.Error(err)
	}
	return answer{response.StatusCode, response.Header, string(data)}
}

// expect checks a reply's status, and that its body holds some text.
func (r *rig) expect(status int, text, route, body string, headers ...string) answer {
	r.t.Helper()
	got := r.do(route, body, headers...)
	if got.status != status || !strings.Contains(got.body, text) {
		r.t.Errorf("%s %.80q %q: got %d %.300q, want %d with %q", route, body, headers, got.status, got.body, status, text)
	}
	return got
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

func jsonOf(value any) string {
	data, _ := json.Marshal(value)
	return string(bytes.TrimSpace(data))
}
