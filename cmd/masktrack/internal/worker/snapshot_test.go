package worker

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"testing"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
)

func TestASnapshotIsOfItsOwnFrameDrawnOnAndHiddenIfPrivate(t *testing.T) {
	face, thing := image.Rect(300, 200, 308, 208), image.Rect(100, 100, 160, 160)
	for _, private := range []bool{false, true} {
		picture := image.NewRGBA(image.Rect(0, 0, 640, 480))
		draw.Draw(picture, face, image.White, image.Point{}, draw.Src)
		frame, err := media.FromImage(picture)
		must(t, err)
		result := mask.Frame{
			Width: 640, Height: 480, State: mask.Tracked,
			Objects: []mask.Object{{ID: 1, Name: "van", Mask: mask.New(thing, bytes.Repeat([]byte{1}, 60*60))}},
			Counts:  mask.Counts{Lines: []mask.Line{{Name: "path", Points: [][2]float64{{500, 0}, {500, 480}}}}},
		}
		snapshot := new(photographer).shoot(trackedFrame{frame: frame, result: result, private: private}, quiet)
		frame.Close() // as the camera does when the next one comes
		got, err := jpeg.Decode(bytes.NewReader(<-snapshot.JPEG))
		must(t, err)
		light := func(x, y int) uint8 { return color.GrayModel.Convert(got.At(x, y)).(color.Gray).Y }
		if (light(304, 204) > 200) == private || snapshot.Hidden != private || light(130, 130) < 20 || light(500, 400) < 50 || light(20, 400) > 10 {
			t.Errorf("private %t: the face is %d, the mask %d, the line %d and the rest %d", private, light(304, 204), light(130, 130), light(500, 400), light(20, 400))
		}
	}
}
