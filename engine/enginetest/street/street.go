// Package street gives tests the frames of OpenCV's clip vtest.avi, which is PETS09-S2L1.
package street

import (
	"bytes"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"masktrack/engine/enginetest"
)

// The clip's size, and its frames a second.
const (
	Width  = 768
	Height = 576
	Rate   = 10
)

// Frames decodes the frames of some numbers, which must ascend.
func Frames(tb testing.TB, numbers []int) (frames []*image.RGBA) {
	tb.Helper()
	clip, err := os.Open(filepath.Join(enginetest.Root(tb), ".deps", "clips", "vtest.avi"))
	if err != nil {
		tb.Fatalf("scripts/test fetches the clip: %v", err)
	}
	defer clip.Close()
	decoder := exec.CommandContext(tb.Context(), "gst-launch-1.0", "--quiet",
		"fdsrc", "!", "decodebin", "!", "videoconvert", "!", "video/x-raw,format=RGBA", "!", "fdsink", "sync=false")
	var complaints bytes.Buffer
	decoder.Stdin, decoder.Stderr = clip, &complaints
	video, err := decoder.StdoutPipe()
	if err == nil {
		err = decoder.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	next := 0
	for _, number := range numbers {
		frame := image.NewRGBA(image.Rect(0, 0, Width, Height))
		for ; next <= number && err == nil; next++ {
			_, err = io.ReadFull(video, frame.Pix)
		}
		frames = append(frames, frame)
	}
	_, _ = decoder.Process.Kill(), decoder.Wait() // the rest is not wanted
	if err != nil {
		tb.Fatalf("decoding the clip: %v\n%s", err, &complaints)
	}
	return frames
}
