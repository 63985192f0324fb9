package engine

import (
	"errors"
	"fmt"

	"masktrack/engine/command"
	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
)

// A backend is a runner, where it runs and why. It belongs to the OS thread that opened it.
type backend struct {
	*runner.Runner
	gpu          *cuda.GPU // nil on the CPU
	name, reason string
}

// An opener puts a model on a device.
type opener func(*sam2.Model, Config) (*backend, error)

func runnerOptions(model *sam2.Model, c Config) runner.Options {
	const corners = 2
	policy := c.policy(model)
	return runner.Options{
		Grids: policy.Grids, Canvas: policy.Canvas, Objects: c.MaxObjects + c.decoySlots(), MaxPoints: command.MaxPoints + corners,
		Threads: c.Threads, Profile: c.ProfileDir,
	}
}

// openDevice opens the device that the Config asks for.
func openDevice(model *sam2.Model, c Config) (*backend, error) {
	if c.openVINODevice() != "" {
		return openOpenVINO(model, c)
	}
	index, wanted := c.gpu()
	if !wanted {
		return openCPU(model, c, "device=cpu was asked for")
	}
	gpu, err := findGPU(index)
	if err == nil {
		var d *backend
		if d, err = openGPU(model, c, gpu); err == nil {
			return d, nil
		} else if errors.Is(err, runner.ErrMemory) { // a rig that is quietly a hundred times slower would be worse
			return nil, fmt.Errorf("on the %s: %w%s, or set device=cpu", gpu.Name, err, frameMemoryAdvice(index))
		}
		if c.Device == auto {
			c.Notify(fmt.Sprintf("the %s cannot be used, so the CPU is: %v", gpu.Name, err))
		}
	}
	if c.Device != auto {
		return nil, unusable(c, err)
	}
	if c.Precision == fp16 {
		c.Notify("precision fp16 needs a GPU, so auto is used")
	}
	return openCPU(model, c, err.Error())
}

func unusable(c Config, cause error) error {
	return fmt.Errorf("device=%s cannot be used: %w. Mend that, or set device=cpu", c.Device, cause)
}

func openCPU(model *sam2.Model, c Config, reason string) (*backend, error) {
	o := runnerOptions(model, c.withoutCUDA())
	o.Plan, o.Device = runner.CPUPlan(), &device.Host{}
	o.Plan.Int8 = c.Precision == int8Precision || c.Precision != fp32 && c.Search == near && runner.Int8Gains()
	r, err := runner.Open(model, o)
	if err != nil {
		return nil, err
	}
	return &backend{Runner: r, name: cpu, reason: reason}, nil
}

// openGPU takes the GPU over, and closes it if it fails.
func openGPU(model *sam2.Model, c Config, gpu foundGPU) (*backend, error) {
	floats := map[string][]graph.Type{auto: {graph.Float16, graph.Float32}, fp16: {graph.Float16}, fp32: {graph.Float32}}
	if c.Precision == int8Precision {
		c.Notify("precision int8 needs device=cpu, so auto is used")
		c.Precision = auto
	}
	o := runnerOptions(model, c)
	o.Provider, o.Device = gpu.provider, gpu.device
	plans := runner.CUDAPlans(int(gpu.Major), c.Search == near, floats[c.Precision]...)
	for i := range plans {
		plans[i].Rungs = plans[i].Rungs.Without(c.without())
	}
	r, err := runner.OpenTested(model, o, plans, c.Notify)
	if err != nil {
		gpu.Close()
		return nil, err
	}
	reason := fmt.Sprintf("the %s passed the self-test in %v", gpu.Name, r.Plan)
	return &backend{Runner: r, gpu: gpu.GPU, name: fmt.Sprint("cuda:", gpu.Index), reason: reason}, nil
}

func (d *backend) close() {
	d.Close()
	if d.gpu != nil {
		d.gpu.Close()
	}
}
