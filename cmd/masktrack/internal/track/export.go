package track

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
)

// ExportOptions say what to make of files of result lines.
type ExportOptions struct {
	Options // only its Output, Formats, Zones, Interval, Jobs, Progress and Ended count

	Video      string // that the lines are of; may be empty
	Camera     string // if set, others are left out
	AlignStart bool   // the video began with the first line, whatever their times
}

// Export writes outputs from result lines, for each run of each camera in them. It keeps its own records in the output
// folder, so it replaces nothing that Run wrote there.
func Export(ctx context.Context, paths []string, o ExportOptions) ([]Outcome, error) {
	video, err := findVideo(o.Video)
	if err != nil {
		return nil, fmt.Errorf("--video %s: %w", video.Label, err)
	}
	store, err := openStore(o.Output, true)
	if err != nil {
		return nil, err
	}
	defer store.close()
	r := &run{Options: o.Options, store: store}
	var jobs []*job
	var classes export.Classes
	seen := map[string]bool{}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // opening it will say what is wrong
		besides := strings.HasSuffix(path, CommandsSuffix) || strings.HasSuffix(path, export.Candidates.Suffix(footage.Video))
		if seen[absolute] || besides && len(paths) > 1 { // as FOLDER/*.jsonl brings them along
			continue
		}
		seen[absolute] = true
		takes, err := split(ctx, path, o.Camera, store.work, &classes)
		if err != nil {
			r.end(&job{Input: footage.Input{Label: path}}, err)
		}
		for _, t := range takes {
			j := &job{run: r, Input: footage.Input{Label: path + t.label, Stem: footage.Stem(path) + t.suffix, Path: absolute}, part: t.part, notes: t.notes}
			j.from, j.fingerprint = &source{t.file.Name(), video, true, o.AlignStart}, fmt.Sprintf("%x", t.sum.Sum(nil))
			jobs = append(jobs, j)
		}
	}
	if video != nil && len(jobs) > 1 {
		return nil, fmt.Errorf("--video is one camera's run, but there are %d, such as %s and %s: choose by --camera, or cut the file", len(jobs), jobs[0].Label, jobs[1].Label)
	} else if len(jobs)+len(r.outcomes) == 0 {
		return nil, errors.New("those files have commands or candidates: name files of result lines")
	}
	for _, j := range jobs {
		if j.formats, j.clip.Classes = o.Formats, classes.Names; video != nil {
			j.formats, j.Kind, j.Files = export.WithFrames(o.Formats), video.Kind, video.Files
		} else if slices.Contains(o.Formats, export.COCO) {
			j.notes = append(j.notes, "there is no --video, so the frames that COCO names are not written")
		}
	}
	store.name(jobs)
	inputs := append(slices.Clone(paths), o.Video)
	r.work(ctx, r.prepareAll(jobs, func(j *job) error { return j.prepareExport(inputs) }))
	return r.outcomes, nil
}

// findVideo returns nil for no path.
func findVideo(path string) (*footage.Input, error) {
	if path == "" {
		return nil, nil
	}
	video, err := footage.Find(path)
	if video.Kind == footage.Live {
		err = cmp.Or(err, errors.New("it is a camera: give a recording"))
	}
	return &video, err
}

// prepareExport adds all else that decides the outputs to the sum of the lines, and leaves the formats that are to be written.
func (j *job) prepareExport(inputs []string) error {
	files, err := describeFiles(j.Files)
	if err != nil {
		return err
	}
	j.fingerprint = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(files, j.fingerprint, j.from.alignStart, j.Interval, j.clip.Classes)))
	j.formerly, j.formats = j.fingerprint, j.withCounts(j.formats)
	if j.formats = j.store.lacking(j); len(j.formats) == 0 {
		return errFinished
	}
	for _, format := range j.formats {
		output := filepath.Join(j.store.folder, j.file(format))
		if i := slices.IndexFunc(inputs, func(input string) bool { return holds(output, input) }); i >= 0 {
			return fmt.Errorf("%s is an input, and would be written over: choose another --output", inputs[i])
		}
	}
	return nil
}

// holds reports whether a file or folder is at a path, or anywhere below it.
func holds(path, file string) bool {
	outer, err := os.Stat(path)
	if err != nil || file == "" {
		return false
	}
	file, _ = filepath.Abs(file) // it has been opened
	file, _ = filepath.EvalSymlinks(file)
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if info, err := os.Stat(file); err == nil && os.SameFile(outer, info) {
			return true
		}
	}
	return false
}
