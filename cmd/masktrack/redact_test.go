//go:build !nogstreamer

package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"masktrack/cmd/masktrack/internal/redact"
	"masktrack/cmd/masktrack/internal/track"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

// A redactDesk runs redact with a finder that takes the blue square for a person.
type redactDesk struct {
	desk
	finder string
	looks  *atomic.Int32
}

func newRedactDesk(t *testing.T) redactDesk {
	d := redactDesk{desk: newDesk(t), looks: new(atomic.Int32)}
	d.verb = "redact"
	d.finder = "--finder=" + groundtest.OpenAI(t, "1000", func(_ context.Context, q groundtest.Question) []groundtest.Thing {
		d.looks.Add(1)
		b, size := blueIn(q.Image), q.Image.Bounds().Size()
		if b.Empty() || q.Phrase != "person" {
			return nil
		}
		x, y := float64(size.X), float64(size.Y)
		return []groundtest.Thing{{Box: [4]float64{float64(b.Min.X) / x, float64(b.Min.Y) / y, float64(b.Max.X) / x, float64(b.Max.Y) / y}}}
	})
	return d
}

func (d redactDesk) redact(status int, pattern string, args ...string) {
	d.t.Helper()
	d.track(status, pattern, append(args, d.finder, "--style=blackout")...)
}

