package runner

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/detr"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/owlvit"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
)

// cudaKernels maps "domain op constraint" to the types that the CUDA provider has at the graphs' opsets.
func cudaKernels(t *testing.T) map[string][]string {
	text, err := os.ReadFile(filepath.Join(enginetest.Root(t), "testdata", "cuda-kernels.tsv"))
	must(t, err)
	kernels := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		domain, opset := strings.TrimPrefix(f[0], "ai.onnx"), graph.Opset
		if domain == graph.Microsoft {
			opset = 1
		}
		first, _ := strconv.Atoi(f[2])
		if last, err := strconv.Atoi(f[3]); first <= opset && (err != nil || opset <= last) {
			kernels[domain+" "+f[1]+" "+f[4]] = strings.Split(f[5], ",")
		}
	}
	return kernels
}

// constraints says which of a node's values each of its operator's type constraints is about.
func constraints(n graph.Node) map[string]*graph.Value {
	switch n.Op {
	case "Cast":
		return map[string]*graph.Value{"T1": n.Inputs[0], "T2": n.Outputs[0]}
	case "Resize":
		return map[string]*graph.Value{"T1": n.Inputs[0]}
	case "Gather":
		return map[string]*graph.Value{"T": n.Inputs[0], "Tind": n.Inputs[1]}
	case "RotaryEmbedding":
		return map[string]*graph.Value{"T": n.Inputs[0], "M": n.Inputs[1]}
	case "LayerNormalization":
		return map[string]*graph.Value{"T": n.Inputs[0], "U": {Type: graph.Float32}}
	case "Where":
		return map[string]*graph.Value{"T": n.Inputs[1]}
	}
	return map[string]*graph.Value{"T": n.Inputs[0]}
}

func TestEveryOperatorHasACUDAKernel(t *testing.T) {
	models, kernels := []*sam2.Model{miniature(t), load(t, enginetest.MiniatureEdgeTAM(t))}, cudaKernels(t)
	var mu sync.Mutex
	seen := map[string]bool{}
	for i, plan := range CUDAPlans(9, false, graph.Float16, graph.Float32) {
		o := options(plan, 64)
		if near := search.Near(96, 128); i == 0 { // windows change the shapes, and the plans the operators
			o.Grids, o.Canvas = near.Grids, near.Canvas
		}
		if i%2 == 1 {
			o.Plan.Rungs = 0
		}
		o.Inspect = func(g *graph.Graph) {
			mu.Lock()
			defer mu.Unlock()
			for _, n := range g.Nodes {
				for constraint, v := range constraints(n) {
					kernel := n.Domain + " " + n.Op + " " + constraint
					if use := kernel + " " + v.Type.String(); !seen[use] {
						seen[use] = true
						if !slices.Contains(kernels[kernel], v.Type.String()) {
							t.Errorf("%v: the %s graph needs %s, but CUDA has only %v", plan, g.Name, use, kernels[kernel])
						}
					}
				}
			}
		}
		promptStill(t, opened(t, models[0], o))
		o.Grids, o.Canvas, o.Device = []sam2.Grid{sam2.GridFor(128)}, sam2.GridFor(128), &device.Host{}
		promptStill(t, opened(t, models[1], o))
	}
	if !seen[graph.Microsoft+" MultiHeadAttention T float16"] {
		t.Error("the graphs were not looked at")
	}
}

