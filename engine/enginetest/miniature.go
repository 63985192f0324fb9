package enginetest

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
)

//go:embed miniature.json
var miniatureConfig []byte

// Miniature writes a tiny SAM 2.1 with random weights, and returns its folder. It goes through the real builder and
// runtime in about a millisecond a frame, at its own input size of 64. Its objects are always in view, and their masks
// follow from the picture and the bank, but mean nothing: it is for tests of scheduling and load, never of accuracy.
func Miniature(tb testing.TB) string {
	tb.Helper()
	return invented(tb, miniatureConfig, miniatureWeights())
}

func miniatureWeights() func(name string, shape []int) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	return func(name string, shape []int) []float32 { return invent(random, name, shape) }
}

func invented(tb testing.TB, config []byte, invent func(name string, shape []int) []float32) string {
	tb.Helper()
	Runtime(tb)
	dir := tb.TempDir()
	if err := writeModel(dir, config, invent); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// writeModel invents each tensor as the loader asks for it.
func writeModel(dir string, text []byte, invent func(name string, shape []int) []float32) error {
	config, err := sam2.ParseConfig(text)
	if err != nil {
		return err
	}
	tensors := map[string]safetensors.TensorView{}
	_, err = sam2.New(config, func(name string, shape []int) ([]float32, error) {
		values := invent(name, shape)
		dims := make([]uint64, len(shape))
		for i, d := range shape {
			dims[i] = uint64(d)
		}
		data, err := binary.Append(nil, binary.LittleEndian, values)
		if err == nil {
			tensors[name], err = safetensors.NewTensorView(safetensors.F32, dims, data)
		}
		return values, err
	})
	if err != nil {
		return err
	}
	weights, err := safetensors.Serialize(tensors, nil)
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, sam2.ConfigFile), text, 0o644),
		os.WriteFile(filepath.Join(dir, sam2.WeightsFile), weights, 0o644))
}

func invent(random *rand.Rand, name string, shape []int) []float32 {
	values := make([]float32, graph.Elements(shape))
	mean, spread := 0.0, 1/math.Sqrt(float64(len(values)/shape[0]))
	switch {
	case name == "mask_decoder.pred_obj_score_head.proj_out.bias":
		mean, spread = 8, 0
	case strings.HasSuffix(name, ".bias"):
		spread = 0.05
	case len(shape) == 1: // a scale
		mean, spread = 1, 0.05
	}
	for i := range values {
		values[i] = float32(mean + spread*random.NormFloat64())
	}
	return values
}
