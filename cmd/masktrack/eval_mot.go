package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"masktrack/internal/mot"
)

// A boxEvaluation scores tracks against the sequences of a folder in the MOTChallenge layout.
type boxEvaluation struct {
	tracks   string   // a file or a folder of them; if empty, track makes them
	video    string   // in place of a sequence's pictures
	forTrack []string // options that are passed on
	results  string   // a folder for the result lines that track writes
	frames   int      // 0 for all that are labelled
}

// trackOnly are the options of track that eval has only to pass them on.
var trackOnly = []string{
	"follow", "finder", "confidence", "follow-interval", "follow-hold", "look-back", "finder-timeout", "finder-tiles", "max-objects",
}

// addFlags adds the options that only this layout has.
func (v *boxEvaluation) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&v.tracks, "tracks", "", "MOT: score this `file` of result lines or MOT rows, or a folder of SEQUENCE.jsonl or .txt")
	flags.StringVar(&v.video, "video", "", "MOT: the `file` that --follow reads, for a sequence with no folder of frames")
	for _, name := range trackOnly {
		flags.String(name, "", "MOT: this `option` of track")
	}
}

// takeFlags checks the options that were given, and notes those for track.
func (v *boxEvaluation) takeFlags(flags *flag.FlagSet) error {
	if (v.tracks == "") == (flags.Lookup("follow").Value.String() == "") {
		return usageError{errors.New("a folder in the MOTChallenge layout needs either --tracks to score, or --follow to make them")}
	}
	own, passed := []string{"tracks", "sequences", "frames", "json"}, []string{"model", "device", "precision", "threads", "search", "input-size"}
	passed = append(passed, trackOnly...)
	if v.tracks != "" {
		return allowOnly(flags, "--tracks", func(name string) bool { return slices.Contains(own, name) })
	}
	flags.Visit(func(f *flag.Flag) {
		if slices.Contains(passed, f.Name) {
			v.forTrack = append(v.forTrack, "--"+f.Name+"="+f.Value.String())
		}
	})
	allowed := slices.Concat(own, passed, []string{"video", "results"})
	return allowOnly(flags, "the MOTChallenge layout", func(name string) bool { return slices.Contains(allowed, name) })
}

// A boxScore is a row of the result.
type boxScore struct {
	Name     string  `json:"name"`
	Frames   int     `json:"frames"`
	HOTA     float64 `json:"hota"`
	IDF1     float64 `json:"idf1"`
	MOTA     float64 `json:"mota"`
	Switches int     `json:"switches"`
	Missed   int     `json:"missed"`
	False    int     `json:"false"`
	IDs      int     `json:"ids"`
}

func newBoxScore(name string, frames int, s mot.Score) boxScore {
	return boxScore{name, frames, s.HOTA(), s.IDF1(), s.MOTA(), s.Switches, s.Missed(), s.False(), s.IDs}
}

type boxReport struct {
	Sequences []boxScore `json:"sequences"`
	All       boxScore   `json:"all"`
}

func (v boxEvaluation) run(ctx context.Context, folders, names []string, c console) (report boxReport, err error) {
	sequences, err := v.open(folders, names)
	if err != nil {
		return report, err
	}
	if v.results != "" {
		if err := os.MkdirAll(v.results, 0o777); err != nil {
			return report, err
		}
	}
	var all mot.Score
	var frames int
	for _, s := range sequences {
		tracks, err := v.tracksOf(ctx, s, c)
		if err != nil {
			return report, fmt.Errorf("sequence %s: %w", s.Name, err)
		}
		score := mot.Compare(mot.On(s.Labels, 0, v.length(s)), mot.On(tracks, 0, v.length(s)))
		report.Sequences = append(report.Sequences, newBoxScore(s.Name, v.length(s), score))
		all.Add(score)
		frames += v.length(s)
	}
	report.All = newBoxScore("all", frames, all)
	return report, nil
}

