//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
	"masktrack/internal/xtest"
)

func TestTrackEndsALiveStreamWithWholeFiles(t *testing.T) {
	server := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: "s3cret"})
	d, address := newDesk(t), server.URL(rtsptest.H264)
	printed := d.track(1, "1 failed", strings.Replace(address, "s3cret", "s3cret2", 1), boxSeed)
	printed += d.track(1, "cannot be tracked backwards", address, boxSeed, "--direction=both")
	printed += d.track(1, "needs --max-objects 2", address, cliptest.Folder(t, "clip", 1), boxSeed, "--max-objects=1")
	var firstRun string
	for i := range 2 {
		p := d.start(address, boxSeed, "--format=jsonl,overlay,png")
		p.Await("some frames", func() bool {
			found, _ := filepath.Glob("tracks/*/00004.png")
			return len(found) > i
		})
		if i == 1 { // through a reboot
			server.Restart()
			back := time.Now()
			p.Await("frames from after it", func() bool {
				text, _ := os.ReadFile(strings.Replace(firstRun, ".jsonl", "-2.jsonl", 1))
				lines := bytes.Split(text, []byte("\n"))
				var f mask.Frame
				return len(lines) > 1 && json.Unmarshal(lines[len(lines)-2], &f) == nil && f.UTC.After(back.Add(time.Second)) && f.Objects[0].ID == 1
			})
		} else {
			found, _ := filepath.Glob("tracks/*.jsonl")
			firstRun = found[0]
		}
		p.Signal(os.Interrupt)
		if err := p.Wait(); err != nil {
			t.Errorf("ending %d gave %v", i, err)
		}
		printed += p.Output()
	}
	files, _ := filepath.Glob("tracks/*.jsonl")
	if len(files) != 2 {
		t.Fatalf("two runs left %q", files)
	}
	for _, file := range files {
		lines := readLines[mask.Frame](t, file)
		frames, _ := readVideo(t, strings.Replace(file, ".jsonl", ".overlay.mp4", 1))
		if len(lines) < 5 || len(frames) != len(lines) || len(lines[4].Objects) != 1 || lines[4].UTC.IsZero() || lines[4].PTS <= lines[0].PTS {
			t.Errorf("%s has %d lines, for %d frames", file, len(lines), len(frames))
		}
		printed += file + string(read(t, file)) + string(read(t, "tracks/.masktrack/"+strings.TrimSuffix(filepath.Base(file), "l")))
	}
	if !strings.Contains(printed, "; connecting again") {
		t.Errorf("the reboot is not told of in:\n%s", printed)
	}
	if strings.Contains(printed, "s3cret") {
		t.Errorf("the password shows in:\n%s", printed)
	}
}

func TestTrackKeepsWhatALiveRunHadWhenItIsKilled(t *testing.T) {
	d, address := newDesk(t), rtsptest.Start(t, rtsptest.Options{}).URL(rtsptest.H264)
	p := d.start(address, boxSeed, "--format=jsonl,csv,png")
	var found []string
	p.Await("some frames", func() bool {
		found, _ = filepath.Glob("tracks/*/00003.png")
		return len(found) > 0
	})
	p.Signal(os.Kill)
	_ = p.Wait()
	// Another run neither clears nor replaces them. It keeps lines too, since a kill would lose its COCO.
	d.track(0, `-2\.jsonl.*1 done`, address, boxSeed, "--frames=1", "--format=coco")
	name := filepath.Dir(found[0])
	var coco struct {
		Images []struct {
			File string `json:"file_name"`
		}
	}
	must(t, json.Unmarshal(read(t, name+"-2.coco.json"), &coco))
	read(t, filepath.Join("tracks", coco.Images[0].File))

	pictures, _ := filepath.Glob(name + "/*.png")
	lines := readLines[mask.Frame](t, name+".jsonl")
	rows, err := csv.NewReader(bytes.NewReader(read(t, name+".csv"))).ReadAll()
	if err != nil || len(lines) < len(pictures) || len(rows)-1 < len(pictures) || len(lines[3].Objects) != 1 {
		t.Errorf("of %d frames, %d lines and %d rows are left: %v", len(pictures), len(lines), len(rows)-1, err)
	}
}

