package bench

import (
	"context"
	"slices"
	"time"

	"masktrack/engine"
)

// A Rung is how a GPU does with one of engine.Rungs and those before it, or with none.
type Rung struct {
	Name      string   `json:"name"`
	InUse     bool     `json:"in_use"`          // it has passed the self-test
	Notes     []string `json:"notes,omitempty"` // of all that has failed
	StartUp   float64  `json:"start_up_seconds"`
	Warm      float64  `json:"warm_seconds"` // from the start until every batch size is in use
	GPUMemory int      `json:"gpu_memory_bytes"`
	MeanIoU   float64  `json:"mean_iou"` // with the CPU's masks
	Cameras   int      `json:"cameras"`  // of the Measurement
	Measurement
}

// fullLoad is enough to fill the largest batches.
func fullLoad(search string) Load {
	load := Load{Cameras: 64, Objects: 1, ObjectSize: Small, WarmUp: FullBank, Frames: 30}
	if search == "whole" {
		load.Cameras, load.Frames = 16, 10
	}
	return load
}

// climb opens an engine for each rung, compares its masks for one load with those wanted, and times another. A rung that
// fails is reported, and is no error.
func climb(ctx context.Context, config engine.Config, checked, timed Load, want masks, progress func(done, total int)) (rungs []Rung, err error) {
	config.MaxObjects = max(config.MaxObjects, timed.Cameras*timed.Objects)
	for i, name := range append([]string{"plain"}, engine.Rungs()...) {
		r, config := Rung{Name: name, Cameras: timed.Cameras}, config
		config.Without = slices.Compact(slices.Sorted(slices.Values(slices.Concat(config.Without, engine.Rungs()[i:]))))
		config.Notify = func(text string) { r.Notes = append(r.Notes, text) }
		if err := r.measure(ctx, config, checked, timed, want, progress); err != nil {
			r.Notes = append(r.Notes, err.Error())
		}
		rungs = append(rungs, r)
	}
	return rungs, ctx.Err()
}

func (r *Rung) measure(ctx context.Context, config engine.Config, checked, timed Load, want masks, progress func(done, total int)) error {
	start := time.Now()
	e, err := engine.Open(ctx, config)
	if err != nil {
		return err
	}
	defer e.Close()
	r.StartUp = time.Since(start).Seconds()
	tested, err := e.Warm(ctx)
	if err != nil {
		return err
	}
	r.Warm, r.GPUMemory, r.Notes = time.Since(start).Seconds(), tested.GPUMemory, append(r.Notes, tested.Setbacks...)
	r.InUse = r.Name == "plain" || slices.Contains(tested.Rungs, r.Name)

	got, err := play(ctx, e, checked, progress)
	if err != nil {
		return err
	}
	r.MeanIoU, _ = compare(got, want)
	r.Measurement, err = Measure(ctx, e, timed, progress)
	return err
}
