package overlay

import (
	"math"
	"testing"
)

func TestInk(t *testing.T) {
	red := rgb{1, 0, 0}
	for _, test := range []struct {
		name  string
		pic   Picture
		color rgb
		want  ink
	}{
		{"RGB", Picture{Depth: 8}, rgb{1, 0.5, 0}, ink{255, 128, 0}},
		{"BT.601", Picture{YUV: true, Depth: 8, Kr: 0.299, Kb: 0.114}, red, ink{81, 90, 240}},
		{"no matrix", Picture{YUV: true, Depth: 8}, red, ink{81, 90, 240}},
		{"BT.709", Picture{YUV: true, Depth: 8, Kr: 0.2126, Kb: 0.0722}, red, ink{63, 102, 240}},
		{"JPEG", Picture{YUV: true, Depth: 8, Kr: 0.299, Kb: 0.114, FullRange: true}, red, ink{76, 85, 255}},
		{"BT.709 in 10 bits", Picture{YUV: true, Depth: 10, Kr: 0.2126, Kb: 0.0722}, red, ink{250, 409, 960}},
		{"limited black", Picture{YUV: true, Depth: 10}, black, ink{64, 512, 512}},
		{"full white", Picture{YUV: true, Depth: 10, FullRange: true}, white, ink{1023, 512, 512}},
	} {
		if got := test.pic.ink(test.color); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestNearbyIDsHaveDistinctColors(t *testing.T) {
	for id := 1; id < 1000; id++ {
		for other := id + 1; other < id+12; other++ {
			a, b := objectColor(id), objectColor(other)
			if distance := math.Hypot(math.Hypot(a.r-b.r, a.g-b.g), a.b-b.b); distance < 0.25 {
				t.Fatalf("ids %d and %d are only %.2f apart: %v and %v", id, other, distance, a, b)
			}
		}
	}
}
