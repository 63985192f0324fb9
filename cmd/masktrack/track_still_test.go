//go:build !nogstreamer

package main

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

type candidate struct {
	Frame              int
	Name               string
	Chosen             bool
	Quality, Stability float32
	Area               int
	Mask               *mask.RLE
}

const anything = `{"op":"everything","grid":2,"quality":0,"stability":0,"nms":1,`

func TestTrackWritesAllOfAStillsCandidates(t *testing.T) {
	d := newDesk(t)
	cliptest.Write(t, cliptest.Photo(t, "photo.jpg", 1)+".commands.jsonl", []byte(`
		{"op":"seed","name":"gone","points":[[5,5]]}
		{"op":"seed","name":"in steps","points":[[20,60]]}
		{"op":"refine","name":"in steps","points":[[90,20]],"labels":[0]}
		{"op":"seed","name":"at once","points":[[20,60],[90,20]],"labels":[1,0]}
		{"op":"drop","name":"gone"}
		{"op":"seed","points":[[160,5]]}
		{"op":"seed","points":[[5,5]],"frame":1}
		{"op":"refine","name":"gone","points":[[5,5]]}
		`+anything+`"limit":3}`))
	d.track(1, `line 7: points\[0\].*line 8: .*only frame 0.*line 9: .*needs the name`, "photo.jpg", "--format=jsonl,png")
	expectFiles(t, "tracks", "photo", "photo.jsonl", "photo.candidates.jsonl")
	objects, all := readLines[mask.Frame](t, "tracks/photo.jsonl")[0].Objects, readLines[candidate](t, "tracks/photo.candidates.jsonl")
	if len(objects) != 2+3 || len(all) != 2*4+3 || objects[4].Name != "object-6" || objects[0].Quality != objects[1].Quality {
		t.Fatalf("there are %d candidates, for %+v", len(all), objects)
	}
	for i, c := range slices.DeleteFunc(all, func(c candidate) bool { return !c.Chosen }) {
		m, err := c.Mask.Mask()
		if o := objects[i]; err != nil || c.Name != o.Name || c.Quality != o.Quality || c.Area != m.Area || mask.IoU(m, o.Mask) < 1 {
			t.Errorf("the chosen candidate %+v is not %+v", c, o)
		}
	}
}

func TestTrackGivesAStillTheSameMasksWhateverElseIsInTheRun(t *testing.T) {
	d := newDesk(t)
	config := d.model + "/config.json" // at the miniature's own size, near has no smaller picture to choose
	cliptest.Write(t, config, bytes.Replace(read(t, config), []byte(`"image_size": 64`), []byte(`"image_size": 128`), 1))
	photo, clip := cliptest.Photo(t, "IMG.JPG", 1), cliptest.Video(t, "IMG.MOV", 2, mp4)
	d.track(0, "2 done", boxSeed, clip, photo)
	expectFiles(t, "tracks", "IMG.JPG.jsonl", "IMG.JPG.candidates.jsonl", "IMG.MOV.jsonl")
	d.track(0, "1 already done", boxSeed, photo)
	for _, search := range []string{"whole", "near"} {
		d.track(0, "2 done", boxSeed, clip, photo, "--search", search, "--output", search)
	}
	same := func(search, file string) bool { return bytes.Equal(read(t, "tracks/"+file), read(t, search+"/"+file)) }
	if !same("whole", "IMG.JPG.jsonl") || same("near", "IMG.JPG.jsonl") || !same("near", "IMG.MOV.jsonl") {
		t.Error("by default the picture should be seen as with whole, and the video as with near")
	}
}

func TestTrackCleansAStillsObjectsAndNotItsCandidates(t *testing.T) {
	d := newDesk(t)
	ring := filled(image.Rect(10, 10, 50, 50))
	ring.Pix[5*40+5] = 0
	holed := command.Command{Op: command.Seed, Name: "whole", Mask: new(mask.New(ring.Box, ring.Pix).RLE(cliptest.Width, cliptest.Height))}
	writeCommands(t, cliptest.Photo(t, "photo.jpg", 1), holed, maskSeed("part", image.Rect(30, 30, 40, 40), 0))
	for flag, want := range map[string]int{"--jobs=1": 1599, "--fill-holes=1": 1600, "--no-overlap": 1499} {
		d.track(0, "1 done", "photo.jpg", flag)
		o, all := readLines[mask.Frame](t, "tracks/photo.jsonl")[0].Objects, readLines[candidate](t, "tracks/photo.candidates.jsonl")
		if o[0].Mask.Area != want || o[1].Mask.Area != 100 || all[0].Area != 1599 {
			t.Errorf("with %s the areas are %d and %d, and the first candidate's %d", flag, o[0].Mask.Area, o[1].Mask.Area, all[0].Area)
		}
	}
}

func TestTrackSaysWhenEverythingFindsNothing(t *testing.T) {
	d := newDesk(t)
	cliptest.Write(t, "all.jsonl", []byte(`{"op":"everything","grid":1,"min_area":99999}`))
	d.track(0, `(all.jsonl line 1: no mask passed.*){2}2 done`, cliptest.Photo(t, "photo.jpg", 1), cliptest.Folder(t, "clip", 1), "--commands=all.jsonl")
}

func TestTrackFollowsTheBestOfEverythingBothWays(t *testing.T) {
	d := newDesk(t)
	cliptest.Write(t, cliptest.Folder(t, "clip", 4)+".commands.jsonl", []byte(anything+`"track":2,"frame":2}`+"\n"+anything+`"limit":3,"frame":3}`))
	d.track(0, "4 frames", "clip", "--direction=both")
	for _, f := range readLines[mask.Frame](t, "tracks/clip.jsonl") {
		if len(f.Objects) != 2 || f.Objects[1].Name != "object-2" {
			t.Errorf("frame %d has %+v", f.Number, f.Objects)
		}
	}
	if all := readLines[candidate](t, "tracks/clip.candidates.jsonl"); len(all) != 5 || all[1].Name != "object-2" || all[2].Chosen || all[2].Frame != 3 {
		t.Errorf("the candidates are %+v", all)
	}
}
