package owlvit

import (
	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

// MaxTokens is the length of the text encoder's input, with the start and end tokens.
const MaxTokens = 16

// Channels is the length of an embedding.
const Channels = 512

// Text builds the text encoder. It takes a phrase's tokens, int32 [16], with anything after the end token, and gives
// an embedding at each [16, 512]. The end token's is the phrase's: see Phrase.
func Text(w checkpoint.Weights) *graph.Graph {
	g, text := graph.New("owlvit-text", graph.Float32), w.In("owlvit.text_model")
	x := text.Constant(g, "embeddings.token_embedding.weight").Gather(0, g.Input("tokens", graph.Int32, MaxTokens))
	x = x.Add(text.Constant(g, "embeddings.position_embedding.weight")) // [16, 512]
	x = text.Norm("final_layer_norm", encode(text, x, causal(g)))
	g.Output("embeddings", x.Linear(w.Constant(g, "owlvit.text_projection.weight"), nil))
	return g
}

// causal keeps each token from attending to those after it.
func causal(g *graph.Graph) *graph.Value {
	const excluded = -1e9
	bias := make([]float32, MaxTokens*MaxTokens)
	for i := range bias {
		if query, key := i/MaxTokens, i%MaxTokens; key > query {
			bias[i] = excluded
		}
	}
	return g.Floats(bias, MaxTokens, MaxTokens)
}

// Phrase takes the embedding of a phrase of so many tokens from Text's output, and gives it a length of 1.
func Phrase(embeddings []float32, tokens int) []float32 {
	last, unit := embeddings[(tokens-1)*Channels:][:Channels], make([]float32, Channels)
	size := length(last)
	for i, x := range last {
		unit[i] = x / size
	}
	return unit
}
