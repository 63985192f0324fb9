//go:build !nogstreamer

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

func TestTrackRefusesBadOptions(t *testing.T) {
	d := newDesk(t)
	d.track(2, "name a video")
	for option, want := range map[string]string{
		"--seeds=a:1": `seed "a:1"`, "--direction=back": "forward or both", "--format=gif": `has "gif"`, "--jobs=0": "from 1 to 64",
		"--fps=NaN": "--fps is NaN", "--frames=-1": "negative", "--everything=-1": "from 1 to 1024", "--max-objects=0": "at least 1",
	} {
		d.track(2, want, "clip.mp4", option)
	}
	expectFiles(t, ".")
}

func TestTrackGoesOnPastBadInputs(t *testing.T) {
	d := newDesk(t)
	good := read(t, cliptest.Video(t, "in/good.mp4", 4, mp4))
	cliptest.Write(t, "in/cut.mp4", good[:len(good)/2])
	cliptest.Write(t, "in/text.mp4", []byte(strings.Repeat("not a video\n", 99)))
	cliptest.Video(t, "in/sound.wav", 1, "fakesink audiotestsrc num-buffers=2 ! wavenc")
	cliptest.Write(t, "in/empty.mp4", nil)
	cliptest.Write(t, "in/photo.jpg", read(t, cliptest.Photo(t, "whole.jpg", 1))[:900])
	cliptest.Write(t, "in/videos/a.mp4", good)
	cliptest.Write(t, cliptest.Folder(t, "in/frames", 3)+"/2.png", []byte("x"))
	cliptest.Write(t, cliptest.Write(t, "in/partly.mp4", good)+".commands.jsonl", []byte(
		"{\"op\":\"seed\",\"points\":[[900,9]]}\nseed\n{\"op\":\"drop\",\"frame\":4}\n{\"op\":\"drop\",\"camera\":\"door\"}"))
	inputs, err := filepath.Glob("in/*")
	must(t, err)
	inputs = append(inputs, "missing.mp4", boxSeed, "--format=jsonl,overlay")
	out := d.track(1, "10 inputs: 1 done, 1 with refused commands, 8 failed\n", inputs...)
	_, summary, _ := strings.Cut(out, "10 inputs")
	for _, want := range []string{
		"cut.mp4: the file is cut short", "text.mp4: cannot decode", "empty.mp4: the file is empty", "in/photo.jpg: photo.jpg: ",
		"videos: the folder has no pictures", "frames: at frame 2: 2.png", "missing.mp4: no such file", "no video stream",
		"partly.mp4.commands.jsonl line 1: points[0] [900,9] is outside", "line 2: malformed", "line 3: the input ended", `line 4: camera is "door"`,
	} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, out)
		}
	}
	expectFiles(t, "tracks", "good.jsonl", "good.overlay.mp4", "partly.jsonl", "partly.overlay.mp4")
	d.track(1, "10 inputs: 1 already done, 1 with refused commands, 8 failed\n", inputs...)
	d.track(1, `no seeds: .*in/good\.mp4\.commands\.jsonl`, "in/good.mp4")
}

func TestTrackPrintsNoFileNameRaw(t *testing.T) {
	d := newDesk(t)
	const name, shown = "a\nb\x1b[2J", `a\nb\x1b[2J`
	cliptest.Write(t, cliptest.Folder(t, name, 1)+".commands.jsonl", []byte("seed"))
	cliptest.Write(t, name+"2/"+name+".png", []byte("x"))
	out := d.track(1, "2 inputs", name, name+"2", boxSeed, "--output", "to"+name)
	for _, want := range []string{shown + ": 1 frame, in to" + shown + "/" + shown + ".jsonl\n", "\n  " + shown + ": " + shown + ".commands.jsonl line 1", shown + ".png"} {
		if !strings.Contains(out, want) || strings.Contains(out, "\x1b") || strings.Contains(out, "\nb") {
			t.Errorf("want %q and nothing raw in %q", want, out)
		}
	}
	expectFiles(t, "to"+name, name+".jsonl")
}

func TestTrackKeepsWhatACutVideoHasAndSaysSoInEveryRun(t *testing.T) {
	d := newDesk(t)
	whole := read(t, cliptest.Video(t, "whole.avi", 8, "jpegenc ! avimux"))
	args := []string{"whole.avi", cliptest.Write(t, "cut.avi", whole[:len(whole)*3/4]), boxSeed}
	problem := fmt.Sprintf(`1 cut short\n  cut.avi: .* last %d bytes are missing`, len(whole)-len(whole)*3/4)
	d.track(1, `cut +cut.avi: [1-7] frames.*1 done, `+problem, args...)
	d.track(1, `cut +cut.avi\n.*1 already done, `+problem, args...)
	expectFiles(t, "tracks", "whole.jsonl", "cut.jsonl")
}

