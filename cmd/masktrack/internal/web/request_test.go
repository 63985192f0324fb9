package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
)

func TestWhatIsWrongWithARequestIsNamed(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	for _, route := range privateRoutes {
		r.expect(400, `unknown parameter \"colour\"`, route+"?colour=red", "")
	}
	r.expect(400, "this route takes camera, results", "GET /api/stream?cameras=door", "")
	r.expect(400, `\"width\" is given more than once`, "GET /api/cameras/door/picture?width=64&width=640", "")
	r.expect(400, "cannot be read", "GET /api/stream?camera=door;results=false", "")
	r.expect(400, `unknown parameter \"admin…\"`, "GET /api/cameras?admin:hunter2", "")
	r.expect(200, "", "GET /api/cameras/door/picture?width=64", "")
	for body, want := range map[string]string{
		`{"folow":"van"}`: `unknown field \"folow\"`, `{"admin:hunter2":1}`: `unknown field \"admin…\"`, `[]`: "it must be an object",
		`{"private":"yes"}`: `field \"private\" must be true or false`, `{"password":12345}`: `field \"password\" must be a string`,
		`{"priority":1.5}`: `field \"priority\" must be a whole number`,
	} {
		r.expect(400, want, "PATCH /api/cameras/door", body)
	}
	r.expect(400, `unknown field \"height\"`, "POST /api/pictures", `[{"camera":"door","height":64}]`)
}

// A stuck worker gives no picture until it is told to give up.
type stuck struct{ *fake }

func (s stuck) Picture(ctx context.Context, _ string, _ int, _ int64) (Picture, error) {
	s.wait(ctx)
	return Picture{}, fmt.Errorf("encoding: %w", ctx.Err())
}

func TestRequestsThatAreCutShortSayThatTheServerIsStopping(t *testing.T) {
	f := newFake("w", "door")
	s, err := Listen(Options{Address: "127.0.0.1:0"})
	check(t, err)
	f.url, f.hold = s.URL(), make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = s.Serve(ctx, f, stuck{f}) })
	r := &rig{fake: f, t: t, url: s.URL(), client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	running.Go(func() { r.expect(200, "\r\nthe server is stopping\r\n", "POST /api/pictures", `[{"camera":"door"}]`) })
	await(t, "the request", func() bool { return peek(f, func() int { return f.held }) == 1 })
	stop()
	running.Wait()
}

func TestAFullStoreHasItsOwnStatus(t *testing.T) {
	if status := statusOf(fmt.Errorf("writing: %w", ErrFull)); status != 507 {
		t.Errorf("got %d", status)
	}
}

func TestMetricsGiveTheCauseOfTrouble(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door", "yard"))
	r.with(func() {
		r.cameras[0].State, r.cameras[0].Cause, r.health.Stale = Overloaded, "model", map[string]int64{"door": 354}
	})
	metrics := r.do("GET /metrics", "").body
	for _, want := range []string{
		`camera_trouble{camera="door",cause="model",state="overloaded"} 1`, `camera_stale_frames_total{camera="door"} 354`,
		`camera_up{camera="door"} 1`, `site_cameras{state="overloaded"} 1`,
	} {
		if !strings.Contains(metrics, want) || strings.Contains(metrics, `trouble{camera="yard"`) {
			t.Errorf("no %s in\n%s", want, metrics)
		}
	}
}
