package xtest_test

import (
	"image/color"
	"os/exec"
	"strings"
	"testing"

	"masktrack/internal/proctest"
	"masktrack/internal/xtest"
)

func TestScreenshotShowsAWindow(t *testing.T) {
	screen := xtest.Start(t)
	window := proctest.Start(t, exec.Command("gst-launch-1.0", strings.Fields(
		"videotestsrc pattern=solid-color foreground-color=0xffff8000 ! video/x-raw,width=64,height=48 ! ximagesink")...))
	orange := color.RGBA{255, 128, 0, 255}
	window.Await("the window", func() bool { return screen.Screenshot().RGBAAt(63, 47) == orange })
	if screenshot := screen.Screenshot(); screenshot.RGBAAt(0, 0) != orange || screenshot.RGBAAt(64, 47) == orange || screenshot.RGBAAt(63, 48) == orange {
		t.Error("the window is not in the screen's corner")
	}
}