// open reads the named sequences, or all, so that most mistakes show before any time is spent.
func (v boxEvaluation) open(folders, names []string) (sequences []mot.Sequence, err error) {
	for _, folder := range folders {
		if folder, err = filepath.Abs(folder); err != nil {
			return nil, err
		}
		if len(names) > 0 && !slices.Contains(names, filepath.Base(folder)) {
			continue
		}
		s, err := mot.Open(folder)
		if err != nil {
			return nil, err
		}
		if v.tracks == "" && v.video == "" && !isFolder(s.Pictures) {
			return nil, fmt.Errorf("sequence %s has no folder of frames %s: give its --video, or other --sequences", s.Name, s.Pictures)
		}
		sequences = append(sequences, s)
	}
	for _, name := range names {
		if !slices.ContainsFunc(sequences, func(s mot.Sequence) bool { return s.Name == name }) {
			return nil, fmt.Errorf("there is no sequence %q with a gt/gt.txt", name)
		}
	}
	if file := cmp.Or(v.video, v.tracks); len(sequences) > 1 && (v.video != "" || file != "" && !isFolder(file)) {
		return nil, fmt.Errorf("%s can be of only one sequence, and there are %d: name it in --sequences", file, len(sequences))
	}
	return sequences, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// length is how many of a sequence's frames are scored.
func (v boxEvaluation) length(s mot.Sequence) int {
	labelled := mot.Frames(s.Labels)
	return min(labelled, cmp.Or(v.frames, labelled))
}

// tracksOf reads a sequence's tracks, or has them made.
func (v boxEvaluation) tracksOf(ctx context.Context, s mot.Sequence, c console) (_ []mot.Box, err error) {
	path := v.tracks
	switch {
	case path == "":
		var scratch string
		if scratch, err = os.MkdirTemp("", "masktrack-eval-"); err == nil {
			defer os.RemoveAll(scratch)
			path, err = v.track(ctx, s, scratch, c)
		}
	case isFolder(path):
		path, err = onlyFile(path, s.Name+".jsonl", s.Name+".txt")
	}
	if err != nil {
		return nil, err
	}
	tracks, frames, err := mot.ReadTracks(path)
	if err == nil && frames > 0 && frames < v.length(s) {
		err = fmt.Errorf("%d frames were tracked, and %d are labelled: to score only those, give --frames %[1]d", frames, v.length(s))
	}
	return tracks, err
}

// onlyFile is the path of whichever of two files a folder has.
func onlyFile(folder, name, other string) (string, error) {
	_, lacksFirst := os.Stat(filepath.Join(folder, name))
	_, lacksOther := os.Stat(filepath.Join(folder, other))
	switch {
	case (lacksFirst == nil) == (lacksOther == nil):
		return "", fmt.Errorf("%s must hold either %s or %s", folder, name, other)
	case lacksFirst != nil:
		name = other
	}
	return filepath.Join(folder, name), nil
}

// track runs the verb itself, so that what is scored is what it gives a user. It returns the path of the result lines.
func (v boxEvaluation) track(ctx context.Context, s mot.Sequence, scratch string, c console) (string, error) {
	args := append(slices.Clone(v.forTrack), "--output", scratch, "--frames", fmt.Sprint(v.length(s)))
	if s.Rate > 0 {
		args = append(args, "--fps", fmt.Sprint(s.Rate))
	}
	if err := trackInputs(ctx, append(args, "--", cmp.Or(v.video, s.Pictures)), console{io.Discard, c.log}); err != nil {
		return "", err
	}
	files, err := os.ReadDir(scratch)
	i := slices.IndexFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) == ".jsonl" })
	if i < 0 {
		return "", cmp.Or(err, errors.New("track wrote no result lines"))
	}
	path := filepath.Join(scratch, files[i].Name())
	if v.results == "" {
		return path, nil
	}
	lines, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(filepath.Join(v.results, s.Name+".jsonl"), lines, 0o666)
}

func (r boxReport) print(c console) {
	rows, width := r.Sequences, len("sequence")
	if len(rows) > 1 {
		rows = append(slices.Clone(rows), r.All)
	}
	for _, s := range rows {
		width = max(width, len(s.Name))
	}
	c.printf("%-*s  frames   HOTA   IDF1    MOTA  switches  missed   false   ids\n", width, "sequence")
	for _, s := range rows {
		c.printf("%-*s  %6d  %5.1f  %5.1f  %6.1f  %8d  %6d  %6d  %4d\n",
			width, s.Name, s.Frames, s.HOTA, s.IDF1, s.MOTA, s.Switches, s.Missed, s.False, s.IDs)
	}
}
