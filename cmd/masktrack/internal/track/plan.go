package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
)

// errFinished is why a job is skipped.
var errFinished = errors.New("an earlier run finished it")

// plan returns the jobs that there is work for, and ends the others.
func (r *run) plan(ctx context.Context, inputs []string) ([]*job, error) {
	var jobs []*job
	seen := map[string]bool{}
	for _, text := range inputs {
		in, err := footage.Find(text)
		key := cmp.Or(in.Path, text)
		if seen[key] || err == nil && strings.HasSuffix(in.Path, CommandsSuffix) { // as FOLDER/* brings them along
			continue
		}
		seen[key] = true
		if in.Kind == footage.Still && r.Privacy == driver.Hiding {
			in.Kind = footage.Folder // of one frame, which is searched like any other
		}
		j := &job{run: r, Input: in, unusable: err, search: r.Engine.Search}
		if in.Kind == footage.Still && j.search == "auto" && r.Engine.InputSize == 0 {
			j.search = "whole" // it is seen whole in any case, and near would only make the model's picture smaller
		}
		jobs = append(jobs, j)
	}
	if len(jobs) == 0 {
		return nil, errors.New("those are commands files: name the videos that they lie beside")
	}
	r.store.name(jobs)
	shared, err := readShared(r.CommandsFile, jobs)
	if err != nil {
		return nil, err
	}
	if r.Click {
		if err := r.click(ctx, jobs, shared); err != nil {
			return nil, err
		}
	}
	return r.prepareAll(jobs, func(j *job) error { return j.prepare(shared) }), nil
}

// prepareAll ends the jobs that fail or are finished, and returns the others.
func (r *run) prepareAll(jobs []*job, prepare func(*job) error) []*job {
	jobs = slices.DeleteFunc(jobs, func(j *job) bool {
		err := prepare(j)
		if err != nil {
			r.end(j, err)
		}
		return err != nil
	})
	for _, j := range jobs {
		if j.Kind != footage.Live {
			r.progress.Inputs++
		}
	}
	return jobs
}

// prepare gathers a job's commands, and works out what it needs.
func (j *job) prepare(shared []command.Command) error {
	switch {
	case j.unusable != nil:
		return j.unusable
	case j.Kind == footage.Live && j.Both:
		return errors.New("a live stream cannot be tracked backwards")
	case j.Kind == footage.Still && len(j.Follow) > 0:
		return errors.New("a still picture takes no --follow")
	}
	if j.Missing > 0 {
		j.notes = append(j.notes, fmt.Sprintf("the file is cut short: at least its last %d bytes are missing", j.Missing))
	}
	if err := j.gather(shared); err != nil {
		return err
	}
	j.formats, j.clip.Classes = j.withCounts(export.WithFrames(j.Formats)), j.classes(shared)
	offers := j.Kind == footage.Still || slices.ContainsFunc(j.commands, func(c command.Command) bool { return c.Op == command.Everything })
	if offers && !slices.Contains(j.formats, export.Candidates) {
		j.formats = append(slices.Clone(j.formats), export.Candidates)
	}
	if err := j.takeFingerprints(); err != nil {
		return err
	}
	lacking, lines := j.store.lacking(j), j.store.linesOf(j)
	switch {
	case !j.refused && len(lacking) == 0:
		return errFinished
	case !j.refused && lines != "" && !slices.Contains(lacking, export.Candidates):
		j.formats, j.from = lacking, &source{lines: lines, video: &j.Input}
		return nil
	case slices.Contains(j.formats, export.Lines):
	case j.Kind != footage.Live:
		j.formats = append(slices.Clone(j.formats), kept)
	case slices.Contains(j.formats, export.COCO) || slices.Contains(j.formats, export.CVAT): // a kill would lose those
		j.formats = append(slices.Clone(j.formats), export.Lines)
	}
	if j.Kind != footage.Still {
		j.slots = min(mostObjects(j.commands), j.Engine.MaxObjects)
	}
	return nil
}

// classes lists those that the whole run is known to have, so that they get the same numbers in every input.
func (r *run) classes(shared []command.Command) []string {
	classes := slices.Clone(r.Follow)
	for _, c := range slices.Concat(r.Commands, shared) {
		if c.Op == command.Seed {
			classes = append(classes, export.ClassOf(mask.Object{Name: c.Name, Class: c.Class}))
		}
	}
	return classes
}

// mostObjects bounds how many objects the commands track at once. It takes no account of drops, since going backwards
// there are none.
func mostObjects(commands []command.Command) (n int) {
	named := map[string]bool{}
	for _, c := range commands {
		if c.Op == command.Seed && (c.Name == "" || !named[c.Name]) {
			named[c.Name] = true
			n++
		}
		n += c.Track
	}
	return n
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
