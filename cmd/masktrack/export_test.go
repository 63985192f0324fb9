//go:build !nogstreamer

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

func exportDesk(t *testing.T) desk {
	t.Chdir(t.TempDir())
	return desk{t: t, verb: "export"}
}

// square is a line with the video's square, as it is on one frame.
func square(n, on int) mask.Frame {
	return tracked(n, mask.Object{ID: 1, Name: "square", Score: 1, Mask: filled(cliptest.Square(on))})
}

// motOf is the rows for the square on some frames.
func motOf(frames ...int) (rows string) {
	for _, n := range frames {
		rows += fmt.Sprintf("%d,1,%d,45,32,32,1.0000,-1,-1,-1\n", n+1, 11+2*n)
	}
	return rows
}

func expectText(t *testing.T, path, want string) {
	t.Helper()
	if got := string(read(t, path)); got != want {
		t.Errorf("%s has\n%s\nwant\n%s", path, got, want)
	}
}

// expectSquareAt checks that a picture is of frame n.
func expectSquareAt(t *testing.T, path string, n int) {
	t.Helper()
	img, err := jpeg.Decode(bytes.NewReader(read(t, path)))
	must(t, err)
	red := func(x int) uint32 { r, _, _, _ := img.At(x, 60).RGBA(); return r >> 8 }
	if left := cliptest.Square(n).Min.X; red(left) > 80 || red(left-1) < 80 {
		t.Errorf("%s is not of frame %d", path, n)
	}
}

// contents has each file below a folder, but for hidden ones and videos.
func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path[0] != '.' && filepath.Ext(path) != ".mp4" {
			files[path] = string(read(t, filepath.Join(folder, path)))
		}
		return err
	}))
	return files
}

func TestEveryWayToAFormatGivesTheSameFiles(t *testing.T) {
	d := newDesk(t)
	const all = "--format=jsonl,csv,overlay,png,coco,yolo,mot,cvat"
	seed := maskSeed("=b", cliptest.Square(3), 3)
	seed.Class = "+crate"
	writeCommands(t, cliptest.Video(t, "clip.mp4", 6, mp4), seed)
	args := []string{"clip.mp4", boxSeed, "--direction=both", "--frames=4"}
	d.track(0, "1 done", append(args, all, "--output=first")...)
	want := contents(t, "first")
	expectSquareAt(t, "first/clip.frames/00003.jpg", 3)
	expectSquareAt(t, "first/clip.yolo/images/00001.jpg", 1)
	if csv := want["clip.csv"]; !strings.Contains(csv, ",area,class\n") || !strings.HasSuffix(csv, ",'+crate\n") {
		t.Errorf("the CSV is\n%s", csv)
	}
	if !strings.Contains(want["clip.cvat.xml"], `frame="4" keyframe="1" outside="1"`) {
		t.Error("CVAT's tracks go on past where --frames stopped")
	}

	d.track(0, `in tracks/clip.mot.txt\n`, append(args, "--format=mot")...)
	gate := enginetest.HoldLoading(t) // a run that loaded the model would never end
	d.track(0, `4 frames, in tracks/clip.jsonl, clip.csv, .*clip.yolo, clip.cvat.xml, clip.frames\n`, append(args, all)...)
	d.track(0, "1 already done", append(args, all)...)
	desk{t: t, verb: "export"}.track(0, "1 done", "tracks/clip.jsonl", "--video=clip.mp4", all)
	if gate.Holding() {
		t.Error("the model was loaded")
	}
	for _, folder := range []string{"tracks", "exports"} {
		got := contents(t, folder)
		for _, path := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
			if got[path] != want[path] {
				t.Fatalf("%s/%s is not as a first run writes it", folder, path)
			}
		}
		if frames, _ := readVideo(t, folder+"/clip.overlay.mp4"); len(frames) != 4 {
			t.Errorf("the overlay in %s has %d frames", folder, len(frames))
		}
	}
	cliptest.Write(t, "tracks/clip.jsonl", []byte(want["clip.jsonl"][:len(want["clip.jsonl"])-9]))
	must(t, os.Remove("tracks/clip.csv"))
	d.track(1, "clip.jsonl has been cut short", append(args, all)...)
}

