// Package redact copies recordings with people hidden. Package track finds them and leaves their masks in a review folder,
// where a later run finds them again. Seeds are tracked in a pass of their own, so that they do not undo that work.
package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/track"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/choice"
	"masktrack/internal/driver"
	"masktrack/overlay"
)

// Options say what to hide, and where the copies go.
type Options struct {
	Tracking track.Options // only its Engine, Camera, Finding, Interval and Memory count

	Privacy      overlay.Privacy
	Except       choice.List
	Regions      []image.Rectangle // in the pixels of each input's first frame
	CommandsFile string

	Output string // a file or a folder
	Mute   bool

	// These are called one at a time.
	Stage    func(name string) // what the Progress that follows is of
	Progress func(track.Progress)
	Ended    func(track.Outcome)
}

// A Mistake is an error in the inputs and options as they were given, found before any work.
type Mistake struct{ error }

// A job is the work on one input.
type job struct {
	footage.Input
	unusable error             // why the input cannot be read
	seeds    []command.Command // and the other commands for the pass that adds people
	freed    choice.List

	copy, page   string // where they go
	masks, added string // the passes' result lines; the second is empty if there are no seeds

	refused bool // the copy hides someone whom it was told to free
	notes   []string
	over    bool
}

type run struct {
	Options
	*shelf
	jobs     []*job // that are not over
	outcomes []track.Outcome
}

// Run copies the inputs. One that fails gets no copy, and does not stop the others; an error is about them all.
func Run(ctx context.Context, inputs []string, o Options) ([]track.Outcome, error) {
	r := &run{Options: o}
	if err := r.plan(inputs); err != nil {
		return nil, Mistake{err}
	}
	if err := readCommands(o.CommandsFile, r.jobs); err != nil {
		return nil, err
	}
	for _, j := range r.jobs {
		if j.unusable != nil {
			r.end(j, track.Outcome{State: track.Failed, Notes: []string{j.unusable.Error()}})
		}
	}
	if r.sweep(); len(r.jobs) == 0 {
		return r.outcomes, nil
	}
	if err := r.open(); err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.find(ctx); err != nil {
		return nil, err
	}
	if err := r.add(ctx); err != nil {
		return nil, err
	}
	r.Stage("writing")
	progress := track.Progress{Inputs: len(r.jobs)}
	for i, j := range r.jobs {
		frames, err := r.write(ctx, j, func(fraction float64) {
			progress.Done, progress.Frames = float64(i)+fraction, progress.Frames+1
			r.Progress(progress)
		})
		outcome := track.Outcome{State: track.Done, Frames: frames, Files: []string{j.copy, j.page}}
		switch {
		case errors.Is(err, context.Canceled):
			outcome = track.Outcome{State: track.Interrupted}
		case err != nil:
			outcome = track.Outcome{State: track.Failed, Notes: []string{err.Error()}}
		case j.refused:
			outcome.State = track.Refused
		}
		r.end(j, outcome)
	}
	return r.outcomes, nil
}

// plan makes a job for each input.
func (r *run) plan(inputs []string) (err error) {
	seen := map[string]bool{}
	for _, text := range inputs {
		in, err := footage.Find(text)
		key := cmp.Or(in.Path, text)
		switch {
		case in.Kind == footage.Live:
			return fmt.Errorf("%s is a camera, and redact is for recordings: serve and maskoverlay hide people live", in.Label)
		case seen[key] || strings.HasSuffix(key, track.CommandsSuffix): // as FOLDER/* brings them along
			continue
		case in.Missing > 0:
			err = fmt.Errorf("the file is cut short: at least its last %d bytes are missing", in.Missing)
		case in.Kind == footage.Folder && err == nil:
			err = in.CheckOnlyFrames()
		}
		seen[key] = true
		r.jobs = append(r.jobs, &job{Input: in, unusable: err, freed: slices.Clone(r.Except)})
	}
	if len(r.jobs) == 0 {
		return errors.New("those are commands files: name the videos that they lie beside")
	}
	classes := r.classes()
	if others := r.Except.Unmatched(classes); len(others) > 0 && len(r.jobs) > 1 {
		return fmt.Errorf("--except %v would be someone else in each input: use a free command with a camera", others)
	} else if len(r.Except) > 0 && !slices.ContainsFunc(classes, func(o mask.Object) bool { return !r.Except.Has(o) }) {
		return errors.New("--except has all that --follow looks for, so nobody would be hidden")
	}
	r.shelf, err = newShelf(r.Output, r.jobs)
	return err
}

// classes has an object of each class that is followed, and with no name or id.
func (r *run) classes() (all []mask.Object) {
	for _, phrase := range r.Tracking.Follow {
		all = append(all, mask.Object{Class: phrase})
	}
	return all
}

// find is the pass that looks for people.
func (r *run) find(ctx context.Context) error {
	r.Stage("finding")
	o := r.Tracking
	o.Output = r.review
	return r.pass(ctx, r.jobs, o, func(j *job, name string) ([]command.Command, error) {
		j.copy, j.page, j.masks = r.copyOf(j.Input, name), filepath.Join(r.review, name+".html"), linesOf(o.Output, name, j.Input)
		return nil, cmp.Or(r.checkFree(j.copy), r.checkFree(j.page))
	})
}

// add is the pass that tracks seeds, both ways.
func (r *run) add(ctx context.Context) error {
	r.Stage("adding")
	o := r.Tracking
	o.Output, o.Follow, o.LookBack, o.Both = filepath.Join(r.review, ".added"), nil, 0, true
	seeded := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return len(j.seeds) == 0 })
	return r.pass(ctx, seeded, o, func(j *job, name string) ([]command.Command, error) {
		j.added = linesOf(o.Output, name, j.Input)
		return j.seeds, nil
	})
}

func linesOf(folder, name string, in footage.Input) string {
	return filepath.Join(folder, name+export.Lines.Suffix(in.Kind))
}

// pass tracks some jobs, and ends each that does not come out whole: after a refused seed, someone would show.
func (r *run) pass(ctx context.Context, jobs []*job, o track.Options, brief func(*job, string) ([]command.Command, error)) error {
	if len(jobs) == 0 {
		return nil
	}
	var labels []string
	byLabel := map[string]*job{}
	for _, j := range jobs {
		labels, byLabel[j.Label] = append(labels, j.Label), j
	}
	o.Jobs = 1 // so that no input takes another's slots, and ids do not depend on which is faster
	o.Privacy, o.Formats, o.Progress = driver.Hiding, []export.Format{export.Lines}, r.Progress
	o.Brief = func(in footage.Input, name string) ([]command.Command, error) { return brief(byLabel[in.Label], name) }
	o.Ended = func(outcome track.Outcome) {
		switch j := byLabel[outcome.Input]; outcome.State {
		case track.Done, track.Skipped:
			j.notes = append(j.notes, outcome.Notes...)
		case track.Interrupted:
			r.end(j, track.Outcome{State: track.Interrupted})
		default:
			r.end(j, track.Outcome{State: track.Failed, Notes: outcome.Notes})
		}
	}
	_, err := track.Run(ctx, labels, o)
	r.sweep()
	return err
}

func (j *job) refuse(why string) { j.refused, j.notes = true, append(j.notes, why) }

// end reports a job's outcome.
func (r *run) end(j *job, o track.Outcome) {
	j.over, o.Input, o.Notes = true, j.Label, append(o.Notes, j.notes...)
	r.outcomes = append(r.outcomes, o)
	r.Ended(o)
}

func (r *run) sweep() { r.jobs = slices.DeleteFunc(r.jobs, func(j *job) bool { return j.over }) }
