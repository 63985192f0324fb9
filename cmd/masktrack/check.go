package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"masktrack/engine"
	"masktrack/internal/bench"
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
}
