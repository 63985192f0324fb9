package worker

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"testing"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/engine"
	"masktrack/engine/enginetest"
	"masktrack/internal/cliptest"
	"masktrack/internal/nvdectest"
)

const clipVariable = "MASKTRACK_TEST_CLIP"

// The tests whose names start with TestOnGPU run here.
func TestTheWallOnAGPU(t *testing.T) {
	clip := cliptest.FFmpeg(t, filepath.Join(t.TempDir(), "a.mp4"), "PATTERN=s=960x480:r=1:d=1 -pix_fmt yuv420p -c:v libx264 -profile:v baseline")
	nvdectest.Run(t, "TestOnGPU", "", clipVariable+"="+clip)
}

// decoded is the clip's frame, from a camera's pipeline of its own.
func decoded(t *testing.T, frameMemory int) *media.Frame {
	tracker, err := media.OpenTracker(engine.Config{Model: enginetest.Miniature(t), Device: "cuda", Precision: "fp32", MaxObjects: 1, FrameMemory: &frameMemory},
		map[string]string{"location": os.Getenv(clipVariable)}, map[string]string{"latency": "0"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tracker.Close)
	for {
		if news, err := tracker.Next(poll); err != nil {
			t.Fatal(err)
		} else if news.Frame != nil {
			t.Cleanup(news.Frame.Close)
			return news.Frame
		}
	}
}

func TestOnGPUOnlyWhatAViewerAsksForIsDownloaded(t *testing.T) {
	gpu := nvdectest.GPU(t)
	loading := enginetest.HoldLoading(t) // so that nothing else crosses the bus
	defer loading.Open()
	frame, other := decoded(t, 8), decoded(t, 8)
	if counts := gpu.GStreamer(); !frame.OnGPU() || !other.OnGPU() || counts.Decoded != [2]int{2, 0} {
		t.Fatalf("two cameras' frames are not both in the one context: %+v", counts)
	}

	const whole = 960 * 480 * 3 / 2
	for _, c := range []struct {
		private            bool
		width, least, most int // of bytes
	}{{false, 480, 480 * 240 * 3, 480 * 240 * 3}, {false, 960, whole, whole * 11 / 10}, {true, 480, whole, whole * 11 / 10}} {
		var s screen
		_, before := gpu.Traffic()
		shared, err := trackedFrame{frame: frame, private: c.private}.share()
		if err != nil {
			t.Fatal(err)
		}
		s.show(shared)
		picture, err := s.picture(t.Context(), c.width, -1)
		if s.close(); err != nil {
			t.Fatal(err)
		}
		img, err := jpeg.Decode(bytes.NewReader(picture.JPEG))
		if err != nil {
			t.Fatal(err)
		}
		// The stand-in's picture has fine stripes.
		if _, after := gpu.Traffic(); after-before < c.least || after-before > c.most || img.Bounds().Dx() != c.width || isStriped(img) == c.private {
			t.Errorf("%+v: %d bytes came down for a picture of %v, striped %v", c, after-before, img.Bounds().Size(), isStriped(img))
		}
	}
	if n := gpu.GStreamer().Downloads; n > 0 {
		t.Errorf("%d planes were mapped on the host", n)
	}

	var pictures [2]*image.RGBA
	for i, f := range []*media.Frame{frame, decoded(t, 0)} {
		copied, err := trackedFrame{frame: f}.develop(restream.Plain)
		if err != nil || copied.OnGPU() || f.OnGPU() != (i == 0) {
			t.Fatal(i, err)
		}
		defer copied.Close()
		if pictures[i], err = copied.Image(copied.Size()); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(pictures[0].Pix, pictures[1].Pix) {
		t.Error("a frame from the GPU has other pixels than one that the decoder has downloaded")
	}
}

func isStriped(img image.Image) bool {
	y := img.(*image.YCbCr)
	row := y.Y[y.YOffset(100, 200):][:200]
	for x := range row[4:] {
		if int(row[x])-int(row[x+4]) > 40 {
			return true
		}
	}
	return false
}
