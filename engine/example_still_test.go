package engine_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"masktrack/engine"
	"masktrack/engine/command"
)

func ExampleEngine_Encode() {
	var photo image.Image // decoded by the caller

	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Config{Search: "whole"})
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
		command.Prompt{Points: []command.Point{{X: 615, Y: 215}}},
		command.Prompt{Box: &[4]float64{570, 135, 672, 272}})
	if err != nil {
		log.Print(err)
		return
	}
	for _, answer := range answers {
		if best := answer.Candidates[answer.Best]; best.Mask != nil {
			fmt.Println(best.Mask.Box, best.Quality)
		}
	}

	things, err := still.Everything(ctx, command.EverythingOptions{Grid: 16, Stability: new(0.9)})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(len(things), "things")
}
