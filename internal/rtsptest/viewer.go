package rtsptest

import (
	"image"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"

	"masktrack/internal/proctest"
)

// A Viewer is ffmpeg watching a stream. It never connects a second time.
type Viewer[T any] struct {
	*proctest.Process
	mu   sync.Mutex
	seen []T
}

// Watch starts a Viewer, which keeps what judge makes of each frame, scaled to 320 by 240.
func Watch[T any](tb testing.TB, url string, judge func(image.Image) T) *Viewer[T] {
	tb.Helper()
	frames, out, err := os.Pipe()
	if err != nil {
		tb.Fatal(err)
	}
	defer out.Close()
	cmd := exec.Command("ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-probesize", "32", "-fpsprobesize", "0",
		"-i", url, "-fps_mode", "passthrough", "-enc_time_base", "1/90000",
		"-s", "320x240", "-pix_fmt", "rgba", "-f", "rawvideo", "pipe:3")
	cmd.ExtraFiles = []*os.File{out}
	v := &Viewer[T]{Process: proctest.Start(tb, cmd)}
	go func() {
		defer frames.Close()
		for frame := image.NewRGBA(image.Rect(0, 0, 320, 240)); ; {
			if _, err := io.ReadFull(frames, frame.Pix); err != nil {
				return
			}
			verdict := judge(frame)
			v.mu.Lock()
			v.seen = append(v.seen, verdict)
			v.mu.Unlock()
		}
	}()
	return v
}

// Seen has an entry for each frame so far.
func (v *Viewer[T]) Seen() []T {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.seen
}

// AwaitFrames waits for so many more frames that pass a test.
func (v *Viewer[T]) AwaitFrames(what string, count int, passes func(T) bool) {
	from := len(v.Seen())
	v.Await(what, func() bool {
		for _, verdict := range v.Seen()[from:] {
			if from++; passes(verdict) {
				count--
			}
		}
		return count <= 0
	})
}
