package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"masktrack/engine"
	"masktrack/internal/eval"
	"masktrack/internal/mot"
)

const evalSynopsis = `eval [OPTIONS] FOLDER

In the DAVIS layout: seeds the objects of each sequence's first annotation, tracks them, and scores them against the
other annotations. J is the overlap of the masks, and F the match of their outlines.

In the MOTChallenge layout: scores the boxes of --tracks, or those that --follow finds, by HOTA, IDF1 and MOTA.
`

func evaluate(ctx context.Context, args []string, c console) error {
	flags := flag.NewFlagSet("eval", flag.ContinueOnError)
	config := engineFlags(flags, c)
	flags.StringVar(&config.Search, "search", "auto", "auto, whole or near")
	flags.IntVar(&config.InputSize, "input-size", 0, "the side of the model's picture (default the engine's choice)")
	var options eval.Options
	seed := flags.String("seed", "mask", "what each object starts from: mask or box")
	flags.Var((*words)(&options.Sequences), "sequences", "a `list` of sequences (default those of ImageSets/2017/val.txt, or all)")
	flags.IntVar(&options.Every, "every", 1, "track and score only every `N`th frame")
	flags.IntVar(&options.Frames, "frames", 0, "stop after each sequence's first `N` frames")
	flags.Var((*words)(&options.Exclude), "exclude", "a `list` of objects to leave out of the mean, such as \"kite-surf 2\"")
	flags.Var((*frameSize)(&options.Canvas), "canvas", "set each frame unscaled in a grey one of this `size`, such as 3840x2160")
	flags.StringVar(&options.Results, "results", "", "write each sequence's result lines to this `folder`")
	var boxes boxEvaluation
	boxes.addFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON, not a table")
	folders, err := parseWithOperands(flags, args, evalSynopsis, c)
	switch {
	case err != nil:
		return err
	case len(folders) != 1:
		return usageError{errors.New("name one folder in the DAVIS or MOTChallenge layout")}
	case *seed != "mask" && *seed != "box":
		return usageError{fmt.Errorf("--seed is %q, and must be mask or box", *seed)}
	case options.Every < 1:
		return usageError{fmt.Errorf("--every is %d, and must be at least 1", options.Every)}
	case options.Frames < 0:
		return usageError{fmt.Errorf("--frames is %d, and must not be negative", options.Frames)}
	}
	options.ByBox, boxes.frames, boxes.results = *seed == "box", options.Frames, options.Results

	var result interface{ print(console) }
	if sequences := mot.Folders(folders[0]); len(sequences) > 0 {
		if err = boxes.takeFlags(flags); err == nil {
			result, err = boxes.run(ctx, sequences, options.Sequences, c)
		}
	} else if err = allowOnly(flags, folders[0]+", which has no gt/gt.txt or SEQUENCE/gt/gt.txt", forMasks); err == nil {
		result, err = evaluateMasks(ctx, folders[0], options, *config, *seed, c)
	}
	switch {
	case err != nil:
		return err
	case *asJSON:
		return c.printJSON(result)
	}
	result.print(c)
	return nil
}

// allowOnly refuses an option that would have no effect.
func allowOnly(flags *flag.FlagSet, with string, allowed func(name string) bool) (err error) {
	flags.Visit(func(f *flag.Flag) {
		if !allowed(f.Name) {
			err = usageError{fmt.Errorf("--%s does not go with %s", f.Name, with)}
		}
	})
	return err
}

func forMasks(option string) bool {
	return option != "tracks" && option != "video" && !slices.Contains(trackOnly, option)
}

func evaluateMasks(ctx context.Context, folder string, options eval.Options, config engine.Config, seed string, c console) (evaluation, error) {
	plan, err := eval.NewPlan(folder, options)
	if err != nil {
		return evaluation{}, err
	}
	config.MaxObjects = plan.MaxObjects()
	e, err := engine.Open(ctx, config)
	if err != nil {
		return evaluation{}, err
	}
	defer e.Close()
	bar := newProgressBar(c)
	report, err := plan.Run(ctx, e, bar.show)
	bar.clear()
	return evaluation{describe(e.Ready()), seed, report}, err
}

// An evaluation is what eval prints for the DAVIS layout.
type evaluation struct {
	setting
	Seed string `json:"seed"`
	eval.Report
}

func (v evaluation) print(c console) {
	width := len("object")
	for _, s := range v.Objects {
		width = max(width, len(s.Name()))
	}
	row := func(name string, j, f float64, note string) {
		c.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%-*s  %.3f  %.3f  %.3f  %s", width, name, j, f, (j+f)/2, note)))
	}
	c.printf("%s, seeded by %s\n%-*s  %5s  %5s  %5s\n", v.setting, v.Seed, width, "object", "J", "F", "J&F")
	for _, s := range v.Objects {
		note := ""
		if s.Excluded {
			note = "not in the mean"
		}
		row(s.Name(), s.J, s.F, note)
	}
	row("mean", v.J, v.F, "")
	frames := float64(v.Frames)
	c.printf("%d frames in %.1f s. Tracking took %.4f s a frame, of which the model took %.4f.\n",
		v.Frames, v.WallSeconds, v.TrackSeconds/frames, v.ModelSeconds/frames)
}
