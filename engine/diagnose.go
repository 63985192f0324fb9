package engine

import (
	"context"
	"fmt"
	"runtime"

	"masktrack/engine/internal/ort"
)

// A Finding is the state of one thing that an Engine needs.
type Finding struct {
	Subject  string // "runtime", "gpu", "openvino" or "model"
	Found    string // what is there, if it works
	Problem  error  // or else what is wrong, and how to mend it
	Optional bool   // the Config can do without it
}

// Diagnose looks at each thing that Open would need, and does not stop at the first problem. It downloads nothing.
func Diagnose(ctx context.Context, c Config) ([]Finding, error) {
	c, err := c.complete()
	if err != nil {
		return nil, err
	}
	library, err := ort.Load()
	findings := []Finding{{Subject: "runtime", Problem: err}}
	if err == nil {
		findings[0].Found = fmt.Sprintf("ONNX Runtime %s, %s", library.Version, library.Path)
		if index, wanted := c.gpu(); wanted {
			found, err := describeGPU(index)
			findings = append(findings, Finding{Subject: "gpu", Found: found, Problem: err, Optional: c.Device == auto})
		}
		if name := c.openVINODevice(); name != "" {
			_, err := findOpenVINO(name)
			findings = append(findings, Finding{Subject: openVINO, Found: "its " + name + " is there", Problem: err})
		} else if library.HasOpenVINO() {
			findings = append(findings, Finding{Subject: openVINO, Found: "this runtime has it: set device=openvino to use it", Optional: true})
		}
	}

	c.NoDownload = true
	_, files, err := loadModel(ctx, &c)
	model := Finding{Subject: "model", Problem: err}
	if err == nil {
		model.Found = files.Name + ", " + files.Dir
	}
	return append(findings, model), nil
}

func describeGPU(index int) (string, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	gpu, err := findGPU(index)
	if err != nil {
		return "", err
	}
	defer gpu.Close()
	free, err := gpu.Available()
	return fmt.Sprintf("%s, compute capability %d.%d, %d MiB free", gpu.Name, gpu.Major, gpu.Minor, free>>20), err
}
