package rtsptest_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
)

// launch runs gst-launch to its end, and returns what it printed.
func launch(t *testing.T, pipeline string) (string, error) {
	p := proctest.Start(t, exec.Command("gst-launch-1.0", strings.Fields(pipeline)...))
	err := p.Wait()
	return p.Output(), err
}

func TestPassword(t *testing.T) {
	address := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: "p@ss:word"}).URL(rtsptest.MJPEG)
	const watch = " ! decodebin ! fakesink num-buffers=2"
	if _, err := launch(t, "rtspsrc latency=0 location="+address+watch); err != nil {
		t.Errorf("with the password: %v", err)
	}
	output, err := launch(t, "rtspsrc location="+strings.Replace(address, "word", "", 1)+watch)
	if err == nil || !strings.Contains(output, "Unauthorized") {
		t.Errorf("with the wrong password: %v", err)
	}
}

func TestClipPlaysToItsEnd(t *testing.T) {
	clip := filepath.Join(t.TempDir(), "clip.avi")
	if _, err := launch(t, "videotestsrc num-buffers=15 ! jpegenc ! avimux ! filesink location="+clip); err != nil {
		t.Fatal(err)
	}
	address := rtsptest.Start(t, rtsptest.Options{Clip: clip, Rate: 30}).URL(rtsptest.H264)
	output, err := launch(t, "-v rtspsrc protocols=tcp latency=100 location="+address+" ! decodebin ! fakesink silent=false")
	if frames := strings.Count(output, "last-message = chain"); err != nil || frames != 15 {
		t.Errorf("%d frames of 15, and %v", frames, err)
	}
}