// blueIn is the box round what shows of the square.
func blueIn(img image.Image) (box image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if cliptest.Near(img.At(x, y), cliptest.Blue) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func expectNobody(t *testing.T, path string, frames int) []*image.RGBA {
	t.Helper()
	played := cliptest.Play(t, path)
	if len(played) != frames {
		t.Fatalf("%s has %d frames, want %d", path, len(played), frames)
	}
	for n, frame := range played {
		if b := blueIn(frame); !b.Empty() {
			t.Errorf("on frame %d of %s, the square shows at %v", n, path, b)
		}
	}
	return played
}

// plant replaces the masks that a run has left with ones that are known, whatever the model.
func plant(t *testing.T, path string, objects func(n int) []mask.Object) {
	t.Helper()
	var lines []byte
	for n, f := range readLines[mask.Frame](t, path) {
		f.Objects, f.Unsure = objects(n), nil
		lines = append(f.AppendJSON(lines), '\n')
	}
	cliptest.Write(t, path, lines)
}

var corner = image.Rect(0, 0, 24, 24)

func isBlack(img image.Image, x, y int) bool { return cliptest.Near(img.At(x, y), color.Black) }

func TestRedactHidesPeopleAndShowsOnlyTheCopyOnItsPage(t *testing.T) {
	d := newRedactDesk(t)
	input := cliptest.Video(t, `<script>"a&b.mp4`, 12, mp4)
	d.redact(0, "12 frames, in out.mp4, out.review/.*1 done", input, "--output=out.mp4")
	expectNobody(t, "out.mp4", 12)
	expectFiles(t, ".", input, "out.mp4", "out.review")

	base := "out.review/" + strings.TrimSuffix(input, ".mp4")
	plant(t, base+".jsonl", func(n int) []mask.Object {
		objects := []mask.Object{{ID: 7, Name: "<b>Zoë", Mask: filled(cliptest.Square(n))}}
		if n >= 4 {
			objects = append(objects, mask.Object{ID: 8, Name: "late", Mask: filled(corner)})
		}
		return objects
	})
	d.redact(0, "1 done", input, "--output=out.mp4")
	if frames := expectNobody(t, "out.mp4", 12); !cliptest.Near(frames[3].At(5, 5), cliptest.Corner) || !isBlack(frames[4], 5, 5) {
		t.Error("the frames do not have their own masks")
	}
	page := string(read(t, base+".html"))
	if strings.Contains(page, "<script") || strings.Contains(page, "<b>Zoë") || strings.Contains(page, "ZgotmplZ") {
		t.Errorf("the page is not properly escaped:\n%s", page)
	}
	if !regexp.MustCompile(`(?s)Frame 3</b> at 0:00.12.*Here: id 7\..*id 8 has its first mask on the next frame.*Here: id 7, id 8.*&lt;b&gt;Zoë`).MatchString(page) {
		t.Errorf("the page does not say why and who:\n%s", page)
	}
	pictures := regexp.MustCompile(`src="data:image/jpeg;base64,([^"]+)"`).FindAllStringSubmatch(page, -1)
	for _, picture := range pictures {
		data, err := base64.StdEncoding.DecodeString(html.UnescapeString(picture[1]))
		must(t, err)
		img, err := jpeg.Decode(bytes.NewReader(data))
		if must(t, err); !blueIn(img).Empty() || !cliptest.Near(img.At(150, 10), cliptest.Ground) {
			t.Error("a picture on the page is not the copy's")
		}
	}
	if len(pictures) != 3 {
		t.Errorf("the page has %d pictures", len(pictures))
	}
}

func TestRedactAddsAndFreesWithoutLookingAgain(t *testing.T) {
	d := newRedactDesk(t)
	args := []string{cliptest.Video(t, "a.mp4", 4, mp4), "--output=out"}
	with := func(more ...string) []string { return append(more, args...) }
	commands := func(lines string) []string {
		return with("--commands", cliptest.Write(t, "mend.jsonl", []byte(lines)))
	}
	d.redact(0, "1 done", args...)
	looks := d.looks.Load()
	plant(t, "out/review/a.jsonl", func(n int) []mask.Object {
		return []mask.Object{{ID: 1, Name: "person-1", Mask: filled(cliptest.Square(n))}, {ID: 2, Name: "person-2", Mask: filled(corner)}}
	})
	d.redact(1, "ids may have changed", with("--except=id:1")...)
	expectNobody(t, "out/a.mp4", 4)

	for _, freeing := range [][]string{with("--except=id:1"), commands("\ufeff" + `{"op":"free","name":"person-1","camera":"a"}` + "\r\n\r\n")} {
		d.redact(0, "1 done", append(freeing, "--region=0,60,30,200")...)
		frame := cliptest.Play(t, "out/a.mp4")[2]
		if !cliptest.Near(frame.At(36, 52), cliptest.Blue) || !isBlack(frame, 5, 5) || !isBlack(frame, 20, 68) {
			t.Errorf("with %q, the square must show, but neither its part in the region nor the corner", freeing)
		}
	}
	d.redact(1, `there is no "id:9" to free`, commands(`{"op":"free","id":9}`)...)
	expectNobody(t, "out/a.mp4", 4)

	seed, err := maskSeed("missed", image.Rect(120, 10, 150, 40), 2).MarshalJSON()
	must(t, err)
	d.redact(0, "1 done", commands(string(seed))...)
	if !isBlack(expectNobody(t, "out/a.mp4", 4)[2], 135, 25) {
		t.Error("the one who was added shows")
	}
	for n, f := range readLines[mask.Frame](t, "out/review/.added/a.jsonl")[:2] {
		if len(f.Objects) != 1 || f.Objects[0].Mask == nil && len(f.Unsure) == 0 {
			t.Errorf("the seed is not traced back to frame %d", n)
		}
	}
	if d.looks.Load() != looks {
		t.Error("the first pass was made again")
	}

	before := read(t, "out/a.mp4")
	for lines, want := range map[string]string{
		`{"op":"seed","box":[1,1,9,9],"frame":99}`:                         "the input ended before.*1 failed",
		"\n" + `{"op":"seed"}`:                                             "mend.jsonl line 2",
		strings.Repeat(`{"op":"seed","name":"a","box":[1,1,9,9]}`+"\n", 2): "seeded twice",
		`{"op":"free"}`:                       "either an id or a name",
		`{"op":"free","id":1,"frame":2}`:      "unknown field",
		`{"op":"free","id":1,"camera":"b"}`:   `no input is named "b"`,
		`{"op":"rename","name":"a","to":"b"}`: "not rename",
	} {
		d.redact(1, want, commands(lines)...)
	}
	d.redact(1, "ids may have changed", args[0], "--output=elsewhere.mp4", "--except=id:1")
	mixed := cliptest.Folder(t, "mixed", 1)
	cliptest.Write(t, filepath.Join(mixed, "clip.MOV"), []byte("video"))
	d.redact(1, `"clip.MOV" is not one`, mixed, "--output=mixed.mp4")
	d.redact(1, "outside the picture, which is 160x96", with("--region=200,0,300,50")...)
	other := cliptest.Video(t, "b.mp4", 1, mp4)
	d.redact(1, "could be for 2 inputs", append(commands(`{"op":"free","id":1}`), other)...)
	d.redact(2, "someone else in each input", with(other, "--except=id:1")...)

	lines := bytes.SplitAfter(read(t, "out/review/a.jsonl"), []byte("\n"))
	for frame, kept := range map[int][][]byte{3: lines[:3], 1: {lines[0], lines[2], lines[3]}} {
		cliptest.Write(t, "out/review/a.jsonl", bytes.Join(kept, nil))
		d.redact(1, fmt.Sprint("does not fit the input at frame ", frame), args...)
	}
	if !bytes.Equal(read(t, "out/a.mp4"), before) {
		t.Error("a run that failed has changed the copy")
	}
}

func TestRedactTakesStillsAndFolders(t *testing.T) {
	d := newRedactDesk(t)
	inputs := []string{cliptest.Photo(t, "photo.jpg", 6), cliptest.PNG(t, "shot.png", cliptest.Frame(3)), cliptest.Folder(t, "walk", 3)}
	d.redact(0, "3 done", append(inputs, "--output=out")...)
	expectFiles(t, "out", "photo.jpg", "shot.png", "walk.mp4", "review")
	expectNobody(t, "out/shot.png", 1)
	expectNobody(t, "out/walk.mp4", 3)
	if size := expectNobody(t, "out/photo.jpg", 1)[0].Rect.Size(); size != image.Pt(cliptest.Height, cliptest.Width) {
		t.Errorf("the photo is %v, and not upright", size)
	}
	if regexp.MustCompile("Exif|xmp").Match(read(t, "out/photo.jpg")) {
		t.Error("the photo has kept its tags")
	}
	d.redact(0, "nobody was found", "shot.png", "--follow=yeti", "--output=same.png")
	if d := cliptest.Difference(cliptest.Play(t, "same.png")[0], cliptest.Frame(3)); d != 0 {
		t.Errorf("a picture with nobody in it has changed by %v levels", d)
	}
}

func TestRedactLosesNothing(t *testing.T) {
	d := newRedactDesk(t)
	input := cliptest.Video(t, "a.mp4", 2, mp4)
	original := read(t, input)
	must(t, os.Symlink(input, "link.mp4"))
	for _, output := range []string{input, "link.mp4", "."} {
		d.redact(1, "is an input, and would be written over", input, "--output", output)
	}
	d.redact(1, "is in the way", input, "--output", cliptest.Write(t, "other.mp4", original))
	if !bytes.Equal(read(t, input), original) || !bytes.Equal(read(t, "other.mp4"), original) || d.looks.Load() > 0 {
		t.Error("a file was written over, or the refusal came late")
	}

	whole := cliptest.FFmpeg(t, "whole.mp4", "PATTERN=s=160x96:d=1 -pix_fmt yuv420p -g 1 -movflags faststart")
	data := read(t, whole)
	cliptest.Write(t, "short.mp4", data[:len(data)*2/3])
	d.redact(1, "1 done, 4 failed", "short.mp4", cliptest.ZeroEnd(t, whole), cliptest.Write(t, "empty.mp4", nil), "absent.mp4", input,
		"--follow=yeti", "--output=out")
	expectFiles(t, "out", "a.mp4", "review")

	for want, args := range map[string][]string{
		"say where the copy goes": {input},
		"must end in .mp4":        {input, "--output=b.mov"},
		"there are 2 inputs":      {input, whole, "--output=b.mp4"},
		"is for recordings":       {"rtsp://127.0.0.1:1/live", "--output=out"},
		"--follow is empty":       {input, "--output=out", "--follow="},
		"--except has all":        {input, "--output=out", "--except=person"},
		"RIGHT beyond LEFT":       {input, "--output=out", "--region=10,10,5,20"},
		"blur, pixelate or black": {input, "--output=out", "--style=tint"},
	} {
		d.track(2, want, args...)
	}
}

func TestRedactLeavesNoHalfFileWhenItIsStopped(t *testing.T) {
	d := newRedactDesk(t)
	inputs, o, err := parseRedact(d.args([]string{cliptest.Video(t, "a.mp4", 8, mp4), "--output=out", d.finder, "--follow=yeti"})[1:], console{io.Discard, io.Discard})
	must(t, err)
	for _, stopIn := range []string{"finding", "writing"} {
		ctx, stop := context.WithCancel(t.Context())
		var stage string
		o.Stage, o.Ended = func(name string) { stage = name }, func(track.Outcome) {}
		o.Progress = func(p track.Progress) {
			if stage == stopIn && p.Frames == 4 {
				d.redact(1, "another run is writing", "a.mp4", "--output=out")
				stop()
			}
		}
		outcomes, err := redact.Run(ctx, inputs, o)
		if stop(); err != nil || len(outcomes) != 1 || outcomes[0].State != track.Interrupted {
			t.Errorf("stopped while %s, it gave %v and %v", stopIn, outcomes, err)
		}
		expectFiles(t, "out", "review")
	}
	expectFiles(t, "out/review", ".lock", "a.jsonl")
}
