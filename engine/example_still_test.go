package engine_test

import (
	"context"
	"fmt"
	"log"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
)

func ExampleEngine_Encode() {
	photo := enginetest.ExampleVideo(1)[0]     // any image.Image will do
	model, remove := enginetest.ExampleModel() // a stand-in: leave Model out to get SAM 2.1
	defer remove()

	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Model: model, Search: "whole"})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	still, err := e.Encode(ctx, engine.ImagePicture(photo), photo.Bounds().Dx(), photo.Bounds().Dy())
	if err != nil {
		log.Print(err)
		return
	}
	defer still.Close()

	answers, err := still.Prompt(ctx,
		command.Prompt{Points: []command.Point{{X: 360, Y: 425}}},
		command.Prompt{Box: &[4]float64{300, 380, 420, 470}})
	if err != nil {
		log.Print(err)
		return
	}
	for _, answer := range answers {
		fmt.Println(len(answer.Candidates), "candidates; the best has a mask:", answer.Candidates[answer.Best].Mask != nil)
	}

	things, err := still.Everything(ctx, command.EverythingOptions{Grid: 4, Quality: new(0.0), Stability: new(0.0), Limit: 1})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(len(things), "thing")
	// Output:
	// 4 candidates; the best has a mask: true
	// 4 candidates; the best has a mask: true
	// 1 thing
}
