//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

func TestTrackWritesEachFormat(t *testing.T) {
	d := newDesk(t)
	const name = `a "clip" ! fakesink %d`
	input, part := cliptest.Video(t, name+".mp4", 6, mp4), image.Rect(100, 60, 110, 70)
	writeCommands(t, input, maskSeed("../../part", part, 2), maskSeed(`=SUM(1,"2")`, image.Rect(80, 40, 140, 90), 2))
	d.track(0, `^done .*: 6 frames, in tracks/.*\n1 input: 1 done\n$`, input, "--format=jsonl,csv,overlay,png")
	expectFiles(t, ".", input, input+".commands.jsonl", "tracks")
	expectFiles(t, "tracks", name, name+".jsonl", name+".csv", name+".overlay.mp4")
	expectFiles(t, "tracks/"+name, "00000.png", "00001.png", "00002.png", "00003.png", "00004.png", "00005.png")

	lines := readLines[mask.Frame](t, "tracks/"+name+".jsonl")
	if f := lines[2]; len(lines) != 6 || len(lines[1].Objects) != 0 || f.Camera != name || f.PTS != 80*time.Millisecond || f.Objects[0].Mask.Box != part {
		t.Errorf("of %d lines, the third is %+v", len(lines), f)
	}
	rows, err := csv.NewReader(bytes.NewReader(read(t, "tracks/"+name+".csv"))).ReadAll()
	must(t, err)
	row := slices.Delete(rows[2], 6, 8) // the scores
	if want := name + `|2|80000000|2|'=SUM(1,"2")|true|80|40|140|90|110.00|65.00|3000|`; len(rows) != 1+2*4 || strings.Join(row, "|") != want {
		t.Errorf("of %d rows, the third is %q", len(rows), row)
	}
	labels := readPNG(t, "tracks/"+name+"/00002.png").(*image.Paletted)
	for at, index := range map[image.Point]uint8{{79, 40}: 0, {80, 40}: 2, {139, 89}: 2, {100, 60}: 1, {110, 60}: 2} {
		if got := labels.ColorIndexAt(at.X, at.Y); got != index {
			t.Errorf("the label at %v is %d, not %d", at, got, index)
		}
	}
	if p := labels.Palette; p[1] != (color.RGBA{128, 0, 0, 255}) || p[2] != (color.RGBA{0, 128, 0, 255}) || p[255] != (color.RGBA{224, 224, 192, 255}) {
		t.Errorf("the palette is not that of DAVIS: %v", p)
	}
	frames, _ := readVideo(t, "tracks/"+name+".overlay.mp4")
	plain := func(n, x, y int) bool { return cliptest.Near(frames[n].At(x, y), cliptest.Frame(n).At(x, y)) }
	if len(frames) != 6 || !plain(1, 128, 80) || plain(2, 128, 80) || !plain(2, 30, 60) || !plain(2, 10, 10) {
		t.Errorf("the overlay's %d frames are not painted just where the masks are", len(frames))
	}
}

func TestTrackKeepsNamesAsTextInCSV(t *testing.T) {
	d := newDesk(t)
	names := map[string]string{"=a": "'=a", "+a": "'+a", "-1": "'-1", "@a": "'@a", "\t=a": "'\t=a", "'a": "''a", "a=b": "a=b", "é,\n": "é,\n"}
	for name, want := range names {
		writeCommands(t, cliptest.Folder(t, "=frames", 1), maskSeed(name, cliptest.Square(0), 0))
		d.track(0, "1 done", "=frames", "--format=csv")
		rows, err := csv.NewReader(bytes.NewReader(read(t, "tracks/=frames.csv"))).ReadAll()
		if err != nil || rows[1][0] != "'=frames" || rows[1][4] != want {
			t.Errorf("%q gave %q, %v", name, rows, err)
		}
	}
}

