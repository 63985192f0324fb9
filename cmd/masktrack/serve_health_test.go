//go:build !nogstreamer

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/enginetest"
	"masktrack/internal/rtsptest"
)

func TestServeSaysWhyACameraIsNotTracked(t *testing.T) {
	t.Parallel()
	finder := httptest.NewServer(http.NotFoundHandler())
	defer finder.Close()
	address := rtsptest.Start(t, rtsptest.Options{Rate: 5}).URL(rtsptest.H264)
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "--max-age=0", "--latency=0", "--finder", "openai:none@"+finder.URL+"?boxes=1",
		"door="+address, "yard="+address)
	s.awaitCamera("door", web.Running, "")
	s.command(fmt.Sprintf(seedMiddle, "door", "van")) // whose masks are all too late
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/yard", `{"follow":"cat"}`)
	s.awaitCamera("yard", web.Failing, finder.URL+" answered 404")
	s.awaitCamera("door", web.Overloaded, "max-age")
	s.picture("door")
	said := s.expect(http.StatusOK, "GET", "/metrics", "") + s.Output()
	for _, want := range []string{
		`trouble{camera="door",cause="model",state="overloaded"} 1`, `trouble{camera="yard",cause="finder",state="failing"} 1`,
		`"the camera is overloaded" camera=door cause=model`, `"the camera is failing" camera=yard cause=finder`, `camera_up{camera="yard"} 1`,
	} {
		if !strings.Contains(said, want) {
			t.Errorf("no %s in\n%s", want, said)
		}
	}
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/yard", `{"follow":""}`)
	s.awaitCamera("yard", web.Running, "")
	s.stop()
}

func TestServeMendsAndRenamesACamera(t *testing.T) {
	t.Parallel()
	camera := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: "s3cret"})
	model := enginetest.Miniature(t)
	args := []string{"--data", t.TempDir(), "door=" + strings.Replace(camera.URL(rtsptest.H264), "s3cret", "wrong", 1)}
	s := startServed(t, model, args...)
	s.awaitCamera("door", web.Reconnecting, "password")
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", `{"password":"s3cret"}`)
	s.awaitCamera("door", web.Running, "")
	s.command(fmt.Sprintf(seedMiddle, "door", "van"))
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", `{"name":"gate"}`)
	s.Kill()

	s = startServed(t, model, args...)
	if frame := s.feed("gate").next("1:van"); frame.Camera != "gate" || len(s.cameras()) != 1 {
		t.Errorf("a frame of %q, among %v", frame.Camera, s.cameras())
	}
	s.picture("gate")
	camera.Kill()
	s.awaitCamera("gate", web.Reconnecting, "")
	if reply := s.expect(http.StatusServiceUnavailable, "GET", "/api/cameras/gate/picture", ""); !strings.Contains(reply, "has no video: ") {
		t.Errorf("a dead camera's picture is %.100q", reply)
	}
	if s.stop(); strings.Contains(s.said()+s.Output(), "s3cret") {
		t.Error("the password has been shown")
	}
}
