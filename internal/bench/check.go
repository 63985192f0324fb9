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
}

// Passed reports whether the device can be trusted. A single mask may differ, when two candidates nearly tie.
func (v Verdict) Passed() bool { return v.MeanIoU >= 0.97 }

// Check runs a load on the configured device and then on the CPU, and compares every mask. Progress may be nil.
func Check(ctx context.Context, config engine.Config, load Load, progress func(done, total int)) (v Verdict, err error) {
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
	v = Verdict{Ready: ready, MinIoU: 1}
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
	for camera, masks := range want {
		for i, m := range masks {
			iou := mask.IoU(got[camera][i], m)
			v.MeanIoU += iou / float64(len(want)*len(masks))
			v.MinIoU = min(v.MinIoU, iou)
		}
	}
	return v, nil
}

// record returns each camera's masks, frame by frame and object by object.
func record(ctx context.Context, config engine.Config, load Load, progress func(done, total int)) ([][]*mask.Mask, command.Event, error) {
	e, err := engine.Open(ctx, config)
	if err != nil {
		return nil, command.Event{}, err
	}
	defer e.Close()
	masks := make([][]*mask.Mask, load.Cameras)
	err = newRig(e, load, progress).play(ctx, 0, load.WarmUp+load.Frames, func(camera int, f mask.Frame, _ time.Duration) {
		for _, o := range f.Objects {
			masks[camera] = append(masks[camera], o.Mask)
		}
	})
	return masks, e.Ready(), err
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
