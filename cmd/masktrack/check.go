package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"masktrack/cmd/masktrack/internal/bench"
	"masktrack/engine"
)

// A comparison is what bench --check prints for one load.
type comparison struct {
	setting
	workload
	bench.Verdict
}

// compare checks the loads against the CPU in fp32, and stops at the first that fails.
func compare(ctx context.Context, config engine.Config, loads []workload, asJSON bool, c console) error {
	for _, w := range loads {
		w.WarmUp = 0 // every frame is compared, from the seeds on
		bar := newProgressBar(c)
		verdict, err := bench.Check(ctx, config, w.load(), w.follow(bar))
		bar.clear()
		if err != nil {
			return err
		}
		if v := (comparison{describe(verdict.Ready), w, verdict}); !asJSON {
			v.print(c)
		} else if err := c.printJSON(v); err != nil {
			return err
		}
		if !verdict.Passed() {
			return errors.New("the check failed: try --precision fp32, and report the output above")
		}
	}
	return nil
}

const rungHeader = "rung           in use  ready s  warm s  GPU MB  frames/s  view ms track ms memorize ms  batch     IoU\n"

func (v comparison) print(c console) {
	c.printf("%s, %d cameras × %d %s objects × %d frames: IoU with CPU fp32 has mean %.4f and minimum %.4f\n",
		v.setting, v.Cameras, v.Objects, v.ObjectSize, v.Frames, v.MeanIoU, v.MinIoU)
	if v.Device == "cpu" {
		c.printf("no GPU was checked: %s\n", v.Ready.Reason)
	} else {
		c.printf("%d nodes fell back to the CPU\n", len(v.OnCPU))
	}
	for _, node := range slices.Sorted(maps.Keys(v.OnCPU)) {
		c.printf("  %s (%s)\n", node, v.OnCPU[node])
	}
	if v.DeviceFrames != "" {
		c.printf("frames in GPU memory: %s\n", v.DeviceFrames)
	}
	for i, r := range v.Rungs {
		if i == 0 {
			c.printf("%s\nEach rung on top of those before, timed on %d cameras with a small object each:\n%s", v.Ready.Reason, r.Cameras, laidOut(rungHeader))
		}
		c.printf("%-14s %6v %8.1f %7.1f %7d %9.1f %8.3f %8.3f %11.3f %6.1f %7.4f\n", r.Name, r.InUse, r.StartUp, r.Warm,
			r.GPUMemory/1e6, r.FramesPerSecond, r.View, r.Track, r.Memorize, r.Batch, r.MeanIoU)
		for _, note := range r.Notes {
			c.printf("  %s\n", note)
		}
	}
}
