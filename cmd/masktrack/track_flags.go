//go:build !nogstreamer

package main

import (
	"cmp"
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

// trackerFlags is engineFlags, with the model's options that track and redact share. Call checkTracker once they are parsed.
func trackerFlags(flags *flag.FlagSet, c console, maxObjectsMeans string) *engine.Config {
	config := engineFlags(flags, c)
	flags.StringVar(&config.Search, "search", "auto", "auto, whole or near")
	flags.IntVar(&config.InputSize, "input-size", 0, "the side of the model's picture (default the engine's choice)")
	flags.IntVar(&config.MaxObjects, "max-objects", engine.DefaultMaxObjects, maxObjectsMeans)
	return config
}

func checkTracker(config *engine.Config) error {
	if config.MaxObjects < 1 {
		return errors.New("--max-objects must be at least 1")
	}
	return nil
}

// rateFlag adds --fps. Call finish once it is parsed.
func rateFlag(flags *flag.FlagSet, o *track.Options) (finish func() error) {
	fps := flags.Float64("fps", 25, "the `rate` where frames have no times, as in a folder")
	return func() error {
		if !(*fps >= 0.01 && *fps <= 1000) {
			return fmt.Errorf("--fps is %v, and must be from 0.01 to 1000", *fps)
		}
		o.Interval = time.Duration(float64(time.Second) / *fps)
		return nil
	}
}

const formatList = "jsonl, csv, overlay, png, coco, yolo, mot, cvat and frames"

// formatFlag adds --format. Call finish once it is parsed.
func formatFlag(flags *flag.FlagSet, o *track.Options, defaults ...export.Format) (finish func() error) {
	var list words
	for _, format := range defaults {
		list = append(list, string(format))
	}
	flags.Var(&list, "format", "a `list` from "+formatList)
	return func() error {
		for _, word := range list {
			if format := export.Format(word); !slices.Contains(export.Formats, format) {
				return fmt.Errorf("--format has %q, and takes %s", word, formatList)
			} else if !slices.Contains(o.Formats, format) {
				o.Formats = append(o.Formats, format)
			}
		}
		return nil
	}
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
