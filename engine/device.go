package engine

import (
	"errors"
	"fmt"

	"masktrack/engine/command"
	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
)

// A device is a runner, where it runs and why. It belongs to the OS thread that opened it.
type device struct {
	*runner.Runner
	gpu          *cuda.GPU // nil on the CPU
	name, reason string
}

// An opener puts a model on a device.
type opener func(*sam2.Model, Config) (*device, error)

func runnerOptions(model *sam2.Model, c Config) runner.Options {
	const corners = 2
	policy := c.policy(model)
	return runner.Options{
		Grids: policy.Grids, Canvas: policy.Canvas, Objects: c.MaxObjects, MaxPoints: command.MaxPoints + corners,
		Threads: c.Threads, Profile: c.ProfileDir,
	}
}

// openDevice opens the device that the Config asks for.
func openDevice(model *sam2.Model, c Config) (*device, error) {
	if c.openVINODevice() != "" {
		return openOpenVINO(model, c)
	}
	index, wanted := c.gpu()
	if !wanted {
		return openCPU(model, c, "device=cpu was asked for")
	}
	gpu, err := findGPU(index)
	if err == nil {
		var d *device
		if d, err = openGPU(model, c, gpu); err == nil {
			return d, nil
		} else if errors.Is(err, runner.ErrMemory) { // a rig that is quietly a hundred times slower would be worse
			return nil, fmt.Errorf("on the %s: %w, or set device=cpu", gpu.Name, err)
		}
		if c.Device == auto {
			c.Notify(fmt.Sprintf("the %s cannot be used, so the CPU is: %v", gpu.Name, err))
		}
	}
	if c.Device != auto {
		return nil, unusable(c, err)
	}
	if c.Precision == fp16 {
		c.Notify("precision fp16 needs a GPU, so fp32 is used")
	}
	return openCPU(model, c, err.Error())
}

func unusable(c Config, cause error) error {
	return fmt.Errorf("device=%s cannot be used: %w. Mend that, or set device=cpu", c.Device, cause)
}

func openCPU(model *sam2.Model, c Config, reason string) (*device, error) {
	o := runnerOptions(model, c)
	o.Plan, o.Memory = runner.CPUPlan(), &runner.HostMemory{}
	r, err := runner.Open(model, o)
	if err != nil {
		return nil, err
	}
	return &device{Runner: r, name: cpu, reason: reason}, nil
}

// findGPU opens a GPU, if both the driver and the runtime can use it.
func findGPU(index int) (*cuda.GPU, error) {
	gpu, err := cuda.Open(cuda.DriverLibrary, index)
	if err != nil {
		return nil, err
	}
	if err := provider(gpu).Check(); err != nil {
		gpu.Close()
		return nil, fmt.Errorf("there is a GPU, %s, but it needs ONNX Runtime's GPU build (run scripts/setup), and CUDA's and "+
			"cuDNN's libraries on the loader's path (%w)", gpu.Name, err)
	}
	return gpu, nil
}

func provider(gpu *cuda.GPU) ort.Provider {
	return ort.Provider{CUDA: true, GPU: gpu.Index, Stream: gpu.Stream}
}

// openGPU takes the GPU over, and closes it if it fails.
func openGPU(model *sam2.Model, c Config, gpu *cuda.GPU) (*device, error) {
	floats := map[string][]graph.Type{auto: {graph.Float16, graph.Float32}, fp16: {graph.Float16}, fp32: {graph.Float32}}
	o := runnerOptions(model, c)
	o.Provider, o.Memory = provider(gpu), gpu
	r, err := runner.OpenTested(model, o, runner.CUDAPlans(int(gpu.Major), floats[c.Precision]...), c.Notify)
	if err != nil {
		gpu.Close()
		return nil, err
	}
	reason := fmt.Sprintf("the %s passed the self-test in %v", gpu.Name, r.Plan)
	return &device{Runner: r, gpu: gpu, name: fmt.Sprint("cuda:", gpu.Index), reason: reason}, nil
}

func (d *device) close() {
	d.Close()
	if d.gpu != nil {
		d.gpu.Close()
	}
}
