package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/internal/bench"
)

const benchSynopsis = `bench [OPTIONS]

Tracks drawn objects with full banks, for every combination of the lists given. It prints frames a second over all
cameras, and the milliseconds that each stage takes for one picture or one object.
`

func benchmark(ctx context.Context, args []string, c console) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	config := engineFlags(flags, c)
	sizes, cameras, objects := numbers(nil), numbers{1}, numbers{1}
	flags.Var(&sizes, "input-size", "a `list` of input sizes, such as 512,1024 (default the model's own)")
	flags.Var(&cameras, "cameras", "a `list` of numbers of cameras")
	flags.Var(&objects, "objects", "a `list` of numbers of objects on each camera")
	frames := flags.Int("frames", 8, "frames to time, or to check, on each camera")
	check := flags.Bool("check", false, "compare the device's masks with the CPU's in fp32, and list nodes that fell back to the CPU")
	flags.StringVar(&config.ProfileDir, "profile", "", "leave ONNX Runtime's profile of each graph in this `folder`")
	if err := parse(flags, args, benchSynopsis, c); err != nil {
		return err
	}
	if *frames < 1 {
		return usageError{fmt.Errorf("--frames is %d, and must be at least 1", *frames)}
	}
	var loads []bench.Load
	for _, n := range cameras {
		for _, m := range objects {
			loads = append(loads, bench.Load{Cameras: n, Objects: m, Frames: *frames})
		}
	}
	config.MaxObjects = slices.Max(cameras) * slices.Max(objects)
	if sizes == nil {
		sizes = numbers{0}
	}
	for _, config.InputSize = range sizes {
		do := measure
		if *check {
			do = compare
		}
		if err := do(ctx, *config, loads, c); err != nil {
			return err
		}
	}
	return nil
}

func measure(ctx context.Context, config engine.Config, loads []bench.Load, c console) error {
	start := time.Now()
	e, err := engine.Open(ctx, config)
	if err != nil {
		return err
	}
	defer e.Close()
	ready := e.Ready()
	c.printf("%s at %d on %s in %s, ready in %.1f s: %s\n",
		ready.Model, ready.InputSize, ready.Device, ready.Precision, time.Since(start).Seconds(), ready.Reason)
	c.printf("%6s %8s %8s %10s %10s %10s %12s %6s\n", "size", "cameras", "objects", "frames/s", "frame ms", "track ms", "memorize ms", "batch")
	for _, load := range loads {
		load.WarmUp = bench.FullBank
		m, err := bench.Measure(ctx, e, load, progress(load, c))
		if err != nil {
			return err
		}
		c.printf("%6d %8d %8d %10.3f %10.2f %10.2f %12.2f %6.1f\n", ready.InputSize, load.Cameras, load.Objects, m.FramesPerSecond,
			milliseconds(m.Frame), milliseconds(m.Track), milliseconds(m.Memorize), m.Batch)
	}
	return nil
}

func compare(ctx context.Context, config engine.Config, loads []bench.Load, c console) error {
	for _, load := range loads {
		v, err := bench.Check(ctx, config, load, progress(load, c))
		if err != nil {
			return err
		}
		c.printf("%s at %d on %s in %s, %d cameras × %d objects × %d frames: IoU with CPU fp32 has mean %.4f and minimum %.4f\n",
			v.Ready.Model, v.Ready.InputSize, v.Ready.Device, v.Ready.Precision, load.Cameras, load.Objects, load.Frames, v.MeanIoU, v.MinIoU)
		if v.Ready.Device == "cpu" {
			c.printf("no GPU was checked: %s\n", v.Ready.Reason)
		} else {
			c.printf("%d nodes fell back to the CPU\n", len(v.OnCPU))
		}
		for _, node := range slices.Sorted(maps.Keys(v.OnCPU)) {
			c.printf("  %s (%s)\n", node, v.OnCPU[node])
		}
		if !v.Passed() {
			return errors.New("the check failed: try --precision fp32, and report the output above")
		}
	}
	return nil
}

// progress tells of a run every few seconds, so that a quick one says nothing.
func progress(load bench.Load, c console) func(done, total int) {
	last := time.Now()
	return func(done, total int) {
		if time.Since(last) > 5*time.Second {
			last = time.Now()
			c.logf("  %d × %d: frame %d of %d\n", load.Cameras, load.Objects, done, total)
		}
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
