package runner

import (
	"slices"
	"sync/atomic"
	"testing"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
)

// promptStill runs each of the graphs for stills, and returns the logits of all the prompts.
func promptStill(t *testing.T, r *Runner) (logits []float32) {
	view := wholeView(r)
	must(t, r.Encode(view.Lane, []Picture{{Pixels: scene(view.Size().X, 0, true), Row: 1}}).Wait())
	embedding, err := r.Embed(1)
	must(t, err)
	for points := 1; points <= 3; points++ {
		var prompts [][]sam2.Point
		for i := range 3 {
			prompts = append(prompts, slices.Repeat([]sam2.Point{{X: float64(10 + 15*i), Y: 30, Label: sam2.On}}, points))
		}
		for some := range slices.Chunk(prompts, r.Plan.DecodeBatch(points)) {
			var out Decoded
			must(t, r.Decode(embedding, some, &out))
			logits = append(logits, out.Logits...)
		}
	}
	return logits
}

func TestStillsArePreparedOnFirstUseAndAgreeInEveryPlan(t *testing.T) {
	model := miniature(t)
	want := promptStill(t, opened(t, model, options(CPUPlan(), 64)))
	for float, tolerance := range map[graph.Type]float64{graph.Float32: 1e-4, graph.Float16: 0.02} {
		var graphs atomic.Int32
		o := options(CUDAPlans(8, false, float)[0], 64)
		o.Inspect = func(g *graph.Graph) {
			if g.Name == "embed" || g.Name == "decode" {
				graphs.Add(1)
			}
		}
		r := opened(t, model, o)
		if graphs.Load() != 0 {
			t.Error("graphs for stills were prepared at start")
		}
		for range 2 {
			if e := relativeError(promptStill(t, r), want); !(e < tolerance) {
				t.Errorf("%v is off by %.2g", o.Plan, e)
			}
		}
		if n := graphs.Load(); n != 4 {
			t.Errorf("%d graphs were prepared, want one each for embedding, clicks, boxes and the rest", n)
		}
	}
}
