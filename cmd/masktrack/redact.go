//go:build !nogstreamer

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"strconv"
	"strings"

	"masktrack/cmd/masktrack/internal/redact"
	"masktrack/internal/choice"
	"masktrack/internal/driver"
	"masktrack/overlay"
)

const redactSynopsis = `redact [OPTIONS] INPUT... --output FILE-OR-FOLDER

Copies videos, folders of frames and pictures with the people in them hidden, with their sound and without their tags.
Beside each copy it leaves the masks, and a page of the moments most worth checking.
A second run to the same output reuses the masks.
`

func redactInputs(ctx context.Context, args []string, c console) error {
	inputs, options, err := parseRedact(args, c)
	if err != nil {
		return err
	}
	report := trackReport{console: c, bar: newProgressBar(c)}
	options.Stage, options.Progress, options.Ended = report.begin, report.progress, report.ended
	outcomes, err := redact.Run(ctx, inputs, options)
	report.bar.clear()
	if errors.As(err, &redact.Mistake{}) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	return report.sumUp(outcomes)
}

func parseRedact(args []string, c console) (inputs []string, o redact.Options, err error) {
	flags := flag.NewFlagSet("redact", flag.ContinueOnError)
	config := trackerFlags(flags, c, "how many objects get masks at once; any more are hidden by their boxes")
	finishFinding := findingFlags(flags, config, &o.Tracking)
	setDefault(flags, "follow", "person")
	setDefault(flags, "look-back", fmt.Sprint(driver.HidingLookBack.Milliseconds()))
	o.Privacy = overlay.DefaultPrivacy()
	flags.StringVar((*string)(&o.Privacy.Cover), "style", string(o.Privacy.Cover), "blur, pixelate or blackout")
	flags.Func("except", "leave these `objects` in the clear, such as id:3,person-7", func(text string) error {
		list, err := choice.Parse(text)
		o.Except = append(o.Except, list...)
		return err
	})
	flags.Func("region", "also hide the box `LEFT,TOP,RIGHT,BOTTOM` on every frame; may be repeated", func(text string) error {
		region, err := parseRegion(text)
		o.Regions = append(o.Regions, region)
		return err
	})
	flags.StringVar(&o.CommandsFile, "commands", "", "a `file` of commands that add people who were missed, or free those who have consented")
	flags.BoolVar(&o.Mute, "mute", false, "leave the sound out")
	flags.StringVar(&o.Output, "output", "", "the copy's `path`, ending in .mp4, .jpg or .png; or a folder for the copies")
	finishRate := rateFlag(flags, &o.Tracking)
	if inputs, err = parseWithOperands(flags, args, redactSynopsis, c); err != nil {
		return nil, o, err
	}
	switch err = cmp.Or(finishFinding(), finishRate(), checkTracker(config)); {
	case len(o.Tracking.Follow) == 0 && strings.TrimSpace(flags.Lookup("follow").Value.String()) == "":
		err = errors.New("--follow is empty, so nobody would be hidden")
	case err != nil:
	case len(inputs) == 0:
		err = errors.New("name a video, a folder of frames or a picture")
	case o.Output == "":
		err = errors.New("say where the copy goes, with --output FILE or --output FOLDER")
	case o.Privacy.Cover != overlay.Blur && o.Privacy.Cover != overlay.Pixelate && o.Privacy.Cover != overlay.Blackout:
		err = fmt.Errorf("--style is %q, and must be blur, pixelate or blackout", o.Privacy.Cover)
	}
	if err != nil {
		return nil, o, usageError{err}
	}
	o.Tracking.Engine, o.Tracking.Memory = *config, backwardsMemory
	return inputs, o, nil
}

// setDefault gives an option that is shared with another verb a default of this one's.
func setDefault(flags *flag.FlagSet, name, value string) {
	option := flags.Lookup(name)
	option.DefValue = value
	_ = option.Value.Set(value) // it is our own
}

func parseRegion(text string) (image.Rectangle, error) {
	var edges []int
	fields := strings.Split(text, ",")
	for _, field := range fields {
		if edge, err := strconv.ParseUint(strings.TrimSpace(field), 10, 20); err == nil {
			edges = append(edges, int(edge))
		}
	}
	if len(fields) != 4 || len(edges) != 4 || edges[0] >= edges[2] || edges[1] >= edges[3] {
		return image.Rectangle{}, errors.New("use LEFT,TOP,RIGHT,BOTTOM in whole pixels, with RIGHT beyond LEFT and BOTTOM beyond TOP")
	}
	return image.Rect(edges[0], edges[1], edges[2], edges[3]), nil
}
