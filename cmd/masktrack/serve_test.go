//go:build !nogstreamer

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
)

const seedMiddle = `{"op":"seed","camera":%q,"name":%q,"box":[0.4,0.4,0.6,0.6],"units":"normalized"}`

// picture returns the number of a camera's newest frame, which must show the test pattern.
func (s *served) picture(camera string) int64 {
	s.t.Helper()
	response := s.open("GET", "/api/cameras/"+camera+"/picture", "", nil)
	defer response.Body.Close()
	picture, err := jpeg.Decode(response.Body)
	must(s.t, err)
	if r, g, b, _ := picture.At(picture.Bounds().Dx()/2, picture.Bounds().Dy()/2).RGBA(); r>>8 < 243 || g>>8 < 108 || g>>8 > 148 || b>>8 > 10 {
		s.t.Errorf("%s: the orange square is %d %d %d", camera, r>>8, g>>8, b>>8)
	}
	if r, g, _, _ := picture.At(4, picture.Bounds().Dy()-4).RGBA(); g>>8 > r>>8+20 {
		s.t.Errorf("%s: the grey at the picture's foot is green", camera)
	}
	number, err := strconv.ParseInt(response.Header.Get("Masktrack-Frame"), 10, 64)
	must(s.t, err)
	return number
}

// refused sends a command that the camera must refuse for a reason.
func (s *served) refused(line, why string) {
	s.t.Helper()
	if reply := s.expect(http.StatusUnprocessableEntity, "POST", "/api/commands", line); !strings.Contains(reply, why) {
		s.t.Errorf("%s is not refused with %q: %s", line, why, reply)
	}
}

// only checks that no frame so far has claimed other objects.
func (f *resultFeed) only(objects string) {
	f.t.Helper()
	for _, frame := range f.all() {
		if frame.State != mask.Stale && rosterOf(frame) != objects {
			f.t.Errorf("frame %d is %s with %q, want %q", frame.Number, frame.State, rosterOf(frame), objects)
		}
	}
}

func TestServeTakesTenSilentSecondsForADrop(t *testing.T) {
	t.Parallel()
	camera, other := rtsptest.Start(t, rtsptest.Options{}), rtsptest.Start(t, rtsptest.Options{})
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "door="+camera.URL(rtsptest.H264), "yard="+other.URL(rtsptest.MJPEG))
	s.awaitCamera("door", web.Running, "")
	s.awaitCamera("yard", web.Running, "")
	door, yard := s.feed("door"), s.feed("yard")
	s.command(fmt.Sprintf(seedMiddle, "door", "van"))
	before := door.next("1:van")

	camera.Freeze()
	s.Await("the stall", func() bool { return strings.Contains(s.said(), `"type":"stalled"`) })
	s.command(`{"op":"refine","camera":"door","name":"van","points":[[160,120]]}`) // with no next frame to wait for
	s.awaitCamera("door", web.Reconnecting, "no frame for 10s")
	frames := door.all()
	if waited := time.Since(frames[len(frames)-1].UTC); waited < 10*time.Second { // it was taken before it was heard
		t.Errorf("it gave up %v after the last frame", waited)
	}
	s.refused(fmt.Sprintf(seedMiddle, "door", "late"), "no picture")
	yard.next("")

	camera.Restart()
	if after := door.next("1:van"); after.Number <= before.Number {
		t.Errorf("frame %d follows frame %d", after.Number, before.Number)
	}
	metrics := s.expect(http.StatusOK, "GET", "/metrics", "")
	if !strings.Contains(metrics, `drops_total{camera="door"} 1`) || !strings.Contains(metrics, `drops_total{camera="yard"} 0`) {
		t.Errorf("the metrics are:\n%s", metrics)
	}
	camera.Freeze() // which must not hold up the end
	s.stop()
}

func TestServeKeepsObjectsAcrossADropAndARestart(t *testing.T) {
	t.Parallel()
	camera := rtsptest.Start(t, rtsptest.Options{})
	model, data := enginetest.Miniature(t), t.TempDir()
	s := startServed(t, model, "--data", data, "door="+camera.URL(rtsptest.H264))
	s.awaitCamera("door", web.Running, "")
	feed := s.feed("door")
	for _, name := range []string{"a", "b", "c"} {
		s.command(fmt.Sprintf(seedMiddle, "door", name))
	}
	feed.next("1:a 2:b 3:c")
	camera.Kill()
	s.awaitCamera("door", web.Reconnecting, "")
	camera.Restart()
	feed.next("1:a 2:b 3:c")
	s.command(`{"op":"drop","name":"a"}`)
	s.command(`{"op":"drop","name":"c"}`)
	s.command(`{"op":"rename","name":"b","to":"courier"}`)
	s.stop()

	camera.Freeze()
	s = startServed(t, model, "--data", data)
	s.Await("the object of a camera that is down", func() bool {
		objects := s.cameras()[0].Objects
		return len(objects) == 1 && objects[0].ID == 2 && objects[0].Name == "courier"
	})
	s.refused(`{"op":"drop"}`, "no picture") // which must cost it nothing
	s.stop()
	s = startServed(t, model, "--data", data)
	feed = s.feed("door")
	camera.Restart()
	feed.next("2:courier")
	feed.only("2:courier")

	must(t, unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, new(unix.Rlimit), nil)) // as a full disk does, it fails every write
	if err := s.Wait(); err == nil || !strings.Contains(s.Output(), "the data folder can no longer be written") ||
		strings.Contains(s.Output(), "NATS is unavailable") {
		t.Errorf("with a store that has failed, it ends with %v", err)
	}

	larger := rtsptest.Start(t, rtsptest.Options{Width: 640, Height: 480})
	s = startServed(t, model, "--data", data, "door="+larger.URL(rtsptest.H264))
	feed = s.feed("door")
	if frame := feed.next("2:courier"); frame.Width != 640 {
		t.Errorf("the frame is %d wide", frame.Width)
	}
	feed.only("2:courier")
	if reply := s.command(`{"op":"seed","points":[[320,240]]}`); reply.ID != 4 {
		t.Errorf("the next id is %d", reply.ID)
	}
	s.stop()
}

