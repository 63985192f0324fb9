package engine_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func Example() {
	var video []image.Image // decoded by the caller

	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{InputSize: 512})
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
		fmt.Printf("%s\n", result.Frame.AppendJSON(nil))
	}
}
