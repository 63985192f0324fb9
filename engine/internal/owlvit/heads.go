package owlvit

import (
	"math"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

// A Sight is what Vision makes of a picture. No phrase has gone into it, so any number can be tried for next to nothing.
type Sight struct {
	Boxes      []float32 // [576, 4]: the centre's x and y, the width and the height, from 0 to 1
	Embeddings []float32 // [576, 512]
	Gauges     []float32 // [576, 2]: the shift of a patch's logits, and their scale before its activation
}

// heads makes a Sight's outputs from the patches' features [576, 768].
func heads(w checkpoint.Weights, x *graph.Value) {
	g, box, class := x.Graph(), w.In("box_head"), w.In("class_head")
	hidden := box.Linear("dense1", box.Linear("dense0", x).Gelu()).Gelu()
	g.Output("boxes", box.Linear("dense2", hidden).Add(g.Floats(boxBias(), Patches, 4)).Sigmoid())
	g.Output("embeddings", class.Linear("dense0", x))
	g.Output("gauges", graph.Concat(1, class.Linear("logit_shift", x), class.Linear("logit_scale", x)))
}

// boxBias starts each patch's box at its own size, centred on its bottom right corner.
func boxBias() (bias []float32) {
	logit := func(patches int) float32 {
		const margin = 1e-4
		p := float64(patches) / grid
		return float32(math.Log(p+margin) - math.Log(1-p+margin))
	}
	for i := range Patches {
		bias = append(bias, logit(i%grid+1), logit(i/grid+1), logit(1), logit(1))
	}
	return bias
}

// Logit is how well a patch's box answers a Phrase.
func (s Sight) Logit(patch int, phrase []float32) float32 {
	embedding, shift, scale := s.Embeddings[patch*Channels:][:Channels], s.Gauges[2*patch], s.Gauges[2*patch+1]
	if scale < 0 { // ELU
		scale = float32(math.Expm1(float64(scale)))
	}
	return (dot(embedding, phrase)/length(embedding) + shift) * (scale + 1)
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// length is never 0.
func length(v []float32) float32 { return float32(math.Sqrt(float64(dot(v, v)))) + 1e-6 }
