package runner

import (
	"fmt"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
)

// A Plan is how the graphs are shaped, apart from the device that they run on. So the CPU can run, and test, the plans
// that are meant for a GPU.
type Plan struct {
	Batches   []int // ascending from 1, with a session for each
	Frames    int   // how many frames can be in work at once
	Float     graph.Type
	Attention sam2.Attention
	Padded    bool
}

// CPUPlan is the plan for the CPU, which gains nothing from batches or fixed shapes.
func CPUPlan() Plan {
	return Plan{Batches: []int{1}, Frames: 4, Float: graph.Float32, Attention: sam2.Blocks}
}

// CUDAPlans lists the plans for a GPU of that compute capability, the fastest first, in each of the given types.
// Every shape is fixed, since cuDNN plans anew whenever one changes.
func CUDAPlans(major int, floats ...graph.Type) (plans []Plan) {
	for _, float := range floats {
		forms := []sam2.Attention{sam2.Offsets, sam2.Blocks}
		if major >= 9 && float == graph.Float16 {
			forms = append([]sam2.Attention{sam2.Lengths}, forms...)
		}
		for _, form := range forms {
			plans = append(plans, Plan{Batches: []int{1, 2, 4, 8}, Frames: 16, Float: float, Attention: form, Padded: true})
		}
	}
	return plans
}

// Precision is the plan's float type as users name it.
func (p Plan) Precision() string { return fmt.Sprint("fp", 8*p.Float.Size()) }

func (p Plan) String() string {
	return fmt.Sprintf("%s with attention by %s", p.Precision(), p.Attention)
}
