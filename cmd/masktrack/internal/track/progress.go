package track

import (
	"context"
	"errors"

	"masktrack/cmd/masktrack/internal/footage"
)

// Progress says how far a run has come.
type Progress struct {
	Inputs int     // that are to be tracked, not counting live ones
	Done   float64 // how many of them are, with a fraction for each that is open
	Frames int64   // taken so far, in either direction
}

// advance notes that a job has taken more frames, and is now so far through its work.
func (r *run) advance(j *job, frames int64, fraction float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if j.Kind != footage.Live && fraction > j.fraction {
		r.progress.Done += fraction - j.fraction
		j.fraction = fraction
	}
	if r.progress.Frames += frames; frames > 0 {
		r.Progress(r.progress)
	}
}

func (r *run) away(j *job, why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Away(j.Label, why)
}

// end reports a job's outcome.
func (r *run) end(j *job, err error) {
	o := Outcome{Input: j.Label, State: Done, Frames: j.frames, Files: j.files, Notes: j.notes}
	switch {
	case (j.Missing > 0 || j.damaged) && (err == nil || errors.Is(err, errFinished)):
		o.State = Cut
	case errors.Is(err, errFinished):
		o.State = Skipped
	case errors.Is(err, context.Canceled):
		o.State = Interrupted
	case err != nil:
		o.State, o.Notes = Failed, append(o.Notes, err.Error())
	case j.refused:
		o.State = Refused
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, o)
	r.Ended(o)
}
