package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/bench"
	"masktrack/engine"
)

const benchSynopsis = `bench [OPTIONS]

Tracks drawn objects with full banks, from decoded 1080p NV12 frames to finished masks, for every combination of the
lists given. It prints frames a second over all cameras, how long a camera waits for a frame's masks, the milliseconds
that each stage takes for one view or one object, and the peak memory.
`

var objectSizes = map[string]image.Point{"small": bench.Small, "large": bench.Large}

// A workload is a load as the command line names it.
type workload struct {
	ObjectSize string `json:"object_size"`
	Cameras    int    `json:"cameras"`
	Objects    int    `json:"objects"`
	WarmUp     int    `json:"warm_up"`
	Frames     int    `json:"frames"`
}

func (w workload) load() bench.Load {
	return bench.Load{Cameras: w.Cameras, Objects: w.Objects, ObjectSize: objectSizes[w.ObjectSize], WarmUp: w.WarmUp, Frames: w.Frames}
}

// follow shows the load's progress on a bar.
func (w workload) follow(bar *progressBar) func(done, total int) {
	label := fmt.Sprintf("%d × %d %s", w.Cameras, w.Objects, w.ObjectSize)
	return func(done, total int) { bar.show(label, done, total) }
}

func benchmark(ctx context.Context, args []string, c console) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	config := engineFlags(flags, c)
	searches, kinds := words{"auto"}, words{"large"}
	sizes, cameras, objects := numbers(nil), numbers{1}, numbers{1}
	flags.Var(&searches, "search", "a `list` of searches, from auto, whole and near")
	flags.Var(&sizes, "input-size", "a `list` of input sizes, such as 512,1024 (default the engine's choice)")
	flags.Var(&kinds, "object-size", "a `list` of object sizes, from small (80x200) and large (600x640)")
	flags.Var(&cameras, "cameras", "a `list` of numbers of cameras")
	flags.Var(&objects, "objects", "a `list` of numbers of objects on each camera")
	warmUp := flags.Int("warm-up", bench.FullBank, "frames that fill the banks before any is timed")
	frames := flags.Int("frames", 8, "frames to time, or to check, on each camera")
	check := flags.Bool("check", false, "compare the device's masks with the CPU's in fp32, list nodes that fell back to the CPU, and on CUDA time each rung")
	flags.Var((*words)(&config.Without), "without", "a `list` of rungs for CUDA to do without, from "+strings.Join(engine.Rungs(), ", "))
	asJSON := flags.Bool("json", false, "print a line of JSON for each combination, not a table")
	flags.StringVar(&config.ProfileDir, "profile", "", "leave ONNX Runtime's profile of each graph in this `folder`")
	switch err := parse(flags, args, benchSynopsis, c); {
	case err != nil:
		return err
	case *frames < 1:
		return usageError{fmt.Errorf("--frames is %d, and must be at least 1", *frames)}
	case *warmUp < 1:
		return usageError{fmt.Errorf("--warm-up is %d, and must be at least 1, for the seeds", *warmUp)}
	}
	var loads []workload
	for _, kind := range kinds {
		if _, ok := objectSizes[kind]; !ok {
			return usageError{fmt.Errorf("--object-size has %q, and takes small or large", kind)}
		}
		for _, n := range cameras {
			for _, m := range objects {
				loads = append(loads, workload{kind, n, m, *warmUp, *frames})
			}
		}
	}
	config.MaxObjects = slices.Max(cameras) * slices.Max(objects)
	if sizes == nil {
		sizes = numbers{0}
	}
	do := measure
	if *check {
		do = compare
	}
	for _, config.Search = range searches {
		for _, config.InputSize = range sizes {
			if err := do(ctx, *config, loads, *asJSON, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// A timing is one row of bench's table.
type timing struct {
	setting
	workload
	bench.Measurement
	StartUp    float64 `json:"start_up_seconds"`
	PeakMemory int64   `json:"peak_memory_bytes"` // since the engine was opened
	GPUMemory  int     `json:"gpu_memory_bytes,omitempty"`
}

const timingHeader = "object  size cameras objects  frames/s   step ms    p99 ms  views   view ms  track ms memorize ms  batch   IoU peak MB\n"

func (t timing) print(c console) {
	c.printf("%-6s %5d %7d %7d %9.3f %9.2f %9.2f %6.1f %9.2f %9.2f %11.2f %6.1f %5.2f %7d\n",
		t.ObjectSize, t.InputSize, t.Cameras, t.Objects, t.FramesPerSecond, t.StepMedian, t.StepP99,
		t.Views, t.View, t.Track, t.Memorize, t.Batch, t.IoU, t.PeakMemory/1e6)
}

// measure times the loads on one engine.
func measure(ctx context.Context, config engine.Config, loads []workload, asJSON bool, c console) error {
	bench.ResetPeakMemory()
	start := time.Now()
	e, err := engine.Open(ctx, config)
	if err != nil {
		return err
	}
	defer e.Close()
	t := timing{setting: describe(e.Ready()), StartUp: time.Since(start).Seconds()}
	tested, err := e.Warm(ctx)
	if err != nil {
		return err
	}
	for _, setback := range tested.Setbacks {
		config.Notify(setback)
	}
	if t.GPUMemory = tested.GPUMemory; !asJSON {
		c.printf("%s, ready in %.1f s: %s\n", t.setting, t.StartUp, e.Ready().Reason)
		if t.GPUMemory > 0 {
			c.printf("at full speed after %.1f s, in %d MB of the GPU\n", time.Since(start).Seconds(), t.GPUMemory/1e6)
		}
		c.printf(timingHeader)
	}
	for _, t.workload = range loads {
		bar := newProgressBar(c)
		t.Measurement, err = bench.Measure(ctx, e, t.load(), t.follow(bar))
		bar.clear()
		if err != nil {
			return err
		}
		if t.PeakMemory, err = bench.PeakMemory(); err != nil {
			return err
		}
		if !asJSON {
			t.print(c)
		} else if err := c.printJSON(t); err != nil {
			return err
		}
	}
	return nil
}
