package track

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/driver"
)

// edition begins every fingerprint. It is not the release's number: changing it has all finished inputs tracked again.
const edition = "0.1.0"

// takeFingerprints sums up all that decides a job's results. The device, which changes only their rounding, is left out.
func (j *job) takeFingerprints() error {
	e := j.Engine
	options := struct { // as folders hold them: an option that is added must leave the sum alone while it is not given
		Lasting   bool
		DropAfter time.Duration
		Hold      time.Duration
		FillHoles int
		NoOverlap bool
		Priority  float64
	}{Hold: j.Camera.Hold, FillHoles: j.Camera.FillHoles, NoOverlap: j.Camera.NoOverlap}
	settings, err := json.Marshal([]any{edition, e.Precision, j.search, e.InputSize, options, j.commands, j.Both, j.Frames, j.Interval})
	if err != nil {
		return err
	}
	var rest []byte
	if j.Privacy == driver.Hiding {
		rest = fmt.Appendln(rest, "hiding", e.MaxObjects) // those beyond it have boxes, and no ids
	}
	if j.LookBack > 0 {
		rest = fmt.Appendln(rest, j.LookBack)
	}
	files := j.Files
	if weights := filepath.Join(e.Model, "model.safetensors"); exists(weights) {
		files = append(slices.Clone(files), weights)
	} else {
		rest = fmt.Appendln(rest, e.Model)
	}
	if path, own := strings.CutPrefix(j.Finder.Finder, "onnx:"); own && j.finds() {
		files = append(slices.Clone(files), path)
	}
	described, err := describeFiles(files)
	if err != nil {
		return err
	}
	sum := func(finder string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s%s%s", settings, finder, rest, described)))
	}
	now, then := j.finderLines()
	j.fingerprint, j.formerly = sum(now), sum(then)
	return nil
}

// describeFiles is text that changes when any of them does.
func describeFiles(paths []string) (text []byte, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendln(text, info.Name(), info.Size(), info.ModTime().UnixNano())
	}
	return text, nil
}

// finderLines says what is looked for and by whom, as this release puts it and as 0.1 did. There "builtin" was always
// OWL-ViT, and the default of tiles was 1. What DETR answers was never done by 0.1, so both lines are then the same.
func (j *job) finderLines() (now, then string) {
	if !j.finds() {
		return "", ""
	}
	line := func(finder string, tiles int) string {
		return fmt.Sprintf("%q %d %q %v %v\n", finder, tiles, j.Follow, j.Confidence, j.Every)
	}
	finder := j.Finder.Finder
	now = "finder " + line(finder, j.Finder.Tiles)
	switch {
	case finder == engine.DefaultFinder+":"+engine.DefaultDetector:
		finder = engine.DefaultFinder
	case finder == engine.DefaultFinder && slices.ContainsFunc(j.phrases(), func(p string) bool { return engine.DetectorFor(p) != engine.DefaultDetector }):
		return now, now
	}
	return now, line(finder, max(j.Finder.Tiles, 1))
}

// phrases lists all that a job looks for.
func (j *job) phrases() []string {
	all := slices.Clone(j.Follow)
	for _, c := range j.commands {
		phrases, _ := command.Phrases("text", c.Text) // it was checked when the command was read
		all = append(all, phrases...)
	}
	return all
}
