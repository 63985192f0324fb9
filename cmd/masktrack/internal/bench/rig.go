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

// A rig is a load's cameras.
type rig struct {
	load     Load
	scene    *scene
	cameras  []*engine.Camera
	progress func(done, total int) // of the first camera
}

func newRig(e *engine.Engine, load Load, progress func(done, total int)) *rig {
	r := &rig{
		load: load, scene: newScene(load.Objects, cmp.Or(load.ObjectSize, Large)),
		progress: progress,
	}
	for i := range load.Cameras {
		r.cameras = append(r.cameras, e.NewCamera(fmt.Sprint(i)))
	}
	return r
}

// play gives every camera its frames from start up to end, as fast as it takes them. Each camera calls keep, if it is
// set, from its own goroutine.
func (r *rig) play(ctx context.Context, start, end int, keep func(camera int, f mask.Frame, took time.Duration)) error {
	errs := make([]error, len(r.cameras))
	var wg sync.WaitGroup
	for i, camera := range r.cameras {
		wg.Go(func() {
			for n := start; n < end && errs[i] == nil; n++ {
				frame := r.scene.frame(i, n)
				began := time.Now()
				result, err := camera.Track(ctx, frame)
				if keep != nil {
					keep(i, result.Frame, time.Since(began))
				}
				errs[i] = cmp.Or(err, refusal(result))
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
