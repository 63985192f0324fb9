package engine_test

import (
	"context"
	"fmt"
	"log"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func Example() {
	video := enginetest.ExampleVideo(2)        // any image.Image will do
	model, remove := enginetest.ExampleModel() // a stand-in: leave Model out to get SAM 2.1
	defer remove()

	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	camera := e.NewCamera("door")
	commands := []command.Command{{Op: command.Seed, Name: "dog", Box: &[4]float64{300, 380, 420, 470}}}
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
			fmt.Println(result.Frame.Camera, result.Frame.Number, object.Name, "is in view:", object.Mask != nil)
		}
	}
	// Output:
	// door 0 dog is in view: true
	// door 1 dog is in view: true
}