func TestTrackSaysWhereADamagedVideoLacksFrames(t *testing.T) {
	d := newDesk(t)
	data := read(t, cliptest.Video(t, "a.avi", 24, "jpegenc ! avimux"))
	clear(data[len(data)/3 : len(data)*2/3])
	d.track(1, `1 input: 1 cut short\n  a.avi: frames are missing for 0.\d s from 0.\d s.*frames cannot be decoded`, cliptest.Write(t, "a.avi", data), boxSeed)
}

func TestTrackSharesOutObjectsAndGivesTheSameMasksTogether(t *testing.T) {
	d := newDesk(t)
	video, inputs := read(t, cliptest.Video(t, "alone.mp4", 8, mp4)), []string{boxSeed, "--seeds=corner:5,5", "--direction=both", "--seed-frame=3"}
	d.track(0, "1 done", append(inputs, "alone.mp4")...)
	for i := range 6 {
		inputs = append(inputs, cliptest.Write(t, fmt.Sprint(i, ".mp4"), video))
	}
	d.track(0, "6 done", append(inputs, "--max-objects=5")...)
	for i := range 6 {
		if want := bytes.ReplaceAll(read(t, "tracks/alone.jsonl"), []byte(`"alone"`), fmt.Appendf(nil, `"%d"`, i)); !bytes.Equal(read(t, fmt.Sprintf("tracks/%d.jsonl", i)), want) {
			t.Errorf("video %d has other results than it has alone", i)
		}
	}
	d.track(1, "6 with refused commands.*max-objects", append(inputs, "--max-objects=1", "--output=few")...)
}

func TestTrackRoutesASharedCommandsFile(t *testing.T) {
	d := newDesk(t)
	inputs := []string{cliptest.Folder(t, "a", 1), cliptest.Folder(t, "b", 1), "--commands=all.jsonl"}
	cliptest.Write(t, "all.jsonl", []byte("\ufeff"+`{"op":"seed","points":[[5,5]]}`+"\r\n"+`{"op":"seed","camera":"b","points":[[9,9]]}`))
	d.track(0, "2 done", inputs...)
	if a, b := readLines[mask.Frame](t, "tracks/a.jsonl")[0], readLines[mask.Frame](t, "tracks/b.jsonl")[0]; len(a.Objects) != 1 || len(b.Objects) != 2 {
		t.Errorf("a has %d objects, and b %d", len(a.Objects), len(b.Objects))
	}
	d.track(1, `all.jsonl line 2: no input is named "b"`, "a", inputs[2])
}

func TestTrackOverwritesOnlyAnInputsOwnOutputs(t *testing.T) {
	d := newDesk(t)
	frames := map[string]int{"mon/clip": 1, "tue/clip": 2, "old/tue/Clip": 3, "notes": 4, "wed/clip": 5}
	for path, n := range frames {
		cliptest.Folder(t, path, n)
	}
	cliptest.Write(t, "tracks/notes.jsonl", []byte("mine"))
	d.track(0, "1 done", boxSeed, "wed/clip", "wed/../wed/clip/")
	d.track(0, "1 done", boxSeed, "mon/clip")
	d.track(0, "3 done, 2 already done", boxSeed, "tue/clip", "old/tue/Clip", "mon/clip", "notes", "wed/clip")
	for name, want := range map[string]int{"mon-clip": 1, "tue-clip": 2, "tue-Clip-2": 3, "clip": 5} {
		if got := len(readLines[mask.Frame](t, "tracks/"+name+".jsonl")); got != want {
			t.Errorf("%s has %d frames, not %d", name, got, want)
		}
	}
	cliptest.Write(t, "tracks/clip.csv", []byte("mine"))
	d.track(1, "clip.csv is in the way", boxSeed, "wed/clip", "--format=csv")
	before := read(t, "wed/clip/0.png")
	d.track(0, "in wed/wed-clip", boxSeed, "wed/clip", "--format=png", "--output=wed")
	if string(read(t, "tracks/notes.jsonl"))+string(read(t, "tracks/clip.csv")) != "minemine" || !bytes.Equal(read(t, "wed/clip/0.png"), before) {
		t.Error("a file that was not an output has changed")
	}
}

