// Package bench puts an engine under a steady load, to time it or to check its masks.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// FullBank is the number of frames that fill a bank: the seed's, and one for each pointer.
const FullBank = 16

// A Load is so many cameras with so many objects each, for WarmUp frames that are not timed and then Frames that are.
type Load struct{ Cameras, Objects, WarmUp, Frames int }

// A Measurement is an engine's speed under a Load.
type Measurement struct {
	FramesPerSecond        float64       // over all cameras, with their masks at the frame's size
	Frame, Track, Memorize time.Duration // for each picture, or each object
	Batch                  float64       // the mean number of objects in a step
}

// Measure times a load. Progress may be nil.
func Measure(ctx context.Context, e *engine.Engine, load Load, progress func(done, total int)) (Measurement, error) {
	r := newRig(e, load, progress)
	defer r.close()
	if err := r.play(ctx, 0, load.WarmUp, nil); err != nil {
		return Measurement{}, err
	}
	before, start := e.Stats(), time.Now()
	if err := r.play(ctx, load.WarmUp, load.WarmUp+load.Frames, nil); err != nil {
		return Measurement{}, err
	}
	elapsed, after := time.Since(start), e.Stats()
	each := func(before, after engine.Stage) time.Duration {
		return (after.Spent - before.Spent) / time.Duration(max(after.Items-before.Items, 1))
	}
	return Measurement{
		FramesPerSecond: float64(load.Cameras*load.Frames) / elapsed.Seconds(),
		Frame:           each(before.Frame, after.Frame),
		Track:           each(before.Track, after.Track),
		Memorize:        each(before.Memorize, after.Memorize),
		Batch:           float64(after.Track.Items-before.Track.Items) / float64(max(after.Track.Steps-before.Track.Steps, 1)),
	}, nil
}

// A rig is a load's cameras.
type rig struct {
	load     Load
	cameras  []*engine.Camera
	progress func(done, total int) // of the first camera
}

func newRig(e *engine.Engine, load Load, progress func(done, total int)) *rig {
	r := &rig{load: load, progress: progress}
	for i := range load.Cameras {
		r.cameras = append(r.cameras, e.NewCamera(fmt.Sprint(i)))
	}
	return r
}

// play gives every camera its frames from start up to end, as fast as it takes them. Each camera calls keep, if it is
// set, from its own goroutine.
func (r *rig) play(ctx context.Context, start, end int, keep func(camera int, f mask.Frame)) error {
	errs := make([]error, len(r.cameras))
	var wg sync.WaitGroup
	for i, camera := range r.cameras {
		wg.Go(func() {
			for n := start; n < end && errs[i] == nil; n++ {
				result, err := camera.Track(ctx, scene{i, r.load.Objects, int64(n)}.asFrame())
				errs[i] = cmp.Or(err, refusal(result))
				if keep != nil {
					keep(i, result.Frame)
				}
				if i == 0 && r.progress != nil {
					r.progress(n+1, r.load.WarmUp+r.load.Frames)
				}
			}
		})
	}
	wg.Wait()
	return cmp.Or(errs...)
}

func refusal(r engine.Result) error {
	for _, event := range r.Events {
		if event.Type == command.Reply && !event.OK {
			return errors.New(event.Error)
		}
	}
	return nil
}

func (r *rig) close() {
	for _, camera := range r.cameras {
		camera.Close()
	}
}
