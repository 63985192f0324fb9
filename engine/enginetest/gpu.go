package enginetest

import (
	"errors"
	"testing"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/cudatest"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/hook"
)

// A GPU lets a test play a decoder on the stand-in driver, and count what crosses the bus.
type GPU = cudatest.Machine

// GStreamerCounts are what GStreamer has asked of a GPU with NVDEC.
type GStreamerCounts = cudatest.GStreamerCounts

// StandInGPU gives the process two GPUs until the test ends, so it is not for parallel tests. Their driver does its work as
// late as it may, and graphs run on them with the CPU's kernels, for which fp32 is the precision to ask for.
func StandInGPU(tb testing.TB) GPU { return UseGPU(tb, cudatest.NewMachine(tb)) }

// UseGPU is StandInGPU on a driver that has been built already.
func UseGPU(tb testing.TB, m GPU) GPU {
	Runtime(tb)
	hook.GPU.Store(&hook.StandIn{Library: m.Library, Device: func(gpu *cuda.GPU) device.Device { return cudatest.Wrap(tb, m.Library, gpu) }})
	tb.Cleanup(func() { hook.GPU.Store(nil) })
	return m
}

// BuildGPUWithNVDEC builds a stand-in on which GStreamer's own NVIDIA decoders run, in a process that has the folder of its
// Library on the loader's path.
func BuildGPUWithNVDEC(tb testing.TB) GPU { return cudatest.NewMachineWithNVDEC(tb) }

// BreakGPU has no graph run on the stand-in from now on, so that an engine's self-test fails.
func BreakGPU() {
	hook.GPU.Store(&hook.StandIn{Library: hook.GPU.Load().Library, Device: func(gpu *cuda.GPU) device.Device { return brokenGPU{gpu} }})
}

type brokenGPU struct{ *cuda.GPU }

func (brokenGPU) Launch(func() error) error { return errors.New("the stand-in is broken") }
