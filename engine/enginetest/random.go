package enginetest

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"strings"
	"testing"

	"masktrack/engine/internal/graph"
)

// Random writes the model that a config.json describes, with weights that follow from their names alone, and returns its
// folder. testdata/family.py gives transformers the same ones, so the two can be compared with no weights to keep.
func Random(tb testing.TB, config []byte) string {
	tb.Helper()
	return invented(tb, config, randomTensor)
}

// MiniatureEdgeTAM is Miniature for the other family. Its input sizes are the multiples of 64.
func MiniatureEdgeTAM(tb testing.TB) string {
	tb.Helper()
	const changes = `{
		"model_type": "edgetam_video",
		"vision_config": {
			"fpn_hidden_size": 32, "fpn_top_down_levels": [2, 3], "backbone_channel_list": [64, 32, 16, 8],
			"backbone_config": {"architecture": "repvit_m1", "model_args": {"embed_dim": [8, 16, 32, 64], "depth": [1, 1, 2, 1]}}
		},
		"memory_attention_mlp_hidden_size": 32, "memory_attention_rope_k_sizes": [4, 4],
		"perceiver_resampler_num_latents": 8, "perceiver_resampler_num_latents_2d": 16, "perceiver_resampler_hidden_size": 8,
		"perceiver_resampler_attention_head_dim": 8, "perceiver_resampler_mlp_intermediate_size": 16
	}`
	var fields map[string]json.RawMessage
	for _, text := range [][]byte{miniatureConfig, []byte(changes)} {
		if err := json.Unmarshal(text, &fields); err != nil {
			tb.Fatal(err)
		}
	}
	config, err := json.Marshal(fields)
	if err != nil {
		tb.Fatal(err)
	}
	return Random(tb, config)
}

// randomTensor draws from SplitMix64, seeded by the name, at a scale that keeps the signal alive through every layer.
func randomTensor(name string, shape []int) []float32 {
	values := make([]float32, graph.Elements(shape))
	mean, spread := 0.0, 1/math.Sqrt(float64(len(values)/shape[0]))
	switch ends := func(suffix string) bool { return strings.HasSuffix(name, suffix) }; {
	case ends("pred_obj_score_head.proj_out.bias"): // always in view
		mean, spread = 8, 0
	case ends(".bias") || ends(".running_mean"):
		spread = 0.1
	case ends(".bn.weight"):
		mean, spread = 0.6, 0.1
	case len(shape) == 1: // a scale or a variance
		mean, spread = 1, 0.1
	case strings.HasPrefix(name, "memory_attention") && ends("q_proj.weight"): // sharp, so that each key's place tells
		spread *= 4
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	state := hash.Sum64()
	for i := range values {
		state += 0x9e3779b97f4a7c15
		z := (state ^ state>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		values[i] = float32(mean + spread*math.Sqrt(12)*(float64(z>>40)/(1<<24)-0.5))
	}
	return values
}
