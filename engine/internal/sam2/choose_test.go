package sam2

import "testing"

func TestChoose(t *testing.T) {
	var c Config
	c.MultimaskMax = 1
	c.Decoder.UseStability, c.Decoder.StabilityDelta, c.Decoder.StabilityThresh = true, 0.05, 0.98
	quality := []float32{0.99, 0.2, 0.7, 0.7}
	for _, test := range []struct {
		what          string
		single        []float32
		points        int
		mask, pointer int
	}{
		{"a drawn mask", []float32{5, -5}, 0, 2, 2},
		{"one click", []float32{5, -5}, 1, 2, 2},
		{"a box", []float32{5, -5}, 2, 0, 0},
		{"a box with an unstable outline", []float32{5, 0.01}, 2, 2, 0},
		{"a box with nothing in it", []float32{-5, -5}, 2, 0, 0},
	} {
		logits := append(test.single, make([]float32, 6)...)
		if mask, pointer := c.Choose(logits, quality, test.points); mask != test.mask || pointer != test.pointer {
			t.Errorf("%s: got mask %d and pointer %d, want %d and %d", test.what, mask, pointer, test.mask, test.pointer)
		}
	}
}
