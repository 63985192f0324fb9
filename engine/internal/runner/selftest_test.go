package runner

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
)

// Faults stand in for a GPU on which some plans do not work.

// spoil multiplies the track graph's logits.
func spoil(g *graph.Graph, factor float32) {
	if i := slices.IndexFunc(g.Outputs, func(v *graph.Value) bool { return v.Name == sam2.Logits }); g.Name == "track" {
		logits := g.Outputs[i]
		logits.Name, g.Outputs = "sound", slices.Delete(g.Outputs, i, i+1)
		g.Output(sam2.Logits, logits.Mul(g.Scalar(factor).Cast(graph.Float32)))
	}
}

// refuseMasks makes the runtime refuse fused attention that has a mask.
func refuseMasks(g *graph.Graph) {
	for i, n := range g.Nodes {
		if n.Op == "MultiHeadAttention" && len(n.Inputs) > 3 {
			g.Nodes[i].Op = "NoSuchKernel"
		}
	}
}

func TestSelfTestFallsBack(t *testing.T) {
	model := miniature(t)
	for _, c := range []struct {
		name     string
		fault    func(*graph.Graph)
		want     string // the plan, or "" for an error
		failures int
		says     string
	}{
		{"sound", func(*graph.Graph) {}, "fp16 with attention by lengths", 0, ""},
		{"no fused kernel", refuseMasks, "fp16 with attention by blocks", 2, "NoSuchKernel"},
		{"overflow in fp16", func(g *graph.Graph) {
			if g.Float == graph.Float16 {
				spoil(g, float32(math.Inf(1)))
			}
		}, "fp32 with attention by offsets", 3, "not finite"},
		{"wrong in large batches", func(g *graph.Graph) {
			if g.Inputs[0].Dim(0) == 8 {
				spoil(g, -1)
			}
		}, "", 4, "in a batch of 8 its mask overlaps the CPU's by only 0.00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var notices []string
			o := options(Plan{}, 64)
			o.Inspect = c.fault
			r, err := OpenTested(model, o, CUDAPlans(9, graph.Float16, graph.Float32), func(text string) { notices = append(notices, text) })
			if c.want == "" {
				if err == nil || !strings.Contains(err.Error(), "fp32 with attention by blocks failed the self-test: "+c.says) {
					t.Errorf("got error %v", err)
				}
			} else {
				must(t, err)
				defer r.Close()
				if r.Plan.String() != c.want || r.Times != (Times{}) {
					t.Errorf("chose %v with times %v, want %s with none", r.Plan, r.Times, c.want)
				}
			}
			if len(notices) != c.failures || c.failures > 0 && !strings.Contains(notices[0], c.says) {
				t.Errorf("got notices %q, want %d that say %q", notices, c.failures, c.says)
			}
		})
	}
}

func TestTooLittleMemoryIsNotRetried(t *testing.T) {
	o := options(Plan{}, 2048)
	o.Objects = 1 << 24
	_, err := OpenTested(miniature(t), o, CUDAPlans(9, graph.Float16), func(text string) { t.Errorf("went on: %s", text) })
	if !errors.Is(err, ErrMemory) {
		t.Errorf("got %v", err)
	}
}

func TestSelfTestCoversEveryShapeOfWindow(t *testing.T) {
	o, near := options(Plan{}, 0), search.Near(96, 128)
	o.Grids, o.Canvas = near.Grids, near.Canvas
	o.Inspect = func(g *graph.Graph) {
		if g.Name == "track" && g.Outputs[0].Dim(-1) == 24 && g.Float == graph.Float16 {
			spoil(g, -1)
		}
	}
	var notices []string
	plans := []Plan{CUDAPlans(8, graph.Float16)[0], CUDAPlans(8, graph.Float32)[0]}
	r, err := OpenTested(miniature(t), o, plans, func(text string) { notices = append(notices, text) })
	must(t, err)
	defer r.Close()
	if len(notices) != 1 || !strings.Contains(notices[0], "at 96x96; trying fp32") {
		t.Errorf("got notices %q", notices)
	}
}

// Real weights find the disc even when attention takes padding for keys, so the masks alone would not show this fault.
func TestSelfTestOnRealWeightsPassesFP16ButNotAnIgnoredMask(t *testing.T) {
	enginetest.NeedLong(t)
	o, plans := options(Plan{}, 224), CUDAPlans(9, graph.Float16)
	o.Inspect = func(g *graph.Graph) {
		for i, n := range g.Nodes {
			if n.Op == "MultiHeadAttention" && len(n.Inputs) > 3 && n.Inputs[4].Name == sam2.BankLengths {
				g.Nodes[i].Inputs = n.Inputs[:3]
			}
		}
	}
	var notices []string
	r, err := OpenTested(realModel(t), o, plans, func(text string) { notices = append(notices, text) })
	must(t, err)
	defer r.Close()
	if t.Log(notices); r.Plan != plans[1] || len(notices) != 1 || !strings.Contains(notices[0], "off the CPU's") {
		t.Errorf("chose %v", r.Plan)
	}
}
