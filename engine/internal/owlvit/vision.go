package owlvit

import (
	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

// The picture is a square of Side pixels, cut into Patches.
const (
	Side    = 768
	Patches = grid * grid

	patch = 32
	grid  = Side / patch
)

// CLIP's statistics of red, green and blue.
var (
	mean      = [3]float32{0.48145466, 0.4578275, 0.40821073}
	deviation = [3]float32{0.26862954, 0.26130258, 0.27577711}
)

// Vision builds the picture's side. It takes RGB, uint8 [768, 768, 3], and gives the three fields of a Sight.
func Vision(w checkpoint.Weights) *graph.Graph {
	g, vision := graph.New("owlvit-vision", graph.Float32), w.In("owlvit.vision_model")
	pixels := g.Input("pixels", graph.Uint8, Side, Side, 3).Standardise(mean, deviation)
	x := embedPatches(vision.In("embeddings"), pixels)
	x = vision.Norm("post_layernorm", encode(vision, vision.Norm("pre_layernorm", x), nil)) // [577, 768]
	x = w.Norm("layer_norm", x.Slice(0, 1, 1+Patches).Mul(x.Slice(0, 0, 1)))                // each patch × the class token
	heads(w, x)
	return g
}

// embedPatches takes [768, 768, 3] to the class token and the patches [577, 768]. The patches do not overlap, so their
// convolution is a linear layer.
func embedPatches(w checkpoint.Weights, pixels *graph.Value) *graph.Value {
	g := pixels.Graph()
	weight, shape := w.Tensor("patch_embedding.weight")                                                   // [768, 3, 32, 32]
	x := pixels.Reshape(grid, patch, grid, patch, 3).Transpose(0, 2, 4, 1, 3).Reshape(Patches, graph.Any) // [576, 3 × 32 × 32]
	x = x.Linear(g.Floats(weight, shape[0], x.Dim(1)), nil)
	x = graph.Concat(0, w.Constant(g, "class_embedding").Reshape(1, shape[0]), x)
	return x.Add(w.Constant(g, "position_embedding.weight"))
}
