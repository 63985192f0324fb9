// Package owlvit builds OWL-ViT B/32, which finds what a phrase names (Minderer et al., "Simple Open-Vocabulary Object
// Detection with Vision Transformers", 2022). Each patch of a picture proposes a box and an embedding, and the box's
// score is how near that lies to the phrase's.
package owlvit

import (
	"math"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

const (
	depth     = 12
	headWidth = 64
)

// encode is CLIP's transformer, for text and for pictures: x [tokens, channels] keeps its shape. The bias on attention
// [tokens, tokens] may be nil.
func encode(w checkpoint.Weights, x, bias *graph.Value) *graph.Value {
	for i := range depth {
		w := w.In("encoder.layers.%d", i)
		x = x.Add(attend(w.In("self_attn"), w.Norm("layer_norm1", x), bias))
		hidden := w.Linear("mlp.fc1", w.Norm("layer_norm2", x)) // [tokens, 4 × channels]
		x = x.Add(w.Linear("mlp.fc2", quickGelu(hidden)))
	}
	return x
}

// attend takes one head at a time, whose scores then stay in the CPU's cache.
func attend(w checkpoint.Weights, x, bias *graph.Value) *graph.Value {
	byHead := func(name string) []*graph.Value { return w.Linear(name, x).Split(1, headWidth) } // each [tokens, 64]
	heads, keys, values := byHead("q_proj"), byHead("k_proj"), byHead("v_proj")
	for h, queries := range heads {
		scores := queries.Dots(keys[h], 1/math.Sqrt(headWidth)) // [tokens, tokens]
		if bias != nil {
			scores = scores.Add(bias)
		}
		heads[h] = scores.Softmax().MatMul(values[h])
	}
	return w.Linear("out_proj", graph.Concat(1, heads...))
}

// quickGelu is CLIP's activation. The runtime fuses it into one pass.
func quickGelu(x *graph.Value) *graph.Value {
	return x.Mul(x.Mul(x.Graph().Scalar(1.702)).Sigmoid())
}
