package pipelines_test

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/internal/mot"
)

// blackedOut has people hidden on a folder of JPEGs with no settings, and tells which pixels of each frame are hidden.
func blackedOut(t *testing.T, pattern string, first, count int, size image.Point) (frames []*image.Gray) {
	usePlugin(t)
	copied := filepath.Join(t.TempDir(), "copy.grey")
	words := fmt.Sprintf("index=%d stop-index=%d caps=image/jpeg,framerate=25/1 ! jpegdec ! masktrack strict=true sink_0::follow=person model=%s"+
		" ! videoconvert ! videobalance brightness=1 ! maskoverlay style=blackout ! videoconvert ! video/x-raw,format=GRAY8 ! filesink",
		first, first+count-1, enginetest.RealModel(t))
	args := slices.Concat([]string{"multifilesrc", "location=" + pattern}, strings.Fields(words), []string{"location=" + copied})
	if output, err := exec.CommandContext(t.Context(), "gst-launch-1.0", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	stride := (size.X + 3) &^ 3
	pixels, err := os.ReadFile(copied)
	if err != nil || len(pixels) != count*stride*size.Y {
		t.Fatalf("the copy has %d bytes: %v", len(pixels), err)
	}
	for frame := range slices.Chunk(pixels, stride*size.Y) {
		frames = append(frames, &image.Gray{Pix: frame, Stride: stride, Rect: image.Rectangle{Max: size}})
	}
	return frames
}

// hiddenShare is of a box on a frame that was white before it was blacked out.
func hiddenShare(frame *image.Gray, box image.Rectangle) float64 {
	box, black := box.Intersect(frame.Rect), 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for _, level := range frame.Pix[frame.PixOffset(box.Min.X, y):][:box.Dx()] {
			if level < 64 {
				black++
			}
		}
	}
	return float64(black) / float64(box.Dx()*box.Dy())
}

func TestNoHeadShowsInAStreetWithNoSettings(t *testing.T) {
	streets := map[string]image.Point{"MOT17-05": {640, 480}}
	if enginetest.Long() {
		streets["MOT17-02"], streets["MOT17-09"], streets["MOT17-13"] = image.Pt(1920, 1080), image.Pt(1920, 1080), image.Pt(1920, 1080)
	}
	for name, size := range streets {
		const count = 4
		s, err := mot.Open(enginetest.Shared(t, "mot/"+name))
		if err != nil {
			t.Fatal(err)
		}
		frames, heads := blackedOut(t, filepath.Join(s.Pictures, "%06d.jpg"), 1, count, size), 0
		for _, l := range mot.On(s.Labels, 0, count) {
			x, y, w, h := int(l.Edges[0]), int(l.Edges[1]), int(l.Edges[2]-l.Edges[0]), int(l.Edges[3]-l.Edges[1])
			head := image.Rect(x+w/4, y, x+3*w/4, y+h/5)
			if l.Ignored || l.Visibility < 0.5 || !head.Overlaps(frames[0].Rect) {
				continue
			}
			if heads++; hiddenShare(frames[l.Frame], head) < 0.5 {
				t.Errorf("%s: the head at %v shows on frame %d", name, head, l.Frame)
			}
		}
		for n, frame := range frames {
			if share := hiddenShare(frame, frame.Rect); share > 0.4 || heads == 0 {
				t.Errorf("%s: a share of %.2f of frame %d is hidden, for %d heads", name, share, n, heads)
			}
		}
	}
}

func TestAMovingSceneWithNobodyInItStaysClear(t *testing.T) {
	pattern := filepath.Join(enginetest.Shared(t, "davis/JPEGImages/480p/blackswan"), "%05d.jpg")
	for n, frame := range blackedOut(t, pattern, 0, 4, image.Pt(854, 480)) {
		if share := hiddenShare(frame, frame.Rect); share >= 0.05 {
			t.Errorf("a share of %.2f of frame %d is hidden", share, n)
		}
	}
}