func TestTrackKeepsAVariableRate(t *testing.T) {
	d := newDesk(t)
	want := cliptest.VariableRate(t, "screen.mp4")
	cliptest.Write(t, "screen.mp4.commands.jsonl", []byte(`{"op":"seed","box":[100,4,120,20],"pts":1200000000}`))
	for _, direction := range []string{"forward", "both"} {
		d.track(0, "20 frames", "screen.mp4", "--format=jsonl,overlay", "--direction", direction)
		var times []time.Duration
		lines := readLines[mask.Frame](t, "tracks/screen.jsonl")
		for _, f := range lines {
			times = append(times, f.PTS)
		}
		frames, shown := readVideo(t, "tracks/screen.overlay.mp4")
		if !slices.Equal(times, want) || !slices.Equal(shown, want) {
			t.Errorf("%s: the lines are at %v and the overlay's frames at %v, want %v", direction, times, shown, want)
		}
		if direction == "both" {
			continue
		}
		if len(lines[6].Objects) != 0 || len(lines[7].Objects) != 1 {
			t.Error("the seed was not on frame 7")
		}
		for n, img := range frames[:7] {
			if left := cliptest.Square(n).Min.X; img.RGBAAt(left, 60).R > 80 || img.RGBAAt(left-1, 60).R < 80 {
				t.Errorf("the overlay's frame %d is not the input's", n)
			}
		}
	}
}

func TestTrackPadsAnOverlayWithOddSides(t *testing.T) {
	d := newDesk(t)
	for n := range 3 {
		cliptest.PNG(t, fmt.Sprintf("odd/f%d.png", n), cliptest.Frame(n).SubImage(image.Rect(0, 0, 101, 85)))
	}
	d.track(0, "3 frames", "odd/", boxSeed, "--seed-frame=1", "--format=overlay,png", "--fps=5")
	expectFiles(t, "tracks/odd", "f0.png", "f1.png", "f2.png")
	frames, times := readVideo(t, "tracks/odd.overlay.mp4")
	if frames[0].Rect.Size() != image.Pt(102, 86) || !cliptest.Near(frames[0].At(10, 10), cliptest.Corner) || times[2] != 400*time.Millisecond {
		t.Errorf("the overlay is %v, with frames at %v", frames[0].Rect, times)
	}
}

func TestTrackGoesBackAsItWouldGoThroughTheFramesReversed(t *testing.T) {
	d := newDesk(t)
	const frames = 12
	for n := range frames {
		cliptest.PNG(t, fmt.Sprintf("reversed/%d.png", frames-1-n), cliptest.Frame(n))
	}
	corner := image.Rect(0, 0, 24, 24)
	writeCommands(t, cliptest.Folder(t, "clip", frames), maskSeed("late", cliptest.Square(8), 8), maskSeed("early", corner, 3),
		command.Command{Op: command.Drop, Name: "early", Frame: new(int64(6))}, maskSeed("early", corner, 10))
	writeCommands(t, "reversed", maskSeed("late", cliptest.Square(8), frames-1-8), maskSeed("early", corner, frames-1-3))
	d.track(0, "2 done", "clip", "reversed", "--search=whole")
	forward, reversed := readLines[mask.Frame](t, "tracks/clip.jsonl"), readLines[mask.Frame](t, "tracks/reversed.jsonl")
	d.track(0, "12 frames", "clip", "--search=whole", "--direction=both")

	var story []string
	for n, f := range readLines[mask.Frame](t, "tracks/clip.jsonl") {
		ids := ""
		for _, o := range f.Objects {
			ids += fmt.Sprint(o.ID)
			from := slices.Concat(forward[n].Objects, reversed[frames-1-n].Objects)
			want := from[slices.IndexFunc(from, func(other mask.Object) bool { return other.Name == o.Name })]
			if f.Number != int64(n) || o.Mask == nil || mask.IoU(o.Mask, want.Mask) < 1 || o.Quality != want.Quality {
				t.Errorf("line %d is of frame %d, and %s has IoU %.3f", n, f.Number, o.Name, mask.IoU(o.Mask, want.Mask))
			}
		}
		story = append(story, ids)
	}
	if got := strings.Join(story, " "); got != "12 12 12 12 12 12 2 2 2 2 23 23" {
		t.Errorf("the ids on each frame are %s", got)
	}
}