func TestEveryOperatorOfTheDetectorsHasACUDAKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests on real weights")
	}
	kernels := cudaKernels(t)
	forGPU := func(float graph.Type) func(checkpoint.Weights) *graph.Graph {
		return func(w checkpoint.Weights) *graph.Graph {
			return detr.Build(w, image.Pt(64, 64), detr.Form{Float: float, Batched: true})
		}
	}
	for name, builds := range map[string][]func(checkpoint.Weights) *graph.Graph{
		hub.OWLViT: {owlvit.Vision}, hub.DETR: {forGPU(graph.Float16), forGPU(graph.Float32)},
	} {
		files, err := hub.ResolveDetector(t.Context(), name, hub.Options{NoDownload: true})
		must(t, err)
		must(t, checkpoint.Read(files.Dir, func(w checkpoint.Weights) error {
			for _, build := range builds {
				for _, n := range build(w).Nodes {
					for constraint, v := range constraints(n) {
						if kernel := n.Domain + " " + n.Op + " " + constraint; !slices.Contains(kernels[kernel], v.Type.String()) {
							t.Errorf("%s needs %s %v, but CUDA has only %v", name, kernel, v.Type, kernels[kernel])
						}
					}
				}
			}
			return nil
		}))
	}
}

// trackingGraphs builds the graphs that are captured, as an H100 gets them for each shape of view.
func trackingGraphs(model *sam2.Model, policy *search.Policy, each func(*graph.Graph, sam2.Shape)) {
	fused, largest := model.Fuse(), policy.Grids[len(policy.Grids)-1].Tokens()
	for _, grid := range policy.Grids {
		s := sam2.Shape{
			Window: sam2.Window{Grid: grid, Canvas: policy.Canvas}, Batch: graph.Any, Float: graph.Float16, Attention: sam2.Offsets,
			Padded: true, Frames: 2, BankRows: 1, Largest: largest,
		}
		for _, build := range []func(sam2.Shape) *graph.Graph{fused.Frame, fused.Track, fused.Memorize} {
			each(build(s), s)
		}
	}
}

// slowOnCUDA says what is wrong with a node, by the source of the CUDA provider's kernels.
func slowOnCUDA(n graph.Node) string {
	unequal := func(parts []*graph.Value) bool {
		return len(parts) > 32 || slices.ContainsFunc(parts, func(v *graph.Value) bool { return !slices.Equal(v.Shape, parts[0].Shape) })
	}
	switch {
	case n.Op == "ScatterND":
		return "gives each row to one thread, and takes its arguments from the host"
	case n.Op == "Conv":
		return "has cuDNN plan anew for each batch size"
	case strings.HasPrefix(n.Op, "Reduce"):
		return "takes several kernels, or cuDNN's"
	case n.Op == "Concat" && unequal(n.Inputs), n.Op == "Split" && unequal(n.Outputs):
		return "takes the sizes of unequal parts from the host, so it cannot be captured"
	case strings.HasSuffix(n.Op, "MatMul") && len(n.Inputs[1].Shape) > 2 && n.Inputs[0].Dim(0) != n.Inputs[1].Dim(0):
		return "takes a list of the matrices from the host when it broadcasts, so it cannot be captured"
	case n.Op == "Transpose" && len(n.Inputs[0].Shape) > 2:
		return "may take the general kernel, whose reads are scattered"
	}
	return ""
}

func TestTrackingIsFewKernelsAndNoneThatIsSlowOnCUDA(t *testing.T) {
	// The runtime launches a kernel for each node but a reshape, and one more for a bias.
	most := map[string]struct{ kernels, biases int }{"frame": {201, 7}, "track": {230, 18}, "memorize": {62, 6}}
	model := realModel(t)
	for _, policy := range []*search.Policy{search.Near(576, 1024), search.Whole(1024)} {
		trackingGraphs(model, policy, func(g *graph.Graph, s sam2.Shape) {
			kernels, biases := 0, 0
			for _, n := range g.Nodes {
				if fault := slowOnCUDA(n); fault != "" {
					t.Errorf("at %v, %s of the %s graph %s", s.Grid, n.Outputs[0].Name, g.Name, fault)
				}
				if n.Op == "Gemm" && len(n.Inputs) == 3 {
					biases++
				}
				if n.Op != "Reshape" {
					kernels++
				}
			}
			kernels += biases
			if t.Logf("at %v, %s has %d kernels, %d of them biases", s.Grid, g.Name, kernels, biases); kernels > most[g.Name].kernels || biases > most[g.Name].biases {
				t.Fail()
			}
		})
	}
}
