package enginetest

import (
	"testing"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/cudatest"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/hook"
)

// A GPU lets a test play a decoder on the stand-in driver, and count what crosses the bus.
type GPU = cudatest.Machine

// StandInGPU gives the process two GPUs until the test ends, so it is not for parallel tests. Their driver does its work as
// late as it may, and graphs run on them with the CPU's kernels, for which fp32 is the precision to ask for.
func StandInGPU(tb testing.TB) GPU {
	Runtime(tb)
	m := cudatest.NewMachine(tb)
	hook.GPU.Store(&hook.StandIn{Library: m.Library, Device: func(gpu *cuda.GPU) device.Device { return cudatest.Wrap(tb, m.Library, gpu) }})
	tb.Cleanup(func() { hook.GPU.Store(nil) })
	return m
}
