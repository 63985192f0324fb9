package engine_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// Each camera has a goroutine of its own, and the engine batches their work. Cameras may come and go at any time.
func ExampleEngine_NewCamera() {
	videos := map[string][]image.Image{"door": enginetest.ExampleVideo(1), "yard": enginetest.ExampleVideo(2)}
	model, remove := enginetest.ExampleModel() // a stand-in: leave Model out to get SAM 2.1
	defer remove()

	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	var cameras sync.WaitGroup
	for name, video := range videos {
		cameras.Go(func() {
			camera := e.NewCamera(name)
			defer camera.Close()
			commands := []command.Command{{Op: command.Seed, Points: []command.Point{{X: 0.5, Y: 0.5}}, Normalized: true}}
			for n, img := range video {
				result, err := camera.Track(ctx, engine.Frame{
					Number: int64(n), PTS: mask.NoPTS, Width: img.Bounds().Dx(), Height: img.Bounds().Dy(),
					Picture: engine.ImagePicture(img), Commands: commands,
				})
				if err != nil {
					log.Print(err)
					return
				}
				commands = nil
				for _, object := range result.Frame.Objects {
					fmt.Println(name, n, object.Name) // its Mask is nil while it is hidden
				}
			}
		})
	}
	cameras.Wait()
	// Unordered output:
	// door 0 object-1
	// yard 0 object-1
	// yard 1 object-1
}

// An object is seeded, corrected and dropped. Every command has a reply, and a refused one does not fail its frame.
func ExampleCamera_Track() {
	model, remove := enginetest.ExampleModel() // a stand-in: leave Model out to get SAM 2.1
	defer remove()
	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()
	camera := e.NewCamera("door")

	commands := map[int][]command.Command{
		0: {{Op: command.Seed, Name: "dog", Box: &[4]float64{300, 380, 420, 470}}},
		2: {{Op: command.Refine, Name: "dog", Points: []command.Point{{X: 330, Y: 450}}}},
		4: {{Op: command.Drop, Name: "cat"}, {Op: command.Drop, Name: "dog"}},
	}
	for n, img := range enginetest.ExampleVideo(5) {
		result, err := camera.Track(ctx, engine.Frame{
			Number: int64(n), PTS: mask.NoPTS, Width: img.Bounds().Dx(), Height: img.Bounds().Dy(),
			Picture: engine.ImagePicture(img), Commands: commands[n],
		})
		if err != nil {
			log.Print(err)
			return
		}
		for _, event := range result.Events {
			if event.Type == command.Reply { // others say that an object has appeared, is hidden or was dropped
				fmt.Println(n, event.Name, event.OK)
			}
		}
	}
	// Output:
	// 0 dog true
	// 2 dog true
	// 4 cat false
	// 4 dog true
}

// A live camera is faster than the model, so it takes its newest frame only when its turn has come.
func ExampleCamera_TakeTurns() {
	model, remove := enginetest.ExampleModel() // a stand-in: leave Model out to get SAM 2.1
	defer remove()
	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()
	camera := e.NewCamera("door")

	var newest atomic.Pointer[engine.Frame]          // where the decoder leaves each frame
	arrived := make(chan struct{}, 1)                // which it then fills if it can
	for n, img := range enginetest.ExampleVideo(3) { // here three come before the model is asked
		newest.Store(&engine.Frame{Number: int64(n), PTS: mask.NoPTS, Width: 640, Height: 480, Picture: engine.ImagePicture(img)})
		select {
		case arrived <- struct{}{}:
		default:
		}
	}
	close(arrived)

	camera.SetOptions(engine.Options{Lasting: true, DropAfter: time.Minute})
	for range arrived {
		err := camera.TakeTurns(ctx, func() (again bool) {
			frame := newest.Swap(nil)
			if frame == nil {
				return false
			}
			result, err := camera.Track(ctx, *frame)
			if err != nil {
				log.Print(err)
				return false
			}
			fmt.Println(result.Frame.Number, result.Frame.State)
			return newest.Load() != nil
		})
		if err != nil {
			log.Print(err)
			return
		}
	}
	// Output: 2 tracked
}

// Settings can be checked before anything is downloaded or loaded.
func ExampleConfig_Check() {
	fmt.Println(engine.Config{Precision: "fp8"}.Check())
	// Output: precision "fp8" is unknown: use auto, fp32, fp16 or int8
}
