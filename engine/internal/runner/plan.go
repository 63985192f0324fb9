package runner

import (
	"fmt"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/schedule"
)

// A Plan is how the graphs are shaped, apart from the device that they run on. So the CPU can run, and test, the plans
// that are meant for a GPU.
type Plan struct {
	Batched   bool // pictures and objects go through the graphs several at a time, and every shape is fixed
	Float     graph.Type
	Attention sam2.Attention
}

// CPUPlan is the plan for the CPU, which gains nothing from batches or fixed shapes.
func CPUPlan() Plan { return Plan{Float: graph.Float32, Attention: sam2.Blocks} }

// CUDAPlans lists the plans for a GPU of that compute capability, the fastest first, in each of the given types.
// Every shape is fixed, since cuDNN plans anew whenever one changes.
func CUDAPlans(major int, floats ...graph.Type) (plans []Plan) {
	for _, float := range floats {
		forms := []sam2.Attention{sam2.Offsets, sam2.Blocks}
		if major >= 9 && float == graph.Float16 {
			forms = append([]sam2.Attention{sam2.Lengths}, forms...)
		}
		for _, form := range forms {
			plans = append(plans, Plan{Batched: true, Float: float, Attention: form})
		}
	}
	return plans
}

// lane is how the plan runs a grid that is one of so many. Each batch size costs three sessions and their working
// memory, so with several grids the sizes are fewer; and windows, being small, need larger batches to fill a GPU.
func (p Plan) lane(grid sam2.Grid, grids int) schedule.Lane {
	const smallWindow = 500 // tokens
	l := schedule.Lane{Tokens: grid.Tokens()}
	switch {
	case !p.Batched:
		l.Batches, l.Rows = []int{1}, 4
	case grids == 1:
		l.Batches, l.Rows = []int{1, 2, 4, 8}, 16
	case l.Tokens < smallWindow:
		l.Batches, l.Rows = []int{1, 4, 16}, 32
	default:
		l.Batches, l.Rows = []int{1, 4}, 8
	}
	return l
}

// Precision is the plan's float type as users name it.
func (p Plan) Precision() string { return fmt.Sprint("fp", 8*p.Float.Size()) }

func (p Plan) String() string {
	return fmt.Sprintf("%s with attention by %s", p.Precision(), p.Attention)
}
