package engine

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// A stage is a large grey frame with a red square on it. It notes the regions that the engine asks for.
type stage struct {
	square  image.Rectangle
	regions []image.Rectangle
}

func (s *stage) Scale(dst []byte, width, height int, region image.Rectangle) error {
	if region != image.Rect(0, 0, width, height) { // as a moment is kept
		s.regions = append(s.regions, region)
	}
	img := image.NewRGBA(region)
	draw.Draw(img, region, image.NewUniform(color.RGBA{70, 90, 110, 255}), image.Point{}, draw.Src)
	draw.Draw(img, s.square, image.NewUniform(color.RGBA{240, 60, 40, 255}), image.Point{}, draw.Src)
	return ImagePicture(img).Scale(dst, width, height, image.Rectangle{Max: region.Size()})
}

func TestAWindowFollowsLosesAndFindsItsObject(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 320}, nil).NewCamera("a")
	at := func(x, y, side int) image.Rectangle { return image.Rect(x, y, x+side, y+side) }
	for n, step := range []struct {
		what     string
		square   image.Rectangle
		command  string
		found    bool
		attempts int
	}{
		{"a click is read in the whole picture, then closely", at(200, 200, 80), `{"op":"seed","points":[[240,240]]}`, true, 2},
		{"a small step", at(208, 202, 80), "", true, 1},
		{"a leap to the window's edge", at(290, 202, 80), "", true, 2},
		{"gone, though sought more widely", image.Rectangle{}, "", false, 1},
		{"back, but far away", at(1000, 500, 80), "", false, 1},
		{"outside the next window too", at(1000, 500, 80), "", false, 1},
		{"found as the search widens, then seen closely", at(1000, 500, 80), "", true, 2},
	} {
		s, f := &stage{square: step.square}, frame(t, 0, int64(n))
		if step.command != "" {
			f = frame(t, 0, int64(n), step.command)
		}
		f.Width, f.Height, f.Picture = 1280, 720, s
		got := track(t, c, f).Frame.Objects[0].Mask
		if (got != nil) != step.found || step.found && mask.IoU(got, filled(step.square)) < 0.9 || len(s.regions) < step.attempts {
			t.Fatalf("%s: IoU %.2f after attempts at %v", step.what, mask.IoU(got, filled(step.square)), s.regions)
		}
		if last := s.regions[len(s.regions)-1]; step.found && last.Dx() > 1280/2 {
			t.Errorf("%s: the mask came from %v", step.what, last)
		}
	}
}

func TestObjectsThatLieTogetherShareOneTrunk(t *testing.T) {
	e := start(t, Config{Search: "near", InputSize: 192}, nil)
	seeds := []string{seedBox("a", image.Rect(20, 20, 50, 50)), seedBox("b", image.Rect(22, 22, 48, 48)), seedBox("far", image.Rect(130, 90, 160, 120))}
	f, s := frame(t, 0, 0, seeds...), &stage{}
	f.Picture = s
	track(t, e.NewCamera("a"), f)
	if len(s.regions) < 2 || !image.Rect(20, 20, 50, 50).In(s.regions[0]) || !image.Rect(130, 90, 160, 120).In(s.regions[1]) {
		t.Errorf("the views were %v, want one for a and b, and the next for the far one", s.regions)
	}
}

func TestAutoIsNearUnlessASizeIsSet(t *testing.T) {
	for c, want := range map[*Config]string{{}: "near", {InputSize: 96}: "whole", {Search: "whole"}: "whole", {Search: "near", InputSize: 96}: "near"} {
		if got := start(t, *c, nil).Ready().Search; got != want {
			t.Errorf("%+v searches %s, want %s", *c, got, want)
		}
	}
}
