//go:build !nogstreamer

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/track"
	"masktrack/engine"
	"masktrack/engine/command"
)

const trackSynopsis = `track [OPTIONS] INPUT...

Tracks objects in video files, folders of frames and cameras, and segments still pictures.
Seeds come from the options, and from a file INPUT.commands.jsonl beside each input.
The same command run again skips the inputs that are finished.
`

// backwardsMemory is how many bytes of decoded frames all inputs together may hold.
const backwardsMemory = 512 << 20

func trackInputs(ctx context.Context, args []string, c console) error {
	inputs, options, err := parseTrack(args, c)
	if err != nil {
		return err
	}
	report := trackReport{console: c, bar: newProgressBar(c), folder: options.Output}
	options.Progress, options.Ended, options.Away = report.progress, report.ended, report.away
	outcomes, err := track.Run(ctx, inputs, options)
	report.bar.clear()
	if err != nil {
		return err
	}
	return report.sumUp(outcomes)
}

func parseTrack(args []string, c console) (inputs []string, o track.Options, err error) {
	flags := flag.NewFlagSet("track", flag.ContinueOnError)
	config := trackerFlags(flags, c, "how many objects are tracked at once, over all inputs")
	flags.IntVar(&o.Camera.FillHoles, "fill-holes", 0, "fill holes of at most `N` pixels in objects' masks")
	flags.BoolVar(&o.Camera.NoOverlap, "no-overlap", false, "give each pixel to only one object")
	var seeds string
	flags.Func("seeds", "boxes and clicks for every input, as `text` such as \"dog:300,380,420,470 ball:512,400\"", func(text string) error {
		seeds += " " + text
		return nil
	})
	best := flags.Int("everything", 0, "find all that is in the picture, and take the best `N` as objects")
	flags.Int64Var(&o.SeedFrame, "seed-frame", 0, "the `frame` that --seeds and --everything are for, and that --click opens on")
	flags.StringVar(&o.CommandsFile, "commands", "", "a `file` of commands, each for the input that its camera names, or for all")
	flags.BoolVar(&o.Click, "click", false, "click on new inputs to start objects, and on tracked ones to correct them")
	finishFinding := findingFlags(flags, config, &o)
	direction := flags.String("direction", "forward", "forward from each seed, or both ways")
	flags.Int64Var(&o.Frames, "frames", 0, "stop after each input's first `N` frames")
	flags.StringVar(&o.Output, "output", "tracks", "the `folder` to write to")
	finishZones := zonesFlags(flags, &o)
	finishFormats, finishRate := formatFlag(flags, &o, export.Lines), rateFlag(flags, &o)
	flags.IntVar(&o.Jobs, "jobs", 8, "how many recordings are open at once")
	inputs, err = parseWithOperands(flags, args, trackSynopsis, c)
	if err != nil {
		return nil, o, err
	}
	o.Commands, err = command.ParseSeeds(seeds)
	switch err = cmp.Or(err, finishFinding(), finishFormats(), finishRate(), finishZones(), checkTracker(config)); {
	case err != nil:
	case len(inputs) == 0:
		err = errors.New("name a video, a folder of frames, a picture or a camera's address")
	case *direction != "forward" && *direction != "both":
		err = fmt.Errorf("--direction is %q, and must be forward or both", *direction)
	case *direction == "both" && len(o.Follow) > 0:
		err = errors.New("--follow goes only forwards; --look-back traces new objects back")
	case o.Jobs < 1 || o.Jobs > engine.MaxStills:
		err = fmt.Errorf("--jobs is %d, and must be from 1 to %d", o.Jobs, engine.MaxStills)
	case *best < 0 || *best > command.MaxMasks:
		err = fmt.Errorf("--everything is %d, and must be from 1 to %d", *best, command.MaxMasks)
	case o.Frames < 0 || o.SeedFrame < 0 || o.Camera.FillHoles < 0:
		err = errors.New("--frames, --seed-frame and --fill-holes must not be negative")
	}
	if err != nil {
		return nil, o, usageError{err}
	}
	if *best > 0 {
		o.Commands = append(o.Commands, command.Command{Op: command.Everything, Track: *best, Origin: command.Origin{Source: "--everything"}})
	}
	for i := range o.Commands {
		o.Commands[i].Frame = &o.SeedFrame
	}
	o.Engine, o.Both, o.Memory = *config, *direction == "both", backwardsMemory
	return inputs, o, nil
}