func TestTrackSavesClicksAsACommandsFile(t *testing.T) {
	d := newDesk(t)
	t.Setenv("DISPLAY", "")
	d.track(1, "needs an X display", "--click", cliptest.Video(t, "clip.mp4", 14, mp4))
	screen := xtest.Start(t)
	cliptest.PNG(t, "large.png", image.NewGray(image.Rect(0, 0, 2560, 400))) // shown at half its size
	writeCommands(t, cliptest.Folder(t, "ready", 1), maskSeed("a", cliptest.Square(0), 0))
	p := d.start("--click", "ready", "clip.mp4", "large.png", cliptest.Folder(t, "skipped", 1))
	shows := func(n, x, y int) bool { return cliptest.Near(screen.Screenshot().At(x, y), cliptest.Frame(n).At(x, y)) }
	awaitFrame := func(n int) {
		p.Await(fmt.Sprint("frame ", n), func() bool { x := cliptest.Square(n).Min.X; return shows(n, x+1, 60) && shows(n, x-2, 60) })
	}
	awaitFrame(0)
	screen.Do("mousemove 100 30 key Prior key Down key Left") // to the last frame, and back to frame 2
	awaitFrame(2)
	screen.Do("mousemove 120 80 mousedown 1")
	p.Await("the dragged box", func() bool {
		screen.Do("mousemove 81 30 mousemove 80 30") // the sink reports a move ahead of a press that came just before it
		return !shows(2, 100, 30)
	})
	screen.Do("mouseup 1 key Right mousemove 30 60 click 1")
	p.Await("the click's mark", func() bool { return !shows(3, 30, 60) })
	screen.Do("mousemove 40 70 keydown shift click 1 keyup shift mousemove 9 8 keydown ctrl click 1 keyup ctrl")
	screen.Do("mousemove 300 20 click 1 mousemove 150 9 click 1 key BackSpace key Return") // one beside the picture, and one undone
	p.Await("the large picture", func() bool { return hasText(screen, 200) })
	screen.Do("mousemove 1000 100 click 1 key Return")
	awaitFrame(0)
	screen.Do("mousemove 30 60 click 1 key Escape")
	if err := p.Wait(); err == nil || !strings.Contains(p.Output(), "3 done, 1 failed\n  skipped: it has no seeds") {
		t.Errorf("%v:\n%s", err, p.Output())
	}
	want := `{"op":"seed","name":"object-1","box":[80,30,120,80],"frame":2}
{"op":"seed","name":"object-2","points":[[30,60],[40,70],[9,8]],"labels":[1,1,0],"frame":3}
{"op":"seed","name":"object-1","points":[[2000,200]],"labels":[1],"frame":0}
`
	if got := string(read(t, "clip.mp4.commands.jsonl")) + string(read(t, "large.png.commands.jsonl")); got != want {
		t.Errorf("the commands are:\n%s", got)
	}
	if lines := readLines[mask.Frame](t, "tracks/clip.jsonl"); len(lines[2].Objects) != 1 || len(lines[13].Objects) != 2 {
		t.Error("what was clicked was not tracked")
	}
}

// hasText reports whether the window's first line of text is at a height.
func hasText(screen *xtest.Screen, top int) bool {
	screenshot := screen.Screenshot()
	for x := range 50 {
		if screenshot.RGBAAt(x, top+10).R == 255 {
			return true
		}
	}
	return false
}

func TestTrackGivesUpACameraThatRedirectsForEver(t *testing.T) {
	d := newDesk(t)
	for _, location := range []string{"file:///nowhere", "/again"} {
		address := "rtsp://" + oddCamera(t, "302 Moved\r\nLocation: "+location) + "/"
		d.track(1, "redirects in a circle", address, boxSeed, "--frames=1")
	}
}
