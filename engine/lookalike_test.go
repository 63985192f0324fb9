package engine

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// squares is a frame of 320×200 with red squares on it, which nothing tells apart.
type squares struct {
	boxes  []image.Rectangle
	scaled func() // follows each Scale
}

func (s squares) Scale(dst []byte, width, height int, region image.Rectangle) error {
	img := image.NewRGBA(image.Rect(0, 0, 320, 200))
	draw.Draw(img, img.Rect, image.NewUniform(color.RGBA{70, 90, 110, 255}), image.Point{}, draw.Src)
	for _, box := range s.boxes {
		draw.Draw(img, box, image.NewUniform(color.RGBA{240, 60, 40, 255}), image.Point{}, draw.Src)
	}
	if s.scaled != nil {
		defer s.scaled()
	}
	return ImagePicture(img).Scale(dst, width, height, region)
}

// twinsAt are where two squares are on a frame. The object is gone on frames 3 to 7, while its twin takes its place.
func twinsAt(n int) (object, twin image.Rectangle) {
	square := image.Rect(0, 0, 30, 30)
	twin = square.Add(image.Pt(150-10*min(max(n-2, 0), 5), 80+n%2))
	switch {
	case n < 3:
		object = square.Add(image.Pt(96+2*n, 80))
	case n >= 8:
		object = square.Add(image.Pt(140+2*n, 70))
	}
	return object, twin
}

func twinsFrame(t *testing.T, n int, scaled func(), commands ...string) Frame {
	object, twin := twinsAt(n)
	f := frame(t, 0, int64(n), commands...)
	f.Width, f.Height, f.Picture = 320, 200, squares{[]image.Rectangle{object, twin}, scaled}
	return f
}

// whichSquare says what an object's mask is on: o for the object, T for its twin, and a dot if it is hidden.
func whichSquare(n int, got mask.Object) string {
	switch object, twin := twinsAt(n); {
	case got.Mask == nil && got.Score < 0.5:
		return "."
	case mask.IoU(got.Mask, filled(twin)) > 0.7:
		return "T"
	case got.Mask != nil && mask.IoU(got.Mask, filled(object)) > 0.7:
		return "o"
	}
	return "?"
}

func TestATwinIsNotTakenForAHiddenObject(t *testing.T) {
	e := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192, MaxObjects: 2}, nil)
	object, twin := twinsAt(0)
	for _, c := range []struct {
		what   string
		seeds  []string
		decoys int
	}{
		{"nobody tracks it", []string{seedBox("a", object)}, 1},
		{"it is tracked", []string{seedBox("a", object), seedBox("twin", twin)}, 0},
	} {
		camera, got, most := e.NewCamera("a"), "", 0
		for n := range 17 {
			f := twinsFrame(t, n, nil, c.seeds...)
			c.seeds = nil
			got += whichSquare(n, track(t, camera, f).Frame.Objects[0])
			most = max(most, e.decoySlots.Size-e.decoySlots.Free())
		}
		if want := "ooo.....ooooooooo"; got != want || most != c.decoys || e.decoySlots.Free() != e.decoySlots.Size {
			t.Errorf("%s: got %s, want %s; %d decoys at most, and %d free in the end", c.what, got, want, most, e.decoySlots.Free())
		}
		camera.Close()
	}
}

func TestAnObjectInPlainViewTakesOneAttemptBesideItsTwin(t *testing.T) {
	e := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192}, nil)
	c := e.NewCamera("a")
	object, _ := twinsAt(8)
	track(t, c, twinsFrame(t, 8, nil, seedBox("a", object)))
	for n := 9; n < 18; n++ {
		track(t, c, twinsFrame(t, n, nil))
	}
	if s := e.Stats(); s.Track.Items != 9 || s.Frame.Items != 10 {
		t.Errorf("10 frames took %d views and %d attempts", s.Frame.Items, s.Track.Items)
	}
}

// Each turn gives up on frame 3 one picture later than the last.
func TestAQuestionThatIsCutShortLeavesNoTwinAndNoDecoy(t *testing.T) {
	e := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192}, nil)
	object, _ := twinsAt(0)
	for pictures, cut := 1, true; cut; pictures++ {
		c := e.NewCamera(fmt.Sprint(pictures))
		track(t, c, twinsFrame(t, 0, nil, seedBox("a", object)))
		track(t, c, twinsFrame(t, 2, nil))
		ctx, cancel := context.WithCancel(t.Context())
		left := pictures
		_, _ = c.Track(ctx, twinsFrame(t, 3, func() { // the model may be quick enough to finish
			if left--; left == 0 {
				cancel()
			}
		}))
		cancel()
		cut = left <= 0
		if got := whichSquare(4, track(t, c, twinsFrame(t, 4, nil)).Frame.Objects[0]); got != "." {
			t.Errorf("after %d pictures, the next frame has %s", pictures, got)
		}
		if c.Close(); e.decoySlots.Free() != e.decoySlots.Size {
			t.Fatalf("after %d pictures, a decoy's slot is lost", pictures)
		}
	}
}
