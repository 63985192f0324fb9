package pipelines_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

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

	if got := sharp(groundtest.OpenAI(t, "1000", groundtest.Sees())); got != strings.Repeat("#", length) {
		t.Errorf("with nobody there, the sharp frames are %s", got)
	}
	var looks atomic.Int32
	late := groundtest.OpenAI(t, "1000", func(_ context.Context, q groundtest.Question) []groundtest.Thing {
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

func TestBlurPeopleLeavesNothingWhenInterrupted(t *testing.T) {
	r := newRig(t)
	// A job that a script starts with & cannot trap Ctrl-C, but gst-launch-1.0 still hears it.
	for _, start := range []string{`exec "$@"`, `trap '' INT; exec "$@"`} {
		var looks atomic.Int32
		stuck := make(chan struct{})
		finder := groundtest.OpenAI(t, "1000", func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
			if looks.Add(1) == 5 {
				close(stuck)
				<-ctx.Done()
			}
			return nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		script := exec.CommandContext(ctx, "bash", "-c", start, "-",
			"./blur-people.sh", r.video, filepath.Join(r.dir, "copy.mp4"), r.model, "finder="+finder, "follow-interval=0", "look-back=0")
		script.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := script.Start(); err != nil {
			t.Fatal(err)
		}
		select {
		case <-stuck:
		case <-ctx.Done():
		}
		_ = syscall.Kill(-script.Process.Pid, syscall.SIGINT) // as a terminal does
		err := script.Wait()
		if left, _ := filepath.Glob(filepath.Join(r.dir, "copy*")); err == nil || len(left) > 0 || ctx.Err() != nil {
			t.Errorf("after %s, Ctrl-C gives %v and leaves %v", start, err, left)
		}
	}
}

func TestBlurPeopleTakesAnyNameAndLeavesTheTitleAndThumbnailOut(t *testing.T) {
	r := newRig(t)
	const thumbnail = "a sharp picture of a person"
	var picture bytes.Buffer
	if err := jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)), nil); err != nil {
		t.Fatal(err)
	}
	sample := fmt.Sprintf("%x:%s:None:None", picture.String()+thumbnail, strings.ReplaceAll(base64.StdEncoding.EncodeToString([]byte("image/jpeg\x00")), "=", "_"))
	r.launch("videotestsrc num-buffers=2 ! video/x-raw,format=I420,width=162,height=90 ! taginject",
		"tags=title=Holiday,image=(sample)"+sample, "!", "x264enc", "!", "mp4mux", "!", "filesink", "location="+r.video)
	video, copied := filepath.Join(r.dir, `"Bo's" a\b ! c.mp4`), filepath.Join(r.dir, `a\b "copy.mp4`)
	if err := os.Rename(r.video, video); err != nil {
		t.Fatal(err)
	}
	r.run("./blur-people.sh", video, copied, r.model, "finder="+groundtest.OpenAI(t, "1000", groundtest.Sees()))
	for name, want := range map[string]bool{video: true, copied: false} {
		if data, err := os.ReadFile(name); err != nil || bytes.Contains(data, []byte(thumbnail)) != want || bytes.Contains(data, []byte("Holiday")) != want {
			t.Errorf("%s should have the title and the thumbnail: %v; %v", name, want, err)
		}
	}
}
