package pipelines_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/internal/cliptest"
)

func TestBlurPeopleCoversTheFramesBeforeAPersonIsSeen(t *testing.T) {
	const width, height, length = 162, 90, 40
	r := newRig(t)
	r.launch(fmt.Sprintf("videotestsrc pattern=checkers-4 num-buffers=%d ! video/x-raw,format=I420,width=%d,height=%d,framerate=25/1",
		length, width, height)+" ! x264enc ! mp4mux ! filesink", "location="+r.video)
	// sharp says of each frame of the copy whether it still has nearly all of its pattern.
	sharp := func(finder string) (frames string) {
		copied, grey := filepath.Join(r.dir, "a copy.mp4"), filepath.Join(r.dir, "grey")
		r.run("./blur-people.sh", r.video, copied, r.model, "finder="+finder)
		r.launch("filesrc", "location="+copied, "!", "decodebin", "!", "videoconvert", "!", "video/x-raw,format=GRAY8", "!", "filesink", "location="+grey)
		pix, err := os.ReadFile(grey)
		if err != nil {
			t.Fatal(err)
		}
		const stride = (width + 3) &^ 3
		for ; len(pix) > 0; pix = pix[stride*height:] {
			edges := 0
			for i := range (width - 4) * height {
				at := i/(width-4)*stride + i%(width-4)
				if step := int(pix[at]) - int(pix[at+4]); max(step, -step) > 30 {
					edges++
				}
			}
			frames += map[bool]string{true: "#", false: "."}[edges > (width-4)*height*9/10]
		}
		return frames
	}

	if got := sharp(groundtest.Kosmos2(t, groundtest.Sees())); got != strings.Repeat("#", length) {
		t.Errorf("with nobody there, the sharp frames are %s", got)
	}
	var looks atomic.Int32
	late := groundtest.Kosmos2(t, func(_ context.Context, q groundtest.Question) []groundtest.Thing {
		if looks.Add(1) != 3 || q.Phrase != "person" {
			return nil
		}
		return []groundtest.Thing{{Box: [4]float64{0.2, 0.2, 0.8, 0.8}}}
	})
	if got := sharp(late); got != strings.Repeat(".", length) {
		t.Errorf("with someone who is seen at the third look, the sharp frames are %s", got)
	}

	if output, err := r.try("./blur-people.sh", r.video, r.video); err == nil || !strings.Contains(output, "the recording itself") {
		t.Errorf("a copy in the recording's place gives %v:\n%s", err, output)
	}
	senseless := groundtest.OpenAI(t, "1000", groundtest.Sees(groundtest.Thing{Box: [4]float64{5, 5, 9, 9}}))
	output, err := r.try("./blur-people.sh", r.video, filepath.Join(r.dir, "failed.mp4"), r.model, "finder="+senseless)
	if left, _ := filepath.Glob(filepath.Join(r.dir, "failed*")); err == nil || len(left) > 0 {
		t.Errorf("a failed look gives %v and leaves %v:\n%s", err, left, output)
	}
}

func TestBlurPeopleShowsTheFinderAPhonesVideoUpright(t *testing.T) {
	r := newRig(t)
	var upright atomic.Bool
	finder := groundtest.OpenAI(t, "1000", func(_ context.Context, q groundtest.Question) []groundtest.Thing {
		upright.Store(q.Image.Bounds().Dy() > q.Image.Bounds().Dx())
		return nil
	})
	copied := filepath.Join(r.dir, "copy.mp4")
	r.run("./blur-people.sh", cliptest.Turn(t, r.video, 1), copied, r.model, "finder="+finder)
	played := r.launch("-v filesrc", "location="+copied, "!", "decodebin", "!", "videoflip", "video-direction=auto", "!", "fakesink")
	shown := regexp.MustCompile(`fakesink0.*width=\(int\)(\d+)`).FindAllStringSubmatch(played, -1)
	if !upright.Load() || len(shown) == 0 || shown[len(shown)-1][1] != "90" {
		t.Errorf("upright for the finder: %v; a player shows:\n%s", upright.Load(), played)
	}
}
