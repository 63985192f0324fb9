package enginetest

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"log"
	"os"
)

// ExampleModel is Miniature for a package's examples, which have no testing.TB. It ends the program if it fails.
func ExampleModel() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "masktrack-example")
	if err == nil {
		err = cmp.Or(loadRuntime(), writeModel(dir, miniatureConfig, miniatureWeights()))
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

// ExampleVideo draws frames of 640 by 480 pixels, on which a dark box moves right from 300,380,420,470.
func ExampleVideo(frames int) (video []image.Image) {
	for n := range frames {
		img := image.NewGray(image.Rect(0, 0, 640, 480))
		draw.Draw(img, img.Rect, image.NewUniform(color.Gray{200}), image.Point{}, draw.Src)
		draw.Draw(img, image.Rect(300+n, 380, 420+n, 470), image.Black, image.Point{}, draw.Src)
		video = append(video, img)
	}
	return video
}
