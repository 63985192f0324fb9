package sam2

import "slices"

// Choose picks among the prompt graph's candidates, given all their logits and qualities and the number of points in
// the prompt. It returns whose mask to show and whose pointer to keep.
//
// One click is ambiguous, so it takes the best alternative. A box or several clicks take the single mask, unless its
// outline is unstable; the pointer stays the single mask's even then.
func (c *Config) Choose(logits, quality []float32, points int) (mask, pointer int) {
	best := 1 + slices.Index(quality[1:], slices.Max(quality[1:]))
	if points <= c.MultimaskMax {
		return best, best
	}
	var inner, outer float32
	for _, x := range logits[:len(logits)/len(quality)] {
		if x > c.Decoder.StabilityDelta {
			inner++
		}
		if x > -c.Decoder.StabilityDelta {
			outer++
		}
	}
	if c.Decoder.UseStability && outer > 0 && inner/outer < c.Decoder.StabilityThresh {
		return best, 0
	}
	return 0, 0
}
