//go:build !nogstreamer

package main

import (
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
	"masktrack/internal/web"
)

func TestServeKeepsObjectsAcrossADropAndARestart(t *testing.T) {
	camera := rtsptest.Start(t, rtsptest.Options{})
	model, data := enginetest.Miniature(t), t.TempDir()
	s := startServed(t, model, "--data", data, "door="+camera.URL(rtsptest.H264))
	s.awaitCamera("door", web.Running, "")
	feed := s.feed("door")
	for _, name := range []string{"a", "b", "c"} {
		s.command(`{"op":"seed","name":"` + name + `","box":[140,100,180,140]}`)
	}
	feed.next("1:a 2:b 3:c")
	picture, err := jpeg.Decode(strings.NewReader(s.expect(http.StatusOK, "GET", "/api/cameras/door/picture", "")))
	must(t, err)
	if r, g, b, _ := picture.At(160, 120).RGBA(); r>>8 < 235 || g>>8 < 108 || g>>8 > 148 || b>>8 > 20 {
		t.Errorf("the orange square is %d %d %d", r>>8, g>>8, b>>8)
	}

	camera.Kill()
	s.awaitCamera("door", web.Reconnecting, "")
	camera.Restart()
	s.awaitCamera("door", web.Running, "")
	s.command(`{"op":"drop","name":"a"}`)
	s.command(`{"op":"drop","name":"c"}`)
	s.command(`{"op":"rename","name":"b","to":"courier"}`)
	s.stop()

	s = startServed(t, model, "--data", data)
	feed = s.feed("door")
	feed.next("2:courier")
	for _, f := range feed.all() {
		if f.State != mask.Stale && rosterOf(f) != "2:courier" {
			t.Errorf("frame %d is %s with %q", f.Number, f.State, rosterOf(f))
		}
	}
	if reply := s.command(`{"op":"seed","points":[[160,120]]}`); reply.ID != 4 {
		t.Errorf("the next id is %d", reply.ID)
	}
	s.stop()
	t.Log(s.Output())
}
