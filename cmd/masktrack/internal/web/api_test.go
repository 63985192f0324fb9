package web

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/command"
)

func TestCameras(t *testing.T) {
	r := start(t, Options{}, newFake("w"))
	address := strings.Replace(r.url, "http", "rtsp", 1)
	add := func(name string) string { return jsonOf(NewCamera{Name: name, Address: address}) }
	r.expect(200, `{"cameras":[]}`, "GET /api/cameras", "")
	path := r.expect(201, `"objects":[]`, "POST /api/cameras", "\uFEFF"+add("yard/ö 10")+"\r\n").header.Get("Location")
	r.expect(201, "", "POST /api/cameras", add("yard/ö 9"))
	r.expect(409, "exists", "POST /api/cameras", add("yard/ö 9"))
	for _, odd := range []string{"a//b/", "../x", "50% #1?", "picture"} {
		r.expect(204, "", "DELETE "+r.expect(201, "", "POST /api/cameras", add(odd)).header.Get("Location"), "")
	}
	r.expect(400, "address", "POST /api/cameras", `{"address":"clip.mp4"}`)
	r.expect(400, `unknown field \"url\"`, "POST /api/cameras", `{"url":""}`)
	if list := r.do("GET /api/cameras", "").body; strings.Index(list, "ö 9") > strings.Index(list, "ö 10") {
		t.Errorf("out of order: %s", list)
	}
	r.expect(400, "changes nothing", "PATCH "+path, `{}`)
	r.expect(204, "", "PATCH "+path, `{"follow":"van"}`)
	r.expect(204, "", "PATCH "+path, `{"private":false}`)
	r.expect(200, `"follow":"van","private":false`, "GET "+path, "")
	r.expect(204, "", "PATCH "+path, `{"private":true}`)
	r.expect(409, "stays so", "PATCH "+path, `{"private":false,"follow":"cat"}`)
	r.expect(200, `"follow":"van","private":true`, "GET "+path, "")
	old := path
	path = r.expect(204, "", "PATCH "+path, `{"name":"lawn/1"}`).header.Get("Location")
	r.expect(404, "no camera", "GET "+old, "")
	r.expect(200, `"name":"lawn/1"`, "GET "+path, "")
	r.expect(204, "", "DELETE "+path, "")
	r.expect(404, "", "DELETE "+path, "")
	r.expect(404, "no camera", "GET "+path, "")
}

func TestCommands(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	const route = "POST /api/commands"
	r.expect(200, `"camera":"door","id":1,"name":"object-1","request":7,"ok":true`, route, "{\n  \"op\": \"seed\", \"points\": [[1, 2]],\n  \"request\": 7\n}\n")
	r.expect(400, `"request":8,"ok":false`, route, `{"op":"seed","request":8}`)
	r.expect(404, `"ok":false`, route, `{"op":"drop","camera":"gate"}`)
	r.with(func() { r.refusal, r.cameras = errors.New("no room"), append(r.cameras, Camera{Name: "gate"}) })
	r.expect(422, "no room", route, `{"op":"drop","camera":"door"}`)
	r.expect(400, "camera is missing", route, `{"op":"drop"}`)

	r.with(func() { r.refusal, r.hold = nil, make(chan struct{}) })
	var wg sync.WaitGroup
	for range maxCommands {
		wg.Go(func() { r.expect(200, "", route, `{"op":"drop","camera":"door"}`) })
	}
	await(t, "the commands", func() bool { return peek(r.fake, func() int { return r.held }) == maxCommands })
	r.expect(429, "limit of 256 commands", route, `{"op":"drop","camera":"door"}`)
	close(r.hold)
	wg.Wait()
}

func TestStream(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	r.expect(404, "no camera", "GET /api/stream?camera=gate", "")
	r.expect(400, "true or false", "GET /api/stream?results=perhaps", "")
	response, err := r.open(t.Context(), "GET /api/stream?camera=door", nil)
	check(t, err)
	defer response.Body.Close()
	readers := func() []string {
		return peek(r.fake, func() []string { return slices.Collect(maps.Values(r.readers)) })
	}
	if got := readers(); !slices.Equal(got, []string{"door true"}) {
		t.Fatalf("subscribed to %q", got)
	}

	// Far more than the sockets hold is published while nothing is read. That must not wait, nor cost the event.
	const sent, event = 1000, `{"type":"hidden"}`
	for range sent {
		r.publish(`{"type":"frame","pad":"` + strings.Repeat(" ", 50_000) + `"}`)
	}
	r.publish(event + "\n")
	results, events, skipped := 0, 0, 0
	for lines := bufio.NewScanner(response.Body); results+events+skipped <= sent && lines.Scan(); {
		var n int
		if _, err := fmt.Sscanf(lines.Text(), `{"type":"skipped","lines":%d}`, &n); err == nil {
			skipped += n
		} else if lines.Text() == event {
			events++
		} else if strings.HasPrefix(lines.Text(), `{"type":"frame"`) {
			results++
		}
	}
	if events != 1 || results == 0 || skipped == 0 || results+skipped != sent {
		t.Errorf("got %d results and %d events, and %d were skipped", results, events, skipped)
	}

	for range maxStreams - 1 {
		more, err := r.open(t.Context(), "GET /api/stream?results=false", nil)
		check(t, err)
		defer more.Body.Close()
	}
	r.expect(429, "limit of 64 streams", "GET /api/stream", "")
	response.Body.Close()
	await(t, "the subscription to end", func() bool { return slices.Equal(slices.Compact(readers()), []string{" false"}) })
}

