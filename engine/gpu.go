package engine

import (
	"fmt"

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

// findGPU opens a GPU, if both the driver and the runtime can use it.
func findGPU(index int) (foundGPU, error) {
	gpu, err := cuda.Open(driverLibrary(), index)
	if err != nil {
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
