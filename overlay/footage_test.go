package overlay_test

import (
	"bytes"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/eval"
	"masktrack/overlay"
)

// Each frame's labels are held on a later frame, where the objects' own labels tell how much of them shows.
func TestHeldMasksKeepUpWithRealMotion(t *testing.T) {
	const period = time.Second / 24
	sequences, err := eval.Find(enginetest.Shared(t, "davis"), nil)
	if err != nil {
		t.Fatal(err)
	}
	var clips [][]eval.Labels
	for _, sequence := range sequences {
		clip := make([]eval.Labels, len(sequence.Frames))
		for i := range clip {
			if clip[i], err = sequence.Labels(i); err != nil {
				t.Fatal(err)
			}
		}
		clips = append(clips, clip)
	}
	privacy := overlay.DefaultPrivacy()
	privacy.Cover = overlay.Blackout
	usual, growths := privacy.Growth, []float64{privacy.Growth}
	if enginetest.Long() {
		growths = append(growths, 0, 10, 25)
	}
	for _, privacy.Growth = range growths {
		for _, age := range []int{1, 5, 12} {
			var frames, worst, hidden float64
			for _, clip := range clips {
				for i := age; i < len(clip); i++ {
					shown, covered := exposure(clip[i-age], clip[i], time.Duration(age)*period, privacy)
					frames, worst, hidden = frames+1, max(worst, shown), hidden+covered
				}
			}
			t.Logf("growth %v at %v: at worst %.1f%% of the objects shows; on average %.0f%% of the picture is hidden",
				privacy.Growth, time.Duration(age)*period, 100*worst, 100*hidden/frames)
			if privacy.Growth == usual && worst > 0.05 {
				t.Error("that is too much for the default")
			}
		}
	}
}

// exposure returns the share of now's objects that shows under then's masks, and that of the picture that does not.
func exposure(then, now eval.Labels, age time.Duration, privacy overlay.Privacy) (shown, covered float64) {
	size := now.Size
	pix := bytes.Repeat([]byte{1}, size.X*size.Y)
	new(overlay.Painter).Hide(overlay.Picture{
		Width: size.X, Height: size.Y, YUV: true, FullRange: true, Depth: 8,
		Components: []overlay.Component{{Pix: pix, Stride: size.X, Step: 1}},
	}, mask.Frame{Width: size.X, Height: size.Y, State: mask.Held, Age: age, Objects: then.Objects}, privacy)
	showing, area := 0, 0
	for _, o := range now.Objects {
		box := o.Mask.Box
		for y := range box.Dy() {
			for x, on := range o.Mask.Pix[y*box.Dx():][:box.Dx()] {
				showing += int(on & pix[(box.Min.Y+y)*size.X+box.Min.X+x])
			}
		}
		area += o.Mask.Area
	}
	return float64(showing) / float64(max(area, 1)), float64(bytes.Count(pix, []byte{0})) / float64(len(pix))
}
