package runner

import (
	"slices"
	"testing"

	"masktrack/engine/internal/graph"
)

func TestATracesNumbersSuitEitherPrecision(t *testing.T) {
	values := []float32{1, -2.5, 0, 4096}
	for float, first := range map[graph.Type][]byte{graph.Float16: {0, 0x3c}, graph.Float32: {0, 0, 0x80, 0x3f}} {
		r := &Runner{Options: Options{Plan: Plan{Float: float}}}
		data := r.narrow(values)
		if got := r.widen(data); !slices.Equal(got, values) || !slices.Equal(data[:float.Size()], first) {
			t.Errorf("in %v they are %x, and come back as %v", float, data, got)
		}
	}
}
