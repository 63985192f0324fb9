//go:build !nogstreamer

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/track"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/driver"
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
	config := engineFlags(flags, c)
	flags.StringVar(&config.Search, "search", "auto", "auto, whole or near")
	flags.IntVar(&config.InputSize, "input-size", 0, "the side of the model's picture (default the engine's choice)")
	flags.IntVar(&config.MaxObjects, "max-objects", engine.DefaultMaxObjects, "how many objects are tracked at once, over all inputs")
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
	flags.BoolVar(&o.Click, "click", false, "click on each input that has no commands file, and save one beside it")
	finishFinding := findingFlags(flags, config, &o)
	direction := flags.String("direction", "forward", "forward from each seed, or both ways")
	flags.Int64Var(&o.Frames, "frames", 0, "stop after each input's first `N` frames")
	flags.StringVar(&o.Output, "output", "tracks", "the `folder` to write to")
	formats := words{string(export.Lines)}
	flags.Var(&formats, "format", "a `list` from jsonl, csv, overlay and png")
	fps := flags.Float64("fps", 25, "the overlay's `rate` where frames have no times, as in a folder")
	flags.IntVar(&o.Jobs, "jobs", 8, "how many recordings are open at once")
	inputs, err = parseWithOperands(flags, args, trackSynopsis, c)
	if err != nil {
		return nil, o, err
	}
	o.Commands, err = command.ParseSeeds(seeds)
	switch err = cmp.Or(err, finishFinding()); {
	case err != nil:
	case len(inputs) == 0:
		err = errors.New("name a video, a folder of frames, a picture or a camera's address")
	case *direction != "forward" && *direction != "both":
		err = fmt.Errorf("--direction is %q, and must be forward or both", *direction)
	case *direction == "both" && len(o.Follow) > 0:
		err = errors.New("--follow goes only forwards; --look-back traces new objects back")
	case o.Jobs < 1 || o.Jobs > engine.MaxStills:
		err = fmt.Errorf("--jobs is %d, and must be from 1 to %d", o.Jobs, engine.MaxStills)
	case config.MaxObjects < 1:
		err = errors.New("--max-objects must be at least 1")
	case *best < 0 || *best > command.MaxMasks:
		err = fmt.Errorf("--everything is %d, and must be from 1 to %d", *best, command.MaxMasks)
	case o.Frames < 0 || o.SeedFrame < 0 || o.Camera.FillHoles < 0:
		err = errors.New("--frames, --seed-frame and --fill-holes must not be negative")
	case !(*fps >= 0.01 && *fps <= 1000):
		err = fmt.Errorf("--fps is %v, and must be from 0.01 to 1000", *fps)
	}
	for _, word := range formats {
		if format := export.Format(word); !slices.Contains(export.Formats, format) {
			err = fmt.Errorf("--format has %q, and takes jsonl, csv, overlay and png", word)
		} else if !slices.Contains(o.Formats, format) {
			o.Formats = append(o.Formats, format)
		}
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
	o.Interval = time.Duration(float64(time.Second) / *fps)
	return inputs, o, nil
}

// findingFlags adds the options that the element's properties of the same names have. Call finish once they are parsed.
func findingFlags(flags *flag.FlagSet, config *engine.Config, o *track.Options) (finish func() error) {
	follow := flags.String("follow", "", "keep looking for these `phrases`, separated by commas, and track what is found")
	finder := flags.String("finder", engine.DefaultFinder, "who answers --follow and find: builtin, onnx:PATH, kosmos2@URL, seedx@URL or openai:MODEL@URL")
	confidence := flags.Float64("confidence", 0, "the least confidence of a detection (default the finder's choice)")
	interval := flags.Int64("follow-interval", 1000, "the time between looks, in `ms` of video")
	hold := flags.Int64("follow-hold", engine.DefaultHold.Milliseconds(), "how long an object is kept with no detection, in `ms`")
	lookBack := flags.Int64("look-back", 0, "trace what --follow starts back through so many `ms` of video")
	timeout := flags.Int64("finder-timeout", engine.DefaultFinderTimeout.Milliseconds(), "how long a look may take, in `ms`")
	tiles := flags.Int("finder-tiles", 0, "for small objects, a detector also looks at a grid of `N` by N tiles; 1 for none, 0 to go by the frame's size")
	return func() (err error) {
		const day, longestLookBack = 24 * 60 * 60 * 1000, 10_000
		switch {
		case !(*confidence >= 0 && *confidence <= 1):
			return fmt.Errorf("--confidence is %v, and must be from 0 to 1", *confidence)
		case *interval < 0 || min(*hold, *timeout) < 1 || max(*interval, *hold, *timeout) > day:
			return fmt.Errorf("--follow-interval must be from 0 to %d, and --follow-hold and --finder-timeout from 1 to that", day)
		case *lookBack < 0 || *lookBack > longestLookBack:
			return fmt.Errorf("--look-back is %d, and must be from 0 to %d", *lookBack, longestLookBack)
		}
		o.Finder = engine.FinderConfig{
			Finder: *finder, Timeout: time.Duration(*timeout) * time.Millisecond, Tiles: *tiles,
			Device: config.Device, Threads: config.Threads, Progress: config.Progress,
		}
		o.Confidence, o.Every, o.Camera.Hold = float32(*confidence), time.Duration(*interval)*time.Millisecond, time.Duration(*hold)*time.Millisecond
		o.LookBack, o.Privacy = time.Duration(*lookBack)*time.Millisecond, driver.Watching
		if o.Follow, err = command.Phrases("--follow", *follow); err == nil && len(o.Follow) == 0 && o.LookBack > 0 {
			return errors.New("--look-back is for what --follow finds; --direction both traces seeds back")
		}
		return cmp.Or(err, o.Finder.Check())
	}
}
