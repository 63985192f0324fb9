package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A Verdict is how a device compares with the CPU in fp32.
type Verdict struct {
	Ready   command.Event `json:"-"`
	MeanIoU float64       `json:"mean_iou"`
	MinIoU  float64       `json:"min_iou"`
	// OnCPU has, on a GPU, each "graph node" that ran on the CPU or copies to or from it, with its operator.
	OnCPU map[string]string `json:"on_cpu,omitempty"`
	Rungs []Rung            `json:"rungs,omitempty"` // on CUDA
	// DeviceFrames says, on CUDA, whether a decoder's frames can stay on the GPU: "passed", or else why not.
	DeviceFrames string `json:"device_frames,omitempty"`
}

// Passed reports whether the device can be trusted. A single mask may differ, when two candidates nearly tie.
func (v Verdict) Passed() bool { return v.MeanIoU >= 0.97 }

// Check runs a load on the configured device and then on the CPU, and compares every mask. On CUDA it then goes
// through the rungs. Progress may be nil.
func Check(ctx context.Context, config engine.Config, load Load, progress func(done, total int)) (v Verdict, err error) {
	asked := config
	if config.ProfileDir == "" {
		if config.ProfileDir, err = os.MkdirTemp("", "masktrack"); err != nil {
			return v, err
		}
		defer func(dir string) { _ = os.RemoveAll(dir) }(config.ProfileDir)
	}
	got, ready, err := record(ctx, config, load, progress)
	if err != nil {
		return v, err
	}
	v = Verdict{Ready: ready}
	if ready.Device != "cpu" {
		if v.OnCPU, err = fallbacks(os.DirFS(config.ProfileDir)); err != nil {
			return v, err
		}
	}

	config.Device, config.Precision, config.ProfileDir = "cpu", "fp32", ""
	want, _, err := record(ctx, config, load, progress)
	if err != nil {
		return v, err
	}
	v.MeanIoU, v.MinIoU = compare(got, want)
	if strings.HasPrefix(ready.Device, "cuda") {
		asked.Device, asked.ProfileDir = ready.Device, ""
		v.DeviceFrames = checkDeviceFrames(ready.Device)
		v.Rungs, err = climb(ctx, asked, load, fullLoad(ready.Search), want, progress)
	}
	return v, err
}

func checkDeviceFrames(device string) string {
	pool, err := engine.OpenFramePool(device, 1<<20)
	if err != nil {
		return err.Error()
	}
	pool.Close()
	return "passed"
}

// masks are each camera's, frame by frame and object by object.
type masks [][]*mask.Mask

func compare(got, want masks) (meanIoU, minIoU float64) {
	minIoU = 1
	for camera, masks := range want {
		for i, m := range masks {
			iou := mask.IoU(got[camera][i], m)
			meanIoU, minIoU = meanIoU+iou/float64(len(want)*len(masks)), min(minIoU, iou)
		}
	}
	return meanIoU, minIoU
}

// record opens an engine for one load.
func record(ctx context.Context, config engine.Config, load Load, progress func(done, total int)) (masks, command.Event, error) {
	e, err := engine.Open(ctx, config)
	if err != nil {
		return nil, command.Event{}, err
	}
	defer e.Close()
	found, err := play(ctx, e, load, progress)
	return found, e.Ready(), err
}

func play(ctx context.Context, e *engine.Engine, load Load, progress func(done, total int)) (masks, error) {
	if _, err := e.Warm(ctx); err != nil {
		return nil, err
	}
	r, found := newRig(e, load, progress), make(masks, load.Cameras)
	defer r.close()
	return found, r.play(ctx, 0, load.WarmUp+load.Frames, func(camera int, f mask.Frame, _ time.Duration) {
		for _, o := range f.Objects {
			found[camera] = append(found[camera], o.Mask)
		}
	})
}

// fallbacks reads ONNX Runtime's profiles, which are named GRAPH-BATCH_DATE.json.
func fallbacks(profiles fs.FS) (map[string]string, error) {
	files, err := fs.Glob(profiles, "*.json")
	if err != nil || len(files) == 0 {
		return nil, errors.New("the runtime left no profile")
	}
	nodes := map[string]string{}
	for _, file := range files {
		text, err := fs.ReadFile(profiles, file)
		if err != nil {
			return nil, err
		}
		var events []struct {
			Name string
			Args struct {
				Provider string
				Op       string `json:"op_name"`
			}
		}
		if err := json.Unmarshal(text, &events); err != nil {
			return nil, fmt.Errorf("profile %s: %w", file, err)
		}
		graph, _, _ := strings.Cut(file, "-")
		for _, e := range events {
			if e.Args.Provider == "CPUExecutionProvider" || strings.HasPrefix(e.Args.Op, "Memcpy") {
				nodes[graph+" "+strings.TrimSuffix(e.Name, "_kernel_time")] = e.Args.Op
			}
		}
	}
	return nodes, nil
}
