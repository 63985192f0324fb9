//go:build !nogstreamer

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/track"
)

const exportSynopsis = `export --format LIST [OPTIONS] LINES...

Makes other formats from files of result lines, as track, maskenc and serve write them. It needs no model.
Each camera in a file gets outputs of its own.
`

func exportLines(ctx context.Context, args []string, c console) error {
	paths, options, err := parseExport(args, c)
	if err != nil {
		return err
	}
	report := trackReport{console: c, bar: newProgressBar(c), folder: options.Output}
	options.Progress, options.Ended = report.progress, report.ended
	outcomes, err := track.Export(ctx, paths, options)
	report.bar.clear()
	if err != nil {
		return err
	}
	return report.sumUp(outcomes)
}

func parseExport(args []string, c console) (paths []string, o track.ExportOptions, err error) {
	flags := flag.NewFlagSet("export", flag.ContinueOnError)
	finishZones := zonesFlags(flags, &o.Options)
	finishFormats, finishRate := formatFlag(flags, &o.Options), rateFlag(flags, &o.Options)
	flags.StringVar(&o.Output, "output", "exports", "the `folder` to write to")
	flags.StringVar(&o.Video, "video", "", "the `path` of the video, folder of frames or picture that the lines are of")
	flags.StringVar(&o.Camera, "camera", "", "take only the lines of the camera with this `name`")
	align := flags.String("align", "time", "time, or start if the video began with the first line")
	if paths, err = parseWithOperands(flags, args, exportSynopsis, c); err != nil {
		return nil, o, err
	}
	err = cmp.Or(finishFormats(), finishRate(), finishZones())
	switch pictured := slices.IndexFunc(o.Formats, export.Format.NeedsPicture); {
	case err != nil:
	case len(paths) == 0:
		err = errors.New("name a file of result lines")
	case len(o.Formats) == 0 && o.Zones.Empty():
		err = errors.New("say what to make, with a --format from " + formatList)
	case slices.Contains(o.Formats, export.Candidates):
		err = errors.New("result lines have no candidates")
	case pictured >= 0 && o.Video == "":
		err = fmt.Errorf("--format %s has pictures, so it needs --video", o.Formats[pictured])
	case *align != "time" && *align != "start":
		err = fmt.Errorf("--align is %q, and must be time or start", *align)
	}
	if err != nil {
		return nil, o, usageError{err}
	}
	o.AlignStart, o.Jobs = *align == "start", runtime.GOMAXPROCS(0)
	return paths, o, nil
}
