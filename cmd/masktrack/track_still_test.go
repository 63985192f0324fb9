//go:build !nogstreamer

package main

import (
	"slices"
	"testing"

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
