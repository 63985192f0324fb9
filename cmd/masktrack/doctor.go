package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"regexp"

	"masktrack/cmd/masktrack/internal/bench"
	"masktrack/engine"
)

func doctor(ctx context.Context, args []string, c console) error {
	flags := flag.NewFlagSet("doctor", flag.ContinueOnError)
	config := engineFlags(flags, c)
	if err := parse(flags, args, "doctor [OPTIONS]\n\nChecks what tracking needs, and says how to mend what is wrong.\n", c); err != nil {
		return err
	}
	findings, err := engine.Diagnose(ctx, *config)
	if err != nil {
		return usageError{err}
	}
	healthy := true
	show := func(f engine.Finding) {
		switch {
		case f.Problem == nil:
			c.printf("ok    %-8s  %s\n", f.Subject, f.Found)
		case f.Optional:
			c.printf("note  %-8s  %v\n", f.Subject, f.Problem)
		default:
			healthy = false
			c.printf("FAIL  %-8s  %v\n", f.Subject, f.Problem)
		}
	}
	for _, f := range findings {
		show(f)
	}
	if healthy {
		show(trial(ctx, *config))
	}
	show(plugin(ctx))
	if !healthy {
		return errors.New("tracking cannot run until the lines marked FAIL are mended")
	}
	return nil
}

// trial tracks a few frames, at a size that takes a moment on any machine.
func trial(ctx context.Context, config engine.Config) engine.Finding {
	const frames = 3
	config.InputSize, config.MaxObjects, config.NoDownload = 256, 1, true
	f := engine.Finding{Subject: "tracking"}
	e, err := engine.Open(ctx, config)
	if err != nil {
		f.Problem = err
		return f
	}
	defer e.Close()
	_, f.Problem = bench.Measure(ctx, e, bench.Load{Cameras: 1, Objects: 1, Frames: frames}, nil)
	ready := e.Ready()
	f.Found = fmt.Sprintf("ran on %s in %s: %s", ready.Device, ready.Precision, ready.Reason)
	return f
}

// plugin asks GStreamer's own tool, so that this program need not link to GStreamer.
func plugin(ctx context.Context) engine.Finding {
	f := engine.Finding{Subject: "plugin", Optional: true}
	text, err := exec.CommandContext(ctx, "gst-inspect-1.0", "masktrack").Output()
	file := regexp.MustCompile(`/.*libgstmasktrack\.so`).Find(text)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		f.Problem = errors.New("gst-inspect-1.0 is not installed: the elements need GStreamer, though this tool does not")
	case err != nil || file == nil:
		f.Problem = errors.New("GStreamer does not find it: set GST_PLUGIN_PATH to the folder of libgstmasktrack.so")
	default:
		f.Found = string(file)
	}
	return f
}
