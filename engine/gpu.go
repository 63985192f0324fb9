package engine

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/hook"
	"masktrack/engine/internal/ort"
)

// A foundGPU is one that is open, and how graphs are run on it.
type foundGPU struct {
	*cuda.GPU
	device   device.Device
	provider ort.Provider
}

// probes has what FindGPU has found, by probe.
var probes sync.Map

type probe struct {
	library string
	index   int
}

// FindGPU gives the index of the GPU on which Open would try a Config's Device, or else ErrNoGPU. It loads no model and
// reserves nothing, and only the first call for a GPU takes time.
func FindGPU(device string) (int, error) {
	index, wanted := Config{Device: cmp.Or(device, auto)}.gpu()
	if !wanted {
		return 0, fmt.Errorf("%w: device=%s was asked for", ErrNoGPU, device)
	}
	try, _ := probes.LoadOrStore(probe{driverLibrary(), index}, sync.OnceValue(func() error {
		result := make(chan error)
		go func() {
			runtime.LockOSThread() // for good: the GPU's context becomes current on it
			gpu, err := gpuForFrames(index)
			if err == nil {
				ort.BetweenCaptures(gpu.Close)
			}
			result <- err
		}()
		return <-result
	}))
	return index, try.(func() error)()
}

// findGPU opens a GPU, if both the driver and the runtime can use it.
func findGPU(index int) (foundGPU, error) {
	gpu, err := cuda.Open(driverLibrary(), index)
	if err != nil {
		return foundGPU{}, err
	}
	if _, err := ort.Load(); err != nil { // only now, so that a machine with no GPU is spared it
		gpu.Close()
		return foundGPU{}, err
	}
	if standIn := hook.GPU.Load(); standIn != nil {
		return foundGPU{GPU: gpu, device: standIn.Device(gpu)}, nil
	}
	alloc, free := gpu.Allocator()
	provider := ort.Provider{CUDA: true, GPU: gpu.Index, Stream: gpu.Streams[device.Compute], Alloc: alloc, Free: free}
	if err := provider.Check(); err != nil {
		gpu.Close()
		return foundGPU{}, fmt.Errorf("there is a GPU, %s, but it needs ONNX Runtime's GPU build (run scripts/setup), and CUDA's and "+
			"cuDNN's libraries on the loader's path (%w)", gpu.Name, err)
	}
	return foundGPU{gpu, gpu, provider}, nil
}

func driverLibrary() string {
	if standIn := hook.GPU.Load(); standIn != nil {
		return standIn.Library
	}
	return cuda.DriverLibrary
}
