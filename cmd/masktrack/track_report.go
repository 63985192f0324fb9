//go:build !nogstreamer

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"masktrack/cmd/masktrack/internal/track"
)

// A trackReport tells of a run of track as it goes.
type trackReport struct {
	console
	bar     *progressBar
	folder  string
	stage   string // what the bar is of, where a run has several
	started bool
}

func (r *trackReport) begin(stage string) { r.stage, r.started = stage, false }

func (r *trackReport) progress(p track.Progress) {
	if !r.started { // loading and clicking say nothing of the time that is left
		r.started, r.bar = true, newProgressBar(r.console)
	}
	if p.Done > float64(p.Inputs)-1e-6 {
		r.bar.draw(0, fmt.Sprintf("%d frames", p.Frames), r.stage)
		return
	}
	fraction := p.Done / float64(p.Inputs)
	r.bar.draw(fraction, fmt.Sprintf("%.0f%% of %s, %d frames", 100*fraction, count(p.Inputs, "input"), p.Frames), r.stage)
}

func (r *trackReport) ended(o track.Outcome) {
	if o.State == track.Interrupted {
		return
	}
	r.bar.clear()
	line := o.Input
	if len(o.Files) > 0 {
		line += fmt.Sprintf(": %s, in %s", count(int(o.Frames), "frame"), strings.Join(append([]string{filepath.Join(r.folder, o.Files[0])}, o.Files[1:]...), ", "))
	}
	r.printf("%-8s %s\n", o.State, line)
	for _, note := range o.Notes {
		r.printf("%8s %s\n", "", note)
	}
}

func (r *trackReport) away(input, why string) {
	r.bar.clear()
	r.logf("%s: %s; connecting again\n", input, why)
}

// sumUp counts the outcomes. Unless all is well it returns an error. Either way it repeats the notes: in a long
// run they have scrolled away.
func (r *trackReport) sumUp(outcomes []track.Outcome) error {
	counts, problems := map[track.State]int{}, laidOut("")
	for _, o := range outcomes {
		counts[o.State]++
		if o.State != track.Interrupted && len(o.Notes) > 0 {
			problems += layOut("\n  %s: %s", o.Input, o.Notes[0])
			for _, note := range o.Notes[1:] {
				problems += layOut("\n    %s", note)
			}
		}
	}
	var parts []string
	for _, each := range []struct {
		state track.State
		text  string
	}{
		{track.Done, "done"}, {track.Skipped, "already done"}, {track.Refused, "with refused commands"},
		{track.Cut, "cut short"}, {track.Failed, "failed"}, {track.Interrupted, "left for the next run"},
	} {
		if n := counts[each.state]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, each.text))
		}
	}
	summary := count(len(outcomes), "input") + ": " + strings.Join(parts, ", ")
	if counts[track.Done]+counts[track.Skipped] < len(outcomes) {
		return layOut("%s%s", summary, problems)
	}
	r.printf("%s%s\n", summary, problems)
	return nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
