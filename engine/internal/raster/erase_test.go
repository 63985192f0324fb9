package raster

import (
	"bytes"
	"image"
	"testing"

	"masktrack/engine/mask"
)

func TestEraseLeavesOnlyTheGround(t *testing.T) {
	const thing, ground = 255, 60
	size, region := image.Pt(40, 30), image.Rect(100, 50, 180, 110) // at half the frame's scale
	for what, box := range map[string]image.Rectangle{
		"inside": image.Rect(120, 60, 141, 85), "over the left and top": image.Rect(90, 40, 111, 61),
		"over the right and bottom": image.Rect(170, 100, 200, 130), "outside": image.Rect(0, 0, 20, 20),
	} {
		pixels := bytes.Repeat([]byte{ground}, 3*size.X*size.Y)
		for i := range pixels {
			if at := image.Pt(i/3%size.X, i/3/size.X).Mul(2).Add(region.Min); at.In(box.Inset(-1)) { // with a blurred edge
				pixels[i] = thing
			}
		}
		const bystander = 3 * (15*40 + 30)
		pixels[bystander] = 7
		Erase(pixels, size, region, mask.New(box, bytes.Repeat([]byte{1}, box.Dx()*box.Dy())))
		if bytes.Count(pixels, []byte{ground}) != len(pixels)-1 || pixels[bystander] != 7 {
			t.Errorf("%s: %d values are not the ground's", what, len(pixels)-bytes.Count(pixels, []byte{ground}))
		}
	}
}

func TestPieceIsTheNearestConnectedPart(t *testing.T) {
	box := image.Rect(10, 20, 16, 23)
	drawn := func(rows string) *mask.Mask {
		return mask.New(box, bytes.ReplaceAll([]byte(rows), []byte("."), []byte{0}))
	}
	both := drawn("#.#..#" + "#.#..#" + "###.##")
	for point, want := range map[image.Point]string{{0, 0}: "#.#..." + "#.#..." + "###...", {14, 20}: ".....#" + ".....#" + "....##"} {
		if got := Piece(both, point); mask.IoU(got, drawn(want)) != 1 {
			t.Errorf("the piece nearest to %v is %+v", point, got)
		}
	}
}
