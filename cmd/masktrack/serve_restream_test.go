//go:build !nogstreamer

package main

import (
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"masktrack/cmd/masktrack/internal/natstest"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
)

const viewersToken = "0123456789abcdef"

// A sight is what a picture shows of the test pattern, whose middle counts as a person.
type sight string

const (
	sightClear   sight = "the person in the clear"
	sightDrawn   sight = "the person, drawn on"
	sightHidden  sight = "the person hidden, and some of the scene"
	sightNothing sight = "everything hidden"
	sightBlack   sight = "black"
)

// seesPerson has a box that takes in checks round the square.
func seesPerson(_ context.Context, q groundtest.Question) []groundtest.Thing {
	if q.Phrase != "person" {
		return nil
	}
	return []groundtest.Thing{{Box: [4]float64{0.35, 0.33, 0.65, 0.67}}}
}

func sightOf(picture image.Image) sight {
	at := func(x, y int) (r, g, b int) {
		red, green, blue, _ := picture.At(x, y).RGBA()
		return int(red >> 8), int(green >> 8), int(blue >> 8)
	}
	checked := func(x, y int) bool { // for 8 checks of 8 pixels from there
		edges := 0
		for i := range 8 {
			_, a, _ := at(x+8*i+4, y+4)
			_, b, _ := at(x+8*i+12, y+4)
			if max(a-b, b-a) > 30 {
				edges++
			}
		}
		return edges >= 6
	}
	brightest, inked, scene := 0, 0, false
	for y := 0; y < 240; y += 2 {
		for x := 0; x < 320; x += 2 {
			r, g, b := at(x, y)
			if brightest = max(brightest, g); r-g > g-b+50 { // the first object's red, and neither grey nor orange
				inked++
			}
			scene = scene || x%80 == 0 && y%8 == 0 && checked(x, y)
		}
	}
	switch person := checked(120, 88) || checked(120, 144); {
	case person && inked > 200:
		return sightDrawn
	case person:
		return sightClear
	case scene:
		return sightHidden
	case brightest < 16:
		return sightBlack
	}
	return sightNothing
}

type streamViewer struct {
	*rtsptest.Viewer[sight]
	t    *testing.T
	path string
}

var streamsAt = regexp.MustCompile(`Streams are at rtsp://(\S+)/NAME\n`)

func startRestreaming(t *testing.T, args ...string) *served {
	s := startServed(t, enginetest.Miniature(t), append(args, "--rtsp=127.0.0.1:0", "--token="+viewersToken, "--follow-interval=200", "--max-objects=1")...)
	s.token = viewersToken
	return s
}

// fillTheSlot gives it to the camera "yard". So the person is hidden by their box, and not by the miniature's mask, which
// covers the whole picture.
func (s *served) fillTheSlot() {
	s.t.Helper()
	s.awaitCamera("yard", web.Running, "")
	s.command(fmt.Sprintf(seedMiddle, "yard", "van"))
}

func (s *served) watchAs(password, path string) streamViewer {
	address := "rtsp://viewer:" + password + "@" + streamsAt.FindStringSubmatch(s.Output())[1] + path
	return streamViewer{rtsptest.Watch(s.t, address, sightOf), s.t, path}
}

func (s *served) watch(path string) streamViewer { return s.watchAs(s.token, path) }

func (v streamViewer) await(want sight) {
	v.t.Helper()
	v.AwaitFrames(v.path+" to show "+string(want), 3, func(got sight) bool { return got == want })
}

func (v streamViewer) neverShowedThePerson() {
	v.t.Helper()
	if i := slices.IndexFunc(v.Seen(), func(s sight) bool { return s == sightClear || s == sightDrawn }); i >= 0 {
		v.t.Errorf("frame %d of %s shows %s", i, v.path, v.Seen()[i])
	}
}

// snapshot is empty if there is no picture.
func (s *served) snapshot(camera string) sight {
	s.t.Helper()
	response := s.open("GET", "/api/cameras/"+camera+"/picture", "", nil)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return ""
	}
	picture, err := jpeg.Decode(response.Body)
	must(s.t, err)
	return sightOf(picture)
}

// awaitPrivately waits for a snapshot, and none on the way may show the person.
func (s *served) awaitPrivately(camera string, want sight) {
	s.t.Helper()
	s.Await("a snapshot of "+string(want), func() bool {
		got := s.snapshot(camera)
		if got == sightClear || got == sightDrawn {
			s.t.Fatalf("a snapshot shows %s", got)
		}
		return got == want
	})
}

func (s *served) hasMetric(line string) bool {
	return strings.Contains(s.expect(http.StatusOK, "GET", "/metrics", ""), "\nmasktrack_"+line+"\n")
}

