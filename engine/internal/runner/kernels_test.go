package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"masktrack/engine/enginetest"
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
	for i, plan := range CUDAPlans(9, graph.Float16, graph.Float32) {
		o := options(plan, 64)
		if near := search.Near(96, 128); i == 0 { // windows change the shapes, and the plans the operators
			o.Grids, o.Canvas = near.Grids, near.Canvas
		}
		o.Inspect = func(g *graph.Graph) {
			mu.Lock()
			defer mu.Unlock()
			onePrompt := slices.ContainsFunc(g.Inputs, func(v *graph.Value) bool { // only its length may vary
				return v.Name == sam2.Prompt || v.Name == sam2.StillPoints && v.Dim(0) == 1
			})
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
				if !onePrompt && slices.Contains(n.Outputs[0].Shape, graph.Any) {
					t.Errorf("%v: %s in the %s graph has no fixed shape", plan, n.Outputs[0].Name, g.Name)
				}
			}
		}
		promptStill(t, open(t, models[0], o))
		o.Grids, o.Canvas, o.Memory = []sam2.Grid{sam2.GridFor(128)}, sam2.GridFor(128), &HostMemory{}
		promptStill(t, open(t, models[1], o))
	}
	if !seen[graph.Microsoft+" MultiHeadAttention T float16"] {
		t.Error("the graphs were not looked at")
	}
}

func TestEveryOperatorOfTheDetectorHasACUDAKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests on real weights")
	}
	files, err := hub.ResolveDetector(t.Context(), hub.OWLViT, hub.Options{NoDownload: true})
	must(t, err)
	kernels := cudaKernels(t)
	must(t, owlvit.Read(files.Dir, func(w owlvit.Weights) error {
		for _, n := range owlvit.Vision(w).Nodes {
			for constraint, v := range constraints(n) {
				if kernel := n.Domain + " " + n.Op + " " + constraint; !slices.Contains(kernels[kernel], v.Type.String()) {
					t.Errorf("it needs %s %v, but CUDA has only %v", kernel, v.Type, kernels[kernel])
				}
			}
		}
		return nil
	}))
}
