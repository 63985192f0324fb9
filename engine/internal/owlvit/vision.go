package owlvit

import "masktrack/engine/internal/graph"

// The picture is a square of Side pixels, cut into Patches.
const (
	Side    = 768
	Patches = grid * grid

	patch = 32
	grid  = Side / patch
)

// Vision builds the picture's side. It takes RGB, uint8 [768, 768, 3], and gives the three fields of a Sight.
func Vision(w Weights) *graph.Graph {
	g, vision := graph.New("owlvit-vision", graph.Float32), w.in("owlvit.vision_model")
	x := embedPatches(vision.in("embeddings"), standardise(g.Input("pixels", graph.Uint8, Side, Side, 3)))
	x = vision.norm("post_layernorm", encode(vision, vision.norm("pre_layernorm", x), nil)) // [577, 768]
	x = w.norm("layer_norm", x.Slice(0, 1, 1+Patches).Mul(x.Slice(0, 0, 1)))                // each patch × the class token
	heads(w, x)
	return g
}

// standardise applies CLIP's mean and deviation.
func standardise(pixels *graph.Value) *graph.Value {
	mean, deviation := []float32{0.48145466, 0.4578275, 0.40821073}, []float32{0.26862954, 0.26130258, 0.27577711}
	scale, shift := make([]float32, 3), make([]float32, 3)
	for c := range 3 {
		scale[c], shift[c] = 1/(255*deviation[c]), -mean[c]/deviation[c]
	}
	return pixels.Float().Mul(pixels.Graph().Floats(scale, 3)).Add(pixels.Graph().Floats(shift, 3))
}

// embedPatches takes [768, 768, 3] to the class token and the patches [577, 768]. The patches do not overlap, so their
// convolution is a linear layer.
func embedPatches(w Weights, pixels *graph.Value) *graph.Value {
	g := pixels.Graph()
	weight, shape := w.tensor("patch_embedding.weight")                                                   // [768, 3, 32, 32]
	x := pixels.Reshape(grid, patch, grid, patch, 3).Transpose(0, 2, 4, 1, 3).Reshape(Patches, graph.Any) // [576, 3 × 32 × 32]
	x = x.Linear(g.Floats(weight, shape[0], x.Dim(1)), nil)
	x = graph.Concat(0, w.constant(g, "class_embedding").Reshape(1, shape[0]), x)
	return x.Add(w.constant(g, "position_embedding.weight"))
}