func TestPicturesFromOtherWorkers(t *testing.T) {
	o, client := withTLS(t, Options{Token: testToken})
	far, near := start(t, o, newFake("far", "gate")), start(t, o, newFake("near", "door"))
	near.client = client
	far.with(func() { far.frame = 7 })
	stranger, _ := withTLS(t, Options{Token: testToken + "2"})
	near.with(func() {
		near.cameras = append(near.cameras, Camera{Name: "gate", Worker: "far", WorkerURL: far.url}, Camera{Name: "idle"},
			Camera{Name: "odd", Worker: "odd", WorkerURL: start(t, stranger, newFake("odd", "odd")).url})
	})
	// The far worker thinks that the near one has this camera, and the other way round.
	near.with(func() { near.cameras = append(near.cameras, Camera{Name: "moving", Worker: "far", WorkerURL: far.url}) })
	far.with(func() { far.cameras = append(far.cameras, Camera{Name: "moving", Worker: "near", WorkerURL: near.url}) })

	got := near.expect(200, "", "POST /api/pictures", `[{"camera":"door"},{"camera":"gate"},{"camera":"gate","have":7},{"camera":"idle"},{"camera":"odd"},{"camera":"moving"}]`)
	parts, err := readForm(got.header.Get("Content-Type"), strings.NewReader(got.body))
	check(t, err)
	want := map[string]string{
		"count": "6", "picture-0": string(black()), "result-0": `"frame":0`, "picture-1": string(black()), "result-1": `"frame":7`,
		"error-3": "no worker", "error-4": "token is not the same", "picture-5": string(black()), "result-5": `"frame":7`,
	}
	for name, part := range parts {
		if !strings.Contains(string(part), want[name]) || len(parts) != len(want) || want[name] == "" {
			t.Errorf("%s, of %d parts, is %.100q", name, len(parts), part)
		}
	}
	if frame := near.expect(200, string(black()), "GET /api/cameras/gate/picture", "").header.Get("Masktrack-Frame"); frame != "7" {
		t.Errorf("the frame is %q", frame)
	}
	if n := peek(near.fake, func() int { return near.lists }); n > 0 {
		t.Errorf("for a few pictures, the whole site was listed %d times", n)
	}
	far.stop()
	near.expect(502, "worker far gives no pictures", "GET /api/cameras/gate/picture", "")
	near.expect(200, "", "GET /api/cameras/door/picture", "")
	near.expect(400, "limit of 128", "POST /api/pictures", jsonOf(make([]wish, maxWishes+1)))
}

// Each viewer here asks for far more than its socket holds, and reads none of it.
func TestSlowViewersHoldUpNobody(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	r.with(func() { r.jpeg = make([]byte, 1<<20) })
	stall := func() io.Closer {
		response, err := r.open(t.Context(), "POST /api/pictures", strings.NewReader(jsonOf(slices.Repeat([]wish{{Camera: "door"}}, maxWishes))))
		check(t, err)
		t.Cleanup(func() { response.Body.Close() })
		return response.Body
	}
	for range maxViewers - 1 {
		stall()
	}
	r.with(func() { r.jpeg = nil })
	r.expect(200, "picture-0", "POST /api/pictures", `[{"camera":"door"}]`)
	r.with(func() { r.jpeg = make([]byte, 1<<20) })
	last := stall()
	r.expect(429, "limit of 64 requests for pictures", "POST /api/pictures", "[]")
	r.expect(200, `"ok":true`, "POST /api/commands", `{"op":"drop"}`)
	last.Close()
	await(t, "its place to be free", func() bool { return r.do("GET /api/cameras/door/picture", "").status == 200 })
}

func TestHealthAndMetrics(t *testing.T) {
	const name = "a \"b\"\\\nc"
	r := start(t, Options{}, newFake("w", name))
	r.expect(200, `"ok"`, "GET /healthz", "")
	r.with(func() { r.health.Ready = false })
	r.expect(200, `"loading"`, "GET /healthz", "")
	r.with(func() {
		r.health.Fault = errors.New("no model")
		r.health.Report.Cameras = []command.CameraReport{{Camera: name, Frames: 123456789, Delay: 250}, {Camera: "x"}}
	})
	r.expect(503, `{"status":"failing"}`, "GET /healthz", "")
	r.expect(200, "no model", "GET /api/status", "")
	const label = `{camera="a \"b\"\\\nc"}`
	for _, want := range []string{
		"# TYPE masktrack_camera_frames_total counter\nmasktrack_camera_frames_total" + label + " 1.23456789e+08\nmasktrack_camera_frames_total{camera=\"x\"} 0\n",
		"\nmasktrack_camera_delay_seconds" + label + " 0.25\n", "\nmasktrack_camera_up" + label + " 1\n", "\nmasktrack_healthy 0\n",
	} {
		r.expect(200, want, "GET /metrics", "")
	}
}