func TestTrackNumbersClassesAlikeInEveryInput(t *testing.T) {
	d := newDesk(t)
	cliptest.Write(t, "all.jsonl", []byte(`{"op":"seed","camera":"a","class":"cat","points":[[5,5]]}`+"\n"+`{"op":"seed","camera":"b","name":"dog","points":[[5,5]]}`))
	d.track(0, "2 done", cliptest.Folder(t, "a", 1), cliptest.PNG(t, "b.png", cliptest.Frame(0)), "--commands=all.jsonl", "--format=yolo")
	expectText(t, "tracks/b.yolo/data.yaml", string(read(t, "tracks/a.yolo/data.yaml")))
	if a, b := read(t, "tracks/a.yolo/labels/0.txt"), read(t, "tracks/b.yolo/labels/b.txt"); a[0] != '0' || b[0] != '1' {
		t.Errorf("the rows are %.9q and %.9q", a, b)
	}
}

func TestExportLabelsTheFramesThatMasksWereFoundOn(t *testing.T) {
	d := exportDesk(t)
	var lines []mask.Frame
	for n, found := range []int{-1, -1, 0, 0, 0, 3, 6, 6} {
		f := square(n, max(found, 0))
		if f.TrackedFrame = int64(found); found < 0 {
			f.State, f.Objects = mask.Stale, nil
		} else if found < n {
			f.State, f.Age = mask.Held, time.Second
		}
		lines = append(lines, f)
	}
	cliptest.Write(t, "live.jsonl", linesText(lines...))
	d.track(0, "did not see 5 of the 8 frames", "live.jsonl", "--format=jsonl,mot,csv,png,coco,overlay", "--video", cliptest.Video(t, "live.mp4", 8, mp4))
	expectText(t, "exports/live.mot.txt", motOf(0, 3, 6))
	expectText(t, "exports/live.jsonl", string(linesText(lines...)))
	expectFiles(t, "exports/live", "00000.png", "00003.png", "00006.png")
	expectFiles(t, "exports/live.frames", "00000.jpg", "00003.jpg", "00006.jpg")
	expectSquareAt(t, "exports/live.frames/00003.jpg", 3)
	if csv := string(read(t, "exports/live.csv")); strings.Count(csv, "\n") != 4 || !strings.Contains(csv, "\ndoor,3,120000000,1,square,") {
		t.Errorf("the CSV is\n%s", csv)
	}
	if frames, _ := readVideo(t, "exports/live.overlay.mp4"); len(frames) != 8 {
		t.Errorf("the overlay has %d frames", len(frames))
	}
	d.track(0, "1 done", cliptest.Write(t, "joined.jsonl", linesText(lines[2:]...)), "--format=mot")
	expectText(t, "exports/joined.mot.txt", motOf(3, 6))
	d.track(1, "no frame has masks", cliptest.Write(t, "stale.jsonl", linesText(lines[:2]...)), "--format=mot")
}

func TestExportFindsEachLinesFrameInTheVideo(t *testing.T) {
	d := exportDesk(t)
	video := "--video=" + cliptest.Video(t, "clip.mp4", 8, mp4)
	write := func(name string, change func(*mask.Frame), frames ...int) string {
		var lines []mask.Frame
		for i, n := range frames {
			f := square(n, n)
			f.Number, f.TrackedFrame = int64(100+i), int64(100+i)
			change(&f)
			lines = append(lines, f)
		}
		return cliptest.Write(t, name+".jsonl", linesText(lines...))
	}
	d.track(0, "1 done", write("thinned", func(*mask.Frame) {}, 0, 3, 6), "--format=mot,frames", video)
	expectText(t, "exports/thinned.mot.txt", motOf(0, 3, 6))
	expectSquareAt(t, "exports/thinned.frames/00006.jpg", 6)

	late := write("late", func(f *mask.Frame) { f.PTS += time.Hour }, 0, 2)
	d.track(1, "times are not those of clip.mp4", late, "--format=mot", video)
	d.track(0, "1 done", late, "--format=mot", video, "--align=start")
	expectText(t, "exports/late.mot.txt", motOf(0, 2))
	d.track(0, "1 done", write("untimed", func(f *mask.Frame) { f.PTS = mask.NoPTS }, 0, 1), "--format=mot,yolo", "--align=start", "--video", cliptest.Folder(t, "frames", 3))
	expectText(t, "exports/untimed.mot.txt", motOf(0, 1))
	expectFiles(t, "exports/untimed.yolo/labels", "0.txt", "1.txt")

	for range 2 {
		d.track(1, "clip.mp4 lacks 1 of the frames", write("long", func(*mask.Frame) {}, 7, 8), "--format=mot", video)
	}
	expectText(t, "exports/long.mot.txt", motOf(7))
	d.track(1, "times are not those", write("faster", func(f *mask.Frame) { f.PTS = f.PTS * 25 / 30 }, 0, 1, 2, 3), "--format=mot", video)
	d.track(1, "is 320x96 in the lines, but 160x96 in the video", write("wide", func(f *mask.Frame) { f.Width *= 2 }, 0), "--format=mot", video)
	if left, _ := filepath.Glob("exports/[fw]*"); left != nil {
		t.Errorf("failures left %q", left)
	}
}