func TestTrackSkipsOnlyWhatIsFinishedAndUnchanged(t *testing.T) {
	d := newDesk(t)
	args := []string{cliptest.Folder(t, "clip", 3), boxSeed, "--format=jsonl,png"}
	again := func(more ...string) {
		t.Helper()
		args = append(args, more...)
		d.track(0, "1 done", args...)
		d.track(0, "1 already done", append(slices.Clone(args), "--jobs=3", "--format=png")...)
	}
	for _, option := range []string{"--jobs=1", "--seeds=b:5,5", "--seed-frame=1", "--direction=both", "--input-size=96", "--fill-holes=9", "--format=csv,png", "--frames=2"} {
		again(option)
	}
	expectFiles(t, "tracks/clip", "0.png", "1.png")
	d.track(0, "1 done", append(slices.Clone(args), "--format=jsonl")...) // it is left from other settings
	writeCommands(t, "clip", maskSeed("c", cliptest.Square(0), 0))
	again()
	must(t, os.Chtimes("clip/1.png", time.Time{}, time.Now().Add(time.Hour)))
	again()
	must(t, os.Remove("tracks/clip.csv"))
	again()
}

// The records are as commit 7f44b8a wrote them.
func TestTrackKnowsWhatAnEarlierReleaseHasFinished(t *testing.T) {
	d := deskWith(t, engine.DefaultModel)
	must(t, os.Chtimes(cliptest.Write(t, "walk/0.jpg", make([]byte, 72185)), time.Time{}, time.Unix(1700000000, 0)))
	const seeded, swan, person = "e5a4e59e4890e09ca4d2442ca8b140ec50e44364376848d9dbd9871bc2446eae",
		"d7ef1c9857434fe186521054461c5b7e7b03d9e3c6c238a77b759bbbfb7af414", "a1ef420135c4e62f0faad416dcd0b2bbbe4ed1e0e1c1d58155e7a739721e5707"
	for options, c := range map[string]struct {
		sum      string
		finished bool
	}{
		"--seeds=a:10,10,90,90 --fill-holes=9":                          {seeded, true},
		"--follow=swan":                                                 {swan, true},
		"--follow=swan --finder-tiles=1":                                {swan, true},
		"--follow=swan --finder-tiles=2":                                {swan, false},
		"--follow=person --finder=builtin:owlvit-base --finder-tiles=1": {person, true},
		"--follow=person":                                               {person, false}, // OWL-ViT found those, and DETR would now
		"--follow=person --finder-tiles=1":                              {person, false},
	} {
		cliptest.Write(t, "tracks/walk.jsonl", nil)
		cliptest.Write(t, "tracks/.masktrack/walk.json", fmt.Appendf(nil, `{"input":"\"../walk\"","files":{"walk.jsonl":%q}}`, c.sum))
		stopped, stop := context.WithCancel(t.Context())
		stop() // so that no model is loaded
		var out strings.Builder
		run(stopped, d.args(append(strings.Fields(options), "walk", "--input-size=256")), console{&out, &out})
		if want := map[bool]string{true: "1 already done", false: "1 left for the next run"}[c.finished]; !strings.Contains(out.String(), want) {
			t.Errorf("%s: want %s in:\n%s", options, want, &out)
		}
	}
}

func TestTrackResumesAfterASignal(t *testing.T) {
	d := newDesk(t)
	const frames = 70 // which would keep the tool that is signalled busy for two minutes
	t.Setenv(crawlKey, "1")
	cliptest.Video(t, "short.mp4", 2, mp4)
	cliptest.Video(t, "long.mp4", frames, mp4)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		out := signal.String()
		args := []string{"short.mp4", "long.mp4", boxSeed, "--jobs=1", "--search=whole", "--format=jsonl,csv,overlay,png", "--output", out}
		p := d.start(args...)
		p.Await("the long video to be under way", func() bool {
			found, _ := filepath.Glob(out + "/.masktrack/work/*/long/00003.png")
			return len(found) > 0
		})
		d.track(1, "another run is writing", args...)
		p.Signal(signal)
		if err := p.Wait(); err == nil || signal == os.Interrupt && !strings.Contains(p.Output(), "1 done, 1 left for the next run") {
			t.Errorf("%v gave %v and:\n%s", signal, err, p.Output())
		}
		expectFiles(t, out, "short", "short.jsonl", "short.csv", "short.overlay.mp4")
		d.track(0, fmt.Sprintf("skipped +short.mp4\n.*long.mp4: %d frames.*1 done, 1 already done", frames), args...)
		expectFiles(t, out+"/.masktrack", "lock", "long.json", "short.json")
	}
}
