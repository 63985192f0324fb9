package pipelines_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/engine/mask"
)

// gst-launch-1.0 would misread this in a location. Its last letter is Latin-1's é.
const oddName = "\"Bo's\" a\\b ! c\t\xe9"

func (r rig) read(path string) []byte {
	r.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		r.Fatal(err)
	}
	return data
}

// copy puts a file into the rig's folder under another name.
func (r rig) copy(from, name string) string {
	r.Helper()
	path := filepath.Join(r.dir, name)
	if err := os.WriteFile(path, r.read(from), 0o644); err != nil {
		r.Fatal(err)
	}
	return path
}

func TestExamplesTakeAnyFileName(t *testing.T) {
	r := newRig(t)
	video, commands := r.copy(r.video, oddName+".mp4"), r.copy("two-cameras.jsonl", oddName+".commands")
	stem := filepath.Join(r.dir, oddName)
	r.run("./one-box.sh", video, seeds, stem+".jsonl", r.model)
	r.run("./replay.sh", video, stem+".jsonl", stem+".drawn.mp4")
	r.run("./two-cameras.sh", video, video, commands, stem, r.model, "strict=true")

	for _, name := range []string{oddName + ".jsonl", oddName + "/yard.jsonl"} {
		if results := readLines[mask.Frame](r, name); len(results) != frames || len(results[2].Objects) == 0 {
			t.Errorf("%q has %+v", name, results)
		}
	}
	for _, path := range []string{stem + ".drawn.mp4", stem + "/door.mp4"} {
		if !bytes.Contains(r.read(path), []byte("moov")) {
			t.Errorf("%q is not a finished MP4", path)
		}
	}
}

func TestExamplesNeverWriteOverAnInput(t *testing.T) {
	r := newRig(t)
	door, lines := r.copy(r.video, "door.mp4"), r.copy("two-cameras.jsonl", "events.jsonl")
	for _, args := range [][]string{
		{"./one-box.sh", door, seeds, door, r.model},
		{"./replay.sh", door, lines, door},
		{"./replay.sh", door, lines, lines},
		{"./two-cameras.sh", door, r.video, "two-cameras.jsonl", r.dir, r.model},
		{"./two-cameras.sh", r.video, r.video, lines, r.dir, r.model},
	} {
		if output, err := r.try(args[0], args[1:]...); err == nil || !strings.Contains(output, "name another") {
			t.Errorf("%q gives %v:\n%s", args, err, output)
		}
		if !bytes.Equal(r.read(door), r.read(r.video)) || !bytes.Equal(r.read(lines), r.read("two-cameras.jsonl")) {
			t.Fatalf("%q has changed an input", args)
		}
	}
}

func TestExamplesRefuseAnEmptyVideo(t *testing.T) {
	r := newRig(t)
	empty, earlier := r.copy(os.DevNull, "empty.mp4"), r.copy(r.video, "door.mp4")
	for _, args := range [][]string{
		{"./one-box.sh", empty, seeds, earlier, r.model},
		{"./replay.sh", empty, "two-cameras.jsonl", earlier},
		{"./two-cameras.sh", r.video, empty, "two-cameras.jsonl", r.dir, r.model},
		{"./blur-people.sh", empty, earlier, r.model},
	} {
		if output, err := r.try(args[0], args[1:]...); err == nil || !regexp.MustCompile(`empty.mp4(: the file)? is empty`).MatchString(output) {
			t.Errorf("%q gives %v:\n%s", args, err, output)
		}
		if !bytes.Equal(r.read(earlier), r.read(r.video)) {
			t.Fatalf("%q has changed an earlier output", args)
		}
	}
}

func TestExamplesTakeTenBitVideo(t *testing.T) {
	r := newRig(t)
	r.launch(fmt.Sprintf("videotestsrc num-buffers=%d ! video/x-raw,format=I420_10LE,width=162,height=90", frames)+
		" ! x264enc ! mp4mux ! filesink", "location="+r.video)
	if _, results := r.oneBox(); len(results) != frames || len(results[frames-1].Objects) != 2 {
		t.Errorf("the results are %+v", results)
	}
	r.run("./replay.sh", r.video, filepath.Join(r.dir, "masks.jsonl"), filepath.Join(r.dir, "drawn.mp4"))
	r.run("./two-cameras.sh", r.video, r.video, "two-cameras.jsonl", r.dir, r.model, "strict=true")
}