func TestServeRunsAllCamerasOnOneModelAndStartsEachAtAKeyFrame(t *testing.T) {
	t.Parallel()
	camera := rtsptest.Start(t, rtsptest.Options{Shared: true})
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "--transport=udp", "--max-objects=3")
	if cameras := s.cameras(); len(cameras) != 0 {
		t.Fatalf("it starts with %v", cameras)
	}
	for _, codec := range []rtsptest.Codec{rtsptest.H264, rtsptest.H265, rtsptest.MJPEG} {
		for _, name := range []string{string(codec), string(codec) + "-late"} { // which joins a running stream
			s.expect(http.StatusCreated, "POST", "/api/cameras", fmt.Sprintf(`{"name":%q,"address":%q}`, name, camera.URL(codec)))
			s.awaitCamera(name, web.Running, "")
			s.picture(name)
		}
		s.command(fmt.Sprintf(seedMiddle, codec, "a"))
	}
	s.expect(http.StatusCreated, "POST", "/api/cameras", fmt.Sprintf(`{"name":"sliced","address":%q}`, camera.URL(rtsptest.Sliced)))
	s.awaitCamera("sliced", web.Running, "")
	s.Await("a frame after the first key frame", func() bool { return s.picture("sliced") > 3 })
	s.refused(fmt.Sprintf(seedMiddle, "h264-late", "a"), "max-objects")
	s.expect(http.StatusNoContent, "DELETE", "/api/cameras/h265", "")
	s.Await("the removed camera's slot", func() bool {
		status, _ := s.call("POST", "/api/commands", fmt.Sprintf(seedMiddle, "h264-late", "a"))
		return status == http.StatusOK
	})
	s.stop()
}

func TestServeFindsAndFollows(t *testing.T) {
	t.Parallel()
	var gone atomic.Bool
	finder := groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		if gone.Load() {
			return nil
		}
		return []groundtest.Thing{{Box: [4]float64{0.4, 0.4, 0.6, 0.6}}}
	})
	camera := rtsptest.Start(t, rtsptest.Options{})
	model := enginetest.Miniature(t)
	args := []string{"--data", t.TempDir(), "--finder", finder, "--follow-interval=100", "door=" + camera.URL(rtsptest.H264)}
	s := startServed(t, model, append(args, "--max-objects=1", "--follow-hold=3600000")...)
	s.awaitCamera("door", web.Running, "")
	feed := s.feed("door")
	s.command(`{"op":"find","text":"van"}`)
	feed.next("1:van-1")
	s.command(`{"op":"drop"}`)
	s.expect(http.StatusNoContent, "PATCH", "/api/cameras/door", `{"follow":"cat"}`)
	feed.next("2:cat-2")
	s.stop()

	gone.Store(true)
	camera.Freeze()
	s = startServed(t, model, append(args, "--follow-hold=1500")...)
	feed = s.feed("door")
	camera.Restart()
	s.Await("follow to let go of what it had started", func() bool {
		return strings.Contains(s.said(), `"type":"dropped","camera":"door"`)
	})
	feed.next("")
	gone.Store(false)
	s.Await("follow to start another", func() bool { return strings.Contains(s.said(), `"id":3,"name":"cat-3"`) })
	s.stop()
}

func TestServeTracksWhatWasClickedOnTheFrameOnScreenAndAgainAfterACrash(t *testing.T) {
	model, data := enginetest.RealModel(t), t.TempDir()
	camera := rtsptest.Start(t, rtsptest.Options{Rate: 5})
	args := []string{"--data", data, "--history=120000", "--max-age=120000", "--max-objects=1", "door=" + camera.URL(rtsptest.H264)}
	s := startServed(t, model, args...)
	s.awaitCamera("door", web.Running, "")
	feed, shown := s.feed("door"), s.picture("door")
	s.Await("the video to move on", func() bool { return len(feed.all()) > 2 })
	const click = `{"op":%q,"name":"square","points":[[160,120]],"frame":%d}`
	s.refused(fmt.Sprintf(click, "seed", shown+1e6), "has not come")
	for _, op := range []string{"seed", "refine"} {
		if reply := s.command(fmt.Sprintf(click, op, shown)); *reply.Frame != shown {
			t.Errorf("a %s on frame %d was carried out on frame %d", op, shown, *reply.Frame)
		}
	}
	wantSquare := func(f mask.Frame) {
		t.Helper()
		m, sway := f.Objects[0].Mask, image.Rect(126, 96, 194, 144)
		if area := rtsptest.Side * rtsptest.Side; m == nil || !m.Box.In(sway) || m.Area < area*85/100 || m.Area > area*115/100 {
			line, _ := json.Marshal(f)
			t.Errorf("this is not the square: %s", line)
		}
	}
	wantSquare(feed.next("1:square"))
	s.Kill()
	s = startServed(t, model, args...)
	wantSquare(s.feed("door").next("1:square"))
	s.stop()
	if !strings.Contains(s.Output(), "search=near input-size=320") {
		t.Errorf("the default is not the fast one:\n%s", s.Output())
	}
}