func TestServeRestreamsThroughACamerasReboot(t *testing.T) {
	t.Parallel()
	camera := rtsptest.Start(t, rtsptest.Options{})
	s := startRestreaming(t, "--data", t.TempDir(), "--finder", groundtest.OpenAI(t, "1000", seesPerson),
		"door="+camera.URL(rtsptest.H264), "yard="+camera.URL(rtsptest.H264))
	s.fillTheSlot()
	s.awaitCamera("door", web.Running, "")
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", `{"follow":"cat"}`) // whose results know nothing of people
	if wrong := s.watchAs(viewersToken+"0", "/door"); wrong.Wait() == nil || !strings.Contains(wrong.Output(), "401") {
		t.Errorf("with a wrong token, ffmpeg says: %s", wrong.Output())
	}
	if !s.hasMetric("rtsp_frames_total 0") {
		t.Error("frames were encoded with no viewer")
	}
	plain := s.watch("/door")
	plain.await(sightClear)
	hidden := s.watch("/door/hidden")
	hidden.await(sightHidden)
	drawn := s.watch("/yard/overlay")
	drawn.await(sightDrawn)
	drawn.Kill()

	camera.Kill()
	plain.await(sightBlack)
	hidden.await(sightBlack)
	camera.Restart()
	plain.await(sightClear)
	hidden.await(sightHidden)
	hidden.neverShowedThePerson()
	plain.Kill()
	hidden.Kill()
	s.Await("the encoders to end", func() bool { return s.hasMetric("rtsp_streams 0") })

	last := s.watch("/door")
	last.await(sightClear)
	s.stop()
	if strings.Contains(s.Output()+s.said(), viewersToken) || strings.Contains(s.Output(), "CRITICAL") {
		t.Errorf("it printed:\n%s", s.Output())
	}
}

func TestAPrivateCameraIsNeverShownInTheClear(t *testing.T) {
	t.Parallel()
	var ready atomic.Bool
	finder := groundtest.OpenAI(t, "1000", func(ctx context.Context, q groundtest.Question) []groundtest.Thing {
		for !ready.Load() && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		return seesPerson(ctx, q)
	})
	camera, data := rtsptest.Start(t, rtsptest.Options{}), t.TempDir()
	config := cliptest.Write(t, filepath.Join(t.TempDir(), "serve.yaml"),
		fmt.Appendf(nil, "cameras:\n- {name: door, address: %q, private: true}", camera.URL(rtsptest.H264)))
	s := startRestreaming(t, "--data", data, "--finder", finder, "--config", config, "yard="+camera.URL(rtsptest.H264))
	plain, drawn := s.watch("/door"), s.watch("/door/overlay")
	s.awaitPrivately("door", sightNothing)
	plain.await(sightNothing)
	s.fillTheSlot()
	ready.Store(true)

	feed := s.feed("door")
	for _, follow := range []string{"cat", ""} {
		s.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", fmt.Sprintf(`{"follow":%q}`, follow))
		until := len(feed.all()) + 10
		s.Await("more frames", func() bool { return len(feed.all()) > until })
		s.awaitPrivately("door", sightHidden)
		plain.await(sightHidden)
	}
	s.expect(http.StatusConflict, "PATCH", "/api/cameras/door", `{"private":false}`)
	drawn.await(sightHidden)

	s.command(`{"op":"drop","camera":"yard"}`)
	feed.next("1:person-1")
	s.command(`{"op":"drop","camera":"door"}`)
	feed.next("2:person-2")
	plain.await(sightNothing)
	plain.neverShowedThePerson()
	drawn.neverShowedThePerson()
	s.stop()

	s = startServed(t, enginetest.Miniature(t), "--data", data, "--finder", finder, "door="+camera.URL(rtsptest.MJPEG))
	s.awaitPrivately("door", sightNothing)
	if streamsAt.MatchString(s.Output()) {
		t.Error("it restreams unasked")
	}
}

func TestAnyWorkerRestreamsACameraAndKeepsItPrivate(t *testing.T) {
	t.Parallel()
	camera := rtsptest.Start(t, rtsptest.Options{})
	args := []string{"--nats", natstest.Start(t).URL(), "--finder", groundtest.OpenAI(t, "1000", seesPerson)}
	owner := startRestreaming(t, append(args, "--name=owner", "door="+camera.URL(rtsptest.H264))...)
	owner.awaitCamera("door", web.Running, "")
	other := startRestreaming(t, append(args, "--name=other")...)
	early := other.watch("/door")
	early.await(sightClear)

	other.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", `{"private":true}`)
	late := other.watch("/door")
	owner.awaitPrivately("door", sightNothing)
	other.awaitPrivately("door", sightNothing)
	early.await(sightNothing)
	late.await(sightNothing)

	owner.stop()
	other.Await("the move", func() bool { return other.cameras()[0].Worker == "other" })
	other.awaitPrivately("door", sightNothing)
	late.await(sightNothing)
	late.neverShowedThePerson()
	if strings.Contains(other.Output(), viewersToken) {
		t.Errorf("it printed:\n%s", other.Output())
	}
}
