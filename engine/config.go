package engine

import (
	"cmp"
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

// Defaults for a Config's empty fields.
const (
	DefaultModel      = "sam2.1-tiny"
	DefaultMaxObjects = 64
)

// Config says which model to run, and how. The zero value is ready to use.
type Config struct {
	// Model is a published model's name, or a folder that transformers' save_pretrained wrote.
	Model string
	// NoDownload makes it an error that a published model is not on disk yet.
	NoDownload bool

	// Device is "auto", "cpu", "cuda", "cuda:N", "openvino" or "openvino:NAME", with OpenVINO's name for a device, such
	// as CPU or GPU. Auto takes the first NVIDIA GPU if it works, and else the CPU.
	Device string
	// Precision is "auto", "fp32", "fp16" or "int8". Auto is fp16 on a GPU that passes the self-test in it, int8 for
	// search=near on a CPU with VNNI, and else fp32.
	Precision string
	// Threads is how many threads the CPU's operators use. By default it is all the cores that the process may use.
	Threads int

	// Search is "whole", the published model on the whole picture; "near", a window that follows each object; or "auto",
	// which is near unless InputSize is set. EdgeTAM has only whole.
	Search string
	// InputSize is the side of the model's picture, a multiple of 32 (for EdgeTAM, of 256); for near, of its largest
	// window. By default it is what the model was trained on (1024), and for near 9/16 of that.
	InputSize int
	// Live makes the default InputSize one that keeps up with cameras: without an NVIDIA GPU, windows are at most 320.
	Live bool
	// MaxObjects is how many objects can be tracked at once, over all cameras. Their memory is reserved by Open.
	MaxObjects int
	// FrameMemory, if set, is the frame-memory property for package element, which opens a FramePool before the Engine.
	FrameMemory *int

	// Without names some of the Rungs that a GPU is to do without, to compare its speed with and without them.
	Without []string

	// Notify, if set, hears what the user should know of while Open runs, such as a fallback. It must not block.
	Notify func(text string)
	// Progress, if set, follows a download. See TerminalProgress.
	Progress func(file string, done, total int64)
	// ProfileDir, if set, is a folder where Close leaves ONNX Runtime's profile of each graph. Profiles grow with
	// every frame, so this is for short runs.
	ProfileDir string
}

const (
	auto          = "auto"
	cpu           = "cpu"
	near          = "near"
	whole         = "whole"
	fp16          = "fp16"
	fp32          = "fp32"
	int8Precision = "int8"

	liveInputSize = 320
	maxThreads    = 1024
	maxMaxObjects = 1 << 24
)

// complete fills in the defaults, and checks what can be checked without the model.
func (c Config) complete() (Config, error) {
	c.Model = cmp.Or(c.Model, DefaultModel)
	c.Device = cmp.Or(c.Device, auto)
	c.Precision = cmp.Or(c.Precision, auto)
	c.Search = cmp.Or(c.Search, auto)
	c.Threads = cmp.Or(c.Threads, runtime.GOMAXPROCS(0))
	c.MaxObjects = cmp.Or(c.MaxObjects, DefaultMaxObjects)
	c.Live = c.Live && c.InputSize == 0
	if c.Notify == nil {
		c.Notify = func(string) {}
	}
	_, isGPU := c.gpu()
	switch {
	case !isGPU && c.Device != cpu && c.openVINODevice() == "":
		return c, fmt.Errorf("device %q is unknown: use auto, cpu, cuda, cuda:N, openvino, openvino:CPU, openvino:GPU or openvino:GPU.N", c.Device)
	case c.Precision != auto && c.Precision != fp16 && c.Precision != fp32 && c.Precision != int8Precision:
		return c, fmt.Errorf("precision %q is unknown: use auto, fp32, fp16 or int8", c.Precision)
	case c.Search != auto && c.Search != near && c.Search != whole:
		return c, fmt.Errorf("search %q is unknown: use auto, whole or near", c.Search)
	case c.Precision == fp16 && c.Device == cpu:
		return c, fmt.Errorf("precision %s needs a GPU: use auto, fp32 or int8 on the CPU", fp16)
	case c.Precision == fp16 && !isGPU:
		return c, fmt.Errorf("precision %s needs device=cuda: use fp32 or auto with OpenVINO", fp16)
	case c.Precision == int8Precision && c.Device != cpu && c.Device != auto:
		return c, fmt.Errorf("precision %s needs device=cpu: use auto with device=%s", int8Precision, c.Device)
	case len(c.without().Names()) < len(c.Without):
		return c, fmt.Errorf("without has %q, and takes each of %s at most once", c.Without, strings.Join(Rungs(), ", "))
	case c.Threads < 0 || c.Threads > maxThreads:
		return c, fmt.Errorf("threads is %d: use 1 to %d, or 0 for all cores", c.Threads, maxThreads)
	case c.MaxObjects < 0 || c.MaxObjects > maxMaxObjects:
		return c, fmt.Errorf("max-objects is %d, which no machine has the memory for: use 1 to %d", c.MaxObjects, maxMaxObjects)
	}
	return c, nil
}

// gpu is the index of the GPU that Device asks for or would try.
func (c Config) gpu() (index int, ok bool) {
	if c.Device == auto || c.Device == "cuda" {
		return 0, true
	}
	text, ok := strings.CutPrefix(c.Device, "cuda:")
	n, err := strconv.ParseUint(text, 10, 16)
	return int(n), ok && err == nil
}