func TestExportSeparatesCamerasAndRuns(t *testing.T) {
	d := exportDesk(t)
	yard := func(n int) mask.Frame { f := square(n, n); f.Camera = "../yard"; return f }
	events := `{"type":"heartbeat"}` + "\n" + `{"type":"appeared","camera":"door","frame":0,"id":1,"name":"square"}` + "\n"
	cliptest.Write(t, "site.jsonl", slices.Concat([]byte(events), linesText(square(4, 4), yard(0), square(5, 5), yard(2), square(0, 0)), []byte(events)))
	d.track(0, "3 done.*camera door, run 2: frame 0 follows frame 5", "site.jsonl", "--format=mot")
	expectFiles(t, "exports", "site-door.mot.txt", "site-door-run2.mot.txt", "site-.._yard.mot.txt")
	expectText(t, "exports/site-door.mot.txt", motOf(4, 5))
	expectText(t, "exports/site-door-run2.mot.txt", motOf(0))
	expectText(t, "exports/site-.._yard.mot.txt", motOf(0, 2))

	video := "--video=" + cliptest.Video(t, "yard.mp4", 3, mp4)
	d.track(1, "there are 3.*choose by --camera", "site.jsonl", "--format=coco", video)
	d.track(1, `no camera "gate", only \["../yard" "door"\]`, "site.jsonl", "--format=coco", "--camera=gate")
	d.track(0, "in exports/site-.._yard.coco.json, site-.._yard.frames", "site.jsonl", "--format=coco", video, "--camera=../yard")
}

func TestExportReadsLinesAsTheyAreSaved(t *testing.T) {
	d := exportDesk(t)
	plain, third := string(linesText(square(0, 0), square(1, 1))), string(linesText(square(2, 2)))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	// As commit 7f44b8a wrote one, but for its size.
	old := `{"type":"frame","camera":"door","frame":0,"pts":0,"utc":null,"width":6,"height":4,"state":"tracked","tracked_frame":0,"objects":[{"id":1,` +
		`"name":"courier","class":null,"visible":true,"score":0.98,"quality":0.91,"box":[2,1,5,3],"centroid":[3.5,2],"area":6,"mask":{"size":[4,6],"counts":"9220003"}}]}`
	d.track(0, "1 done\n$", cliptest.Write(t, "old.jsonl", []byte(old)), "--format=mot")
	expectText(t, "exports/old.mot.txt", "1,1,3,2,3,2,0.9800,-1,-1,-1\n")
	for name, text := range map[string]string{
		"windows": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n\r\n"), "wide": wide, "unended": strings.TrimSpace(plain),
		"repeated": string(linesText(square(0, 0), square(0, 0), square(1, 1), square(1, 1))), // as after videorate
		"cut":      plain + third[:200], "cutZeroed": plain + third[:30] + "\x00\x00\x00",
	} {
		out := d.track(0, "1 done", cliptest.Write(t, name+".jsonl", []byte(text)), "--format=mot")
		if expectText(t, "exports/"+name+".mot.txt", motOf(0, 1)); strings.Contains(out, "line 3, the last, breaks off") != strings.HasPrefix(name, "cut") {
			t.Errorf("%s gives:\n%s", name, out)
		}
	}
	twice := square(2, 2)
	twice.Objects = slices.Repeat(twice.Objects, 2)
	for text, want := range map[string]string{
		"": "no result lines", "frame,id\n": "line 1: it is not a result line", plain + third[:200] + "\n" + third: "line 3: it is not a result line",
		plain + `{"op":"seed"}`: "line 3: .* no type", string(linesText(twice)): "id 1 .* twice", strings.Replace(plain, "tracked", "found", 1): `state is "found"`,
		`{"type":"frame","state":"tracked","width":99999,"height":99999}`: "over the limit", strings.Repeat(plain, 1025): "limit of 1024",
	} {
		d.track(1, want, cliptest.Write(t, "bad.jsonl", []byte(text)), "--format=mot,png")
	}
	d.track(1, "boxes and no masks", cliptest.Write(t, "bad.jsonl", linesText(square(0, 0).WithoutMasks())), "--format=mot,png")
	if left, _ := filepath.Glob("exports/bad*"); left != nil {
		t.Errorf("failures left %q", left)
	}
	for option, want := range map[string]string{"--fps=25": "say what to make", "--format=yolo": "needs --video", "--format=gif": `has "gif"`} {
		d.track(2, want, "old.jsonl", option)
	}
}

