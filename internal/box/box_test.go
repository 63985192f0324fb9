package box

import (
	"image"
	"testing"
)

func TestOverlaps(t *testing.T) {
	square := Of(image.Rect(0, 0, 4, 4))
	for other, want := range map[Box][2]float64{
		{0, 0, 4, 4}: {1, 1}, {1, 1, 3, 3}: {0.25, 1}, {2, 0, 6, 4}: {1.0 / 3, 0.5}, {5, 5, 6, 6}: {}, {3, 3, 1, 1}: {}, {}: {},
	} {
		if got := [2]float64{IoU(square, other), Inside(other, square)}; got != want {
			t.Errorf("%v: IoU and share inside are %v, want %v", other, got, want)
		}
	}
}