func TestTrackCorrectsTheWayBack(t *testing.T) {
	d := newDesk(t)
	const frames = 8
	for n := range frames {
		cliptest.PNG(t, fmt.Sprintf("reversed/%d.png", frames-1-n), cliptest.Frame(n))
	}
	cliptest.Folder(t, "clip", frames)
	refine := func(name string, frame int64) command.Command {
		return command.Command{Op: command.Refine, Name: name, Box: &[4]float64{20, 40, 60, 80}, Frame: &frame}
	}
	// run returns an object's result on each frame, as text.
	run := func(input, name string, commands ...command.Command) (results []string) {
		t.Helper()
		writeCommands(t, input, commands...)
		d.track(0, "1 done", input, "--search=whole", "--direction=both")
		for _, f := range readLines[mask.Frame](t, "tracks/"+input+".jsonl") {
			i := slices.IndexFunc(f.Objects, func(o mask.Object) bool { return o.Name == name })
			results = append(results, string(mask.Frame{Width: f.Width, Height: f.Height, Objects: f.Objects[i : i+1]}.AppendJSON(nil)))
		}
		return results
	}
	seed := maskSeed("a", cliptest.Square(6), 6)
	plain, want := run("clip", "a", seed), run("reversed", "a", maskSeed("a", cliptest.Square(6), frames-1-6), refine("a", frames-1-3))
	slices.Reverse(want)
	if want = append(want[:6], plain[6:]...); !slices.Equal(want[4:], plain[4:]) || want[3] == plain[3] || want[0] == plain[0] {
		t.Fatal("a correction should change its own frame and those that follow it")
	}
	for _, name := range []string{"a", ""} {
		if !slices.Equal(run("clip", "a", seed, refine(name, 3)), want) {
			t.Errorf("a refine named %q did not correct the way back", name)
		}
	}

	// With no name it goes to the object that it points at, whichever way that is going.
	other, late := maskSeed("b", image.Rect(130, 0, 160, 20), 2), maskSeed("a", cliptest.Square(4), 4)
	for name, box := range map[string][4]float64{"a": {20, 40, 60, 80}, "b": {128, 0, 160, 24}} {
		named := refine(name, 3)
		named.Box = &box
		nameless := named
		nameless.Name = ""
		if !slices.Equal(run("clip", name, other, late, nameless), run("clip", name, other, late, named)) {
			t.Errorf("a refine with no name did not go to %s", name)
		}
	}
	writeCommands(t, "clip", seed, refine("nobody", 3))
	d.track(1, `line 2: .* no object named "nobody"`, "clip", "--direction=both")
}

func TestTrackKeepsMasksApartAcrossDirections(t *testing.T) {
	d := newDesk(t)
	whole := image.Rect(0, 0, cliptest.Width, cliptest.Height)
	writeCommands(t, cliptest.Folder(t, "clip", 3), maskSeed("all", whole, 0), maskSeed("square", cliptest.Square(2), 2))
	for flag, shared := range map[string]bool{"--no-overlap=false": true, "--no-overlap": false} {
		d.track(0, "1 done", "clip", "--direction=both", flag)
		if o := readLines[mask.Frame](t, "tracks/clip.jsonl")[0].Objects; (mask.IoU(o[0].Mask, o[1].Mask) > 0) != shared {
			t.Errorf("with %s the masks have IoU %v", flag, mask.IoU(o[0].Mask, o[1].Mask))
		}
	}
}

// The seeds and the masks are where a player shows the square: the stored pictures have plain ground there.
func TestTrackFindsTheSquareInAPhonesFilesOnRealWeights(t *testing.T) {
	d := deskWith(t, enginetest.RealModel(t))
	upright := func(n int) image.Rectangle {
		s := cliptest.Square(n)
		return image.Rect(cliptest.Height-s.Max.Y, s.Min.X, cliptest.Height-s.Min.Y, s.Max.X)
	}
	cliptest.Turn(t, cliptest.Video(t, "video.mp4", 5, mp4), 1)
	cliptest.Write(t, "video.mp4.commands.jsonl", []byte(`{"op":"seed","points":[[44,24]],"frame":2}`))
	cliptest.Write(t, cliptest.Photo(t, "photo.jpg", 6)+".commands.jsonl", []byte(`{"op":"seed","points":[[44,24]]}`))
	d.track(0, "2 done", "video.mp4", "photo.jpg", "--input-size=256", "--direction=both", "--format=jsonl,overlay")
	for _, f := range slices.Concat(readLines[mask.Frame](t, "tracks/video.jsonl"), readLines[mask.Frame](t, "tracks/photo.jsonl")) {
		if iou := mask.IoU(f.Objects[0].Mask, filled(upright(int(f.Number)))); iou < 0.9 || f.Width != cliptest.Height {
			t.Errorf("%s, frame %d: IoU %.3f in a picture %d wide", f.Camera, f.Number, iou, f.Width)
		}
	}
	frames, _ := readVideo(t, "tracks/video.overlay.mp4")
	for _, img := range []image.Image{frames[0], readPNG(t, "tracks/photo.overlay.png")} {
		if !cliptest.Near(img.At(cliptest.Height-4, 20), cliptest.Corner) || cliptest.Near(img.At(36, 36), cliptest.Blue) {
			t.Error("an overlay is not upright, or its square is not painted")
		}
	}
}
