package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"masktrack/engine"
	"masktrack/internal/eval"
)

const evalSynopsis = `eval [OPTIONS] DAVIS_FOLDER

Seeds the objects of each sequence's first annotation, tracks them, and scores them against the other annotations.
J is the overlap of the masks, and F the match of their outlines.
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
	asJSON := flags.Bool("json", false, "print JSON, not a table")
	folders, err := parseWithOperands(flags, args, evalSynopsis, c)
	switch {
	case err != nil:
		return err
	case len(folders) != 1:
		return usageError{errors.New("name one folder in the DAVIS layout")}
	case *seed != "mask" && *seed != "box":
		return usageError{fmt.Errorf("--seed is %q, and must be mask or box", *seed)}
	case options.Every < 1:
		return usageError{fmt.Errorf("--every is %d, and must be at least 1", options.Every)}
	case options.Frames < 0:
		return usageError{fmt.Errorf("--frames is %d, and must not be negative", options.Frames)}
	}
	options.ByBox = *seed == "box"

	plan, err := eval.NewPlan(folders[0], options)
	if err != nil {
		return err
	}
	config.MaxObjects = plan.MaxObjects()
	e, err := engine.Open(ctx, *config)
	if err != nil {
		return err
	}
	defer e.Close()
	bar := newProgressBar(c)
	report, err := plan.Run(ctx, e, bar.show)
	bar.clear()
	if err != nil {
		return err
	}
	result := evaluation{describe(e.Ready()), *seed, report}
	if *asJSON {
		return c.printJSON(result)
	}
	result.print(c)
	return nil
}

// An evaluation is what eval prints.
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