func TestExportReplacesOnlyWhatItMadeOfTheSameLines(t *testing.T) {
	d := exportDesk(t)
	cliptest.Write(t, "mon/a.jsonl", linesText(square(0, 0)))
	cliptest.Write(t, "tue/a.jsonl", linesText(square(1, 1)))
	d.track(0, "in mon/a.mot.txt", "mon/a.jsonl", "--format=mot", "--output=mon")
	d.track(0, "1 already done", "mon/a.jsonl", "--format=mot", "--output=mon")
	d.track(0, "in mon/tue-a.mot.txt", "tue/a.jsonl", "--format=mot", "--output=mon")
	d.track(1, "a.jsonl is an input", "mon/a.jsonl", "--format=jsonl", "--output=mon")
	d.track(0, "in tue/tue-a.jsonl", "tue/a.jsonl", "--format=jsonl", "--output=tue")
	cliptest.Write(t, "mon/a.jsonl", linesText(square(0, 0), square(1, 1)))
	d.track(0, "1 done", "mon/a.jsonl", "--format=mot,frames", "--output=mon", "--video", cliptest.Folder(t, "frames", 2))
	expectText(t, "mon/a.mot.txt", motOf(0, 1))
	d.track(1, "a.frames is an input", "mon/a.jsonl", "--format=coco", "--output=mon", "--video=mon/a.frames")
	cliptest.Write(t, "mon/a.csv", []byte("mine"))
	d.track(1, "a.csv is in the way", "mon/a.jsonl", "--format=csv", "--output=mon")
	expectText(t, "mon/a.csv", "mine")
}

func TestAFolderThatWasWorkedInIsKeptWhenItIsMadeAgain(t *testing.T) {
	d := exportDesk(t)
	video := "--video=" + cliptest.Folder(t, "frames", 1)
	again := func(on int, want string) {
		t.Helper()
		d.track(0, want, cliptest.Write(t, "a.jsonl", linesText(square(0, on))), "--format=yolo,png", video)
	}
	again(0, "1 done\n$")
	d.track(0, "1 done\n$", "a.jsonl", "--format=mot", video) // which writes the record again
	cliptest.Write(t, "exports/a.yolo/runs/best.pt", []byte("weights"))
	again(1, "a.yolo had been changed, so what it held is kept as a.yolo.old\n")
	cliptest.Write(t, "exports/a.yolo/labels/0.txt", []byte("corrected"))
	again(2, "kept as a.yolo.old2\n")
	again(3, "1 done\n$")
	expectFiles(t, "exports", "a", "a.mot.txt", "a.yolo", "a.yolo.old", "a.yolo.old2")
	expectFiles(t, "exports/a.yolo", "data.yaml", "images", "labels")
	expectText(t, "exports/a.yolo.old/runs/best.pt", "weights")
	expectText(t, "exports/a.yolo.old2/labels/0.txt", "corrected")
}

func TestExportKeepsTheOrderOfLongCVATTracks(t *testing.T) {
	d := exportDesk(t)
	const frames = 1000 // a track of these goes to disk in several parts
	var lines []mask.Frame
	for n := range frames {
		lines = append(lines, tracked(n, mask.Object{ID: 1, Mask: filled(image.Rect(0, 0, 2, 2))}, mask.Object{ID: 2, Mask: filled(image.Rect(4, 4, 6, 6))}))
	}
	d.track(0, "1 done", cliptest.Write(t, "long.jsonl", linesText(lines...)), "--format=cvat")
	shapes := strings.Split(string(read(t, "exports/long.cvat.xml")), "<polygon ")[1:]
	for i, shape := range shapes {
		if len(shapes) != 2*frames || !strings.HasPrefix(shape, fmt.Sprintf(`frame="%d" `, i%frames)) || !strings.Contains(shape, fmt.Sprintf(`points="%d,`, i/frames*4)) {
			t.Fatalf("of %d shapes, number %d is %s", len(shapes), i, shape)
		}
	}
}
