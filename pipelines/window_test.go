package pipelines_test

import (
	"encoding/json"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
	"masktrack/internal/xtest"
)

// The middles of the tiles on a wall of two.
var left, right = image.Pt(320, 180), image.Pt(960, 180)

func TestClickToTrack(t *testing.T) {
	screen, middle := xtest.Start(t), image.Pt(width/2, height/2)
	l := start(t, "./click-to-track.sh", cheaply(t, rtsptest.Start(t, rtsptest.Options{}).URL(rtsptest.H264))...)
	l.awaitLook(screen, middle, plain)
	screen.Do("mousemove 128 96 mousedown 1 mousemove 192 144 mouseup 1")
	l.awaitLook(screen, middle, painted)
	screen.Do("mousemove %d %d click 3", middle.X, middle.Y)
	l.awaitLook(screen, middle, plain)
}

func TestWall(t *testing.T) {
	screen := xtest.Start(t)
	steady, frail := rtsptest.Start(t, rtsptest.Options{}), rtsptest.Start(t, rtsptest.Options{})
	l := start(t, "./wall.sh", cheaply(t, steady.URL(rtsptest.H264), frail.URL(rtsptest.MJPEG))...)
	l.awaitLook(screen, left, plain)
	l.awaitLook(screen, right, plain)
	screen.Do("mousemove %d %d click 1", right.X, right.Y)
	l.awaitLook(screen, right, painted)
	l.awaitLook(screen, left, plain)

	frail.Freeze()
	l.awaitLook(screen, right, blank)
	screen.Do("mousemove %d %d click 1", left.X, left.Y)
	l.awaitLook(screen, left, painted)
}

func TestOneCameraEndsAWallUnderGstLaunch(t *testing.T) {
	xtest.Start(t)
	address := rtsptest.Start(t, rtsptest.Options{}).URL(rtsptest.H264)
	l := start(t, "./wall.sh", cheaply(t, address, address+"-misspelt")...)
	if err := l.Wait(); err == nil || !strings.Contains(l.Output(), "Not Found") {
		t.Errorf("the wall ended with %v", err)
	}
}

func TestReconnect(t *testing.T) {
	screen := xtest.Start(t)
	late, frail := rtsptest.Start(t, rtsptest.Options{}), rtsptest.Start(t, rtsptest.Options{})
	late.Freeze()
	l := start(t, "hosts/reconnect.py",
		cheaply(t, late.URL(rtsptest.H264), frail.URL(rtsptest.H264), "sink_1::seeds="+squareSeed)...)
	results := func() []mask.Frame {
		return slices.DeleteFunc(linesSoFar[mask.Frame](t, l.stdout), func(f mask.Frame) bool { return f.Camera != "1" })
	}
	l.awaitLook(screen, right, painted) // though the other camera has never answered

	late.Restart()
	frail.Kill()
	l.awaitLook(screen, right, blank)
	l.awaitLook(screen, left, plain)
	if got := lookAt(screen, right); got != blank {
		t.Errorf("the dead camera's tile is %s", got)
	}

	before := results()
	frail.Restart()
	l.awaitLook(screen, right, painted)
	l.Await("masks on the new stream", func() bool { return timesTracked(results()[len(before):]) >= 3 })
	for i, f := range results()[len(before):] {
		if f.Number != int64(len(before)+i) {
			t.Fatalf("frame %d follows frame %d", f.Number, len(before)+i-1)
		}
		if f.State != mask.Stale && (!followsSquare(f) || f.Objects[0].ID != 1 || f.TrackedFrame < int64(len(before))) {
			line, _ := json.Marshal(f)
			t.Fatalf("the stream that began at frame %d has %s", len(before), line)
		}
	}
	l.Signal(os.Interrupt)
	if err := l.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}
