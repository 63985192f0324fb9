// Package hook has the places where enginetest holds the model up, so that no test depends on how fast it is, and
// where it puts a stand-in for a GPU.
package hook

import (
	"sync/atomic"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/device"
)

// The hooks, which all engines of a process share. Each runs on an engine's own goroutine, with no lock held.
var (
	Load Hook // before a model is read
	Step Hook // before a step that the scheduler has chosen is run
)

// A Hook does nothing until a function is stored in it.
type Hook struct{ atomic.Pointer[func()] }

// Run calls the function, if there is one.
func (h *Hook) Run() {
	if f := h.Load(); f != nil {
		(*f)()
	}
}

// GPU is nil, or else takes the place of NVIDIA's driver and of the runtime's CUDA provider.
var GPU atomic.Pointer[StandIn]

// A StandIn is a driver's library, and the Device on one of its GPUs that runs graphs with the CPU's kernels.
type StandIn struct {
	Library string
	Device  func(*cuda.GPU) device.Device
}
