package pipelines_test

import (
	"image"
	"os"
	"testing"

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

func TestAWallOutlivesItsCameras(t *testing.T) {
	screen := xtest.Start(t)
	late, frail := rtsptest.Start(t, rtsptest.Options{}), rtsptest.Start(t, rtsptest.Options{})
	late.Freeze()
	l := start(t, "./wall.sh", cheaply(t, late.URL(rtsptest.H264), frail.URL(rtsptest.H264), "sink_1::seeds="+squareSeed)...)
	l.awaitLook(screen, right, painted) // though the other camera has never answered

	late.Restart()
	frail.Kill()
	l.awaitLook(screen, right, blank)
	l.awaitLook(screen, left, plain)
	if got := lookAt(screen, right); got != blank {
		t.Errorf("the dead camera's tile is %s", got)
	}
	frail.Restart()
	l.awaitLook(screen, right, painted)
	l.Signal(os.Interrupt)
	if err := l.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}
