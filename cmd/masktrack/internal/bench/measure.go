// Package bench puts an engine under a steady load, to time it or to check its masks.
package bench

import (
	"context"
	"image"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/mask"
)

// FullBank is the number of frames that fill a bank: the seed's, and one for each pointer.
const FullBank = 16

// A Load is so many cameras with so many objects each, for WarmUp frames that are not timed and then Frames that are.
type Load struct {
	Cameras, Objects int
	ObjectSize       image.Point // Large by default
	WarmUp, Frames   int
}

// A Measurement is an engine's speed under a Load, from decoded 1080p NV12 frames to masks of that size.
type Measurement struct {
	FramesPerSecond float64 `json:"frames_per_second"` // over all cameras

	// How long a camera waits for a frame's masks, in milliseconds.
	StepMedian float64 `json:"step_median_ms"`
	StepP99    float64 `json:"step_p99_ms"`

	// The model's stages, in milliseconds for one view of a picture, or for one object.
	View     float64 `json:"view_ms"`
	Track    float64 `json:"track_ms"`
	Memorize float64 `json:"memorize_ms"`

	Views float64 `json:"views"` // the mean number encoded for a frame
	Batch float64 `json:"batch"` // the mean number of objects tracked at once
	IoU   float64 `json:"iou"`   // of the last masks with the drawn objects, since a lost object costs another amount
}

// Measure times a load. Progress may be nil.
func Measure(ctx context.Context, e *engine.Engine, load Load, progress func(done, total int)) (Measurement, error) {
	if _, err := e.Warm(ctx); err != nil {
		return Measurement{}, err
	}
	r := newRig(e, load, progress)
	defer r.close()
	if err := r.play(ctx, 0, load.WarmUp, nil); err != nil {
		return Measurement{}, err
	}
	steps, last := make([]time.Duration, load.Cameras*load.Frames), make([]mask.Frame, load.Cameras)
	before, start := e.Stats(), time.Now()
	err := r.play(ctx, load.WarmUp, load.WarmUp+load.Frames, func(camera int, f mask.Frame, took time.Duration) {
		steps[camera*load.Frames+int(f.Number)-load.WarmUp], last[camera] = took, f
	})
	if err != nil {
		return Measurement{}, err
	}
	elapsed, after := time.Since(start), e.Stats()

	slices.Sort(steps)
	m := Measurement{
		FramesPerSecond: float64(len(steps)) / elapsed.Seconds(),
		StepMedian:      milliseconds(percentile(steps, 50)),
		StepP99:         milliseconds(percentile(steps, 99)),
		View:            perItem(before.Frame, after.Frame),
		Track:           perItem(before.Track, after.Track),
		Memorize:        perItem(before.Memorize, after.Memorize),
		Views:           float64(after.Frame.Items-before.Frame.Items) / float64(len(steps)),
		Batch:           float64(after.Track.Items-before.Track.Items) / float64(max(after.Track.Steps-before.Track.Steps, 1)),
	}
	for camera, f := range last {
		m.IoU += r.scene.accuracy(camera, f) / float64(load.Cameras)
	}
	return m, nil
}

// percentile is the least of the sorted times that p in a hundred of them do not exceed.
func percentile(sorted []time.Duration, p int) time.Duration { return sorted[(len(sorted)*p+99)/100-1] }

func perItem(before, after engine.Stage) float64 {
	return milliseconds(after.Spent-before.Spent) / float64(max(after.Items-before.Items, 1))
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
