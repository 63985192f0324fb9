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

// The white square is 100 pixels further on each frame, and the model is three frames behind.
func TestASlowModelsSnapshotIsOfTheFrameThatItsMasksAreFrom(t *testing.T) {
	square := func(n int64) image.Rectangle { return image.Rect(0, 200, 8, 208).Add(image.Pt(100*int(n), 0)) }
	var u untracked
	defer u.clear()
	at := func(n int64, state mask.State, tracked int64) trackedFrame {
		picture := image.NewRGBA(image.Rect(0, 0, 640, 480))
		draw.Draw(picture, square(n), image.White, image.Point{}, draw.Src)
		frame, err := media.FromImage(picture)
		must(t, err)
		t.Cleanup(frame.Close)
		return trackedFrame{frame: frame, result: mask.Frame{
			Number: n, Width: 640, Height: 480, State: state, TrackedFrame: tracked,
			Counts: mask.Counts{Lines: []mask.Line{{Name: "path", Points: [][2]float64{{600, 0}, {600, 480}}}}},
		}}
	}
	for n := range int64(5) {
		u.add(at(n, mask.Stale, -1))
	}
	later := at(5, mask.Held, 2)
	later.result.Objects = []mask.Object{{ID: 1, Name: "van", Mask: mask.New(image.Rect(100, 300, 160, 360), bytes.Repeat([]byte{1}, 60*60))}}
	for _, later.private = range []bool{false, true} {
		snapshot := new(photographer).shoot(u.subject(later), quiet)
		got, err := jpeg.Decode(bytes.NewReader(<-snapshot.JPEG))
		must(t, err)
		light := func(x, y int) uint8 { return color.GrayModel.Convert(got.At(x, y)).(color.Gray).Y }
		if (light(204, 204) > 200) == later.private || snapshot.Hidden != later.private || light(504, 204) > 10 || light(130, 330) < 20 {
			t.Errorf("private %t: the square of frame 2 is %d, that of frame 5 %d, and the mask %d", later.private, light(204, 204), light(504, 204), light(130, 330))
		}
	}
	if u.add(later); len(u.frames) != 4 {
		t.Errorf("%d frames are kept, want those from 2 to 5", len(u.frames))
	}
	if u.add(at(6, mask.Tracked, 6)); u.bytes != 0 {
		t.Errorf("%d bytes are kept for a model that keeps up", u.bytes)
	}
}
