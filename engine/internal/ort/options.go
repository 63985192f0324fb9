package ort

import (
	"errors"
	"strconv"
	"unsafe"

	onnx "github.com/yalue/onnxruntime_go"

	"masktrack/engine/internal/graph"
)

// A Provider says where graphs run. The zero value is the CPU.
type Provider struct {
	CUDA   bool
	GPU    int
	Stream uintptr // the CUDA stream that all work is queued on
	// Alloc and Free are the driver's cuMemAlloc and cuMemFree, for what a Workspace does not hold.
	Alloc, Free unsafe.Pointer

	OpenVINO string // its name for a device, such as CPU or GPU.1
}

// Options are a session's settings.
type Options struct {
	Provider Provider
	Threads  int    // for the CPU's operators
	NoCuDNN  bool   // keeps attention off cuDNN's kernels
	Profile  string // if set, a profile is written on Close to a file whose path starts so

	Workspace *Workspace // if set, takes the place of the session's own working memory
	Queued    bool       // Run returns once the work is on the provider's stream; every tensor must be on the device
}

// Check reports whether the runtime has the provider, and can load the libraries that it needs.
func (p Provider) Check() error {
	if p.OpenVINO != "" {
		defer guardSignalStack()()
	}
	options, err := Options{Provider: p}.native(graph.Float32)
	if err == nil {
		destroy(options)
	}
	return err
}

func (o Options) native(float graph.Type) (*onnx.SessionOptions, error) {
	options, err := onnx.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		options.SetLogSeverityLevel(onnx.LoggingLevelFatal), // errors are returned, and need not be printed too
		// Each session has its own threads, which would go on spinning while the next session's need the cores.
		options.AddSessionConfigEntry("session.force_spinning_stop", "1"),
		options.AddSessionConfigEntry("session.set_denormal_as_zero", "1"),
	)
	if o.Profile != "" {
		err = errors.Join(err, options.EnableProfiling(o.Profile))
	}
	if o.Workspace != nil {
		err = errors.Join(err, options.AddSessionConfigEntry("session.use_env_allocators", "1"))
	}
	// A memory pattern is kept for each input shape, and those of banks and batches vary.
	err = errors.Join(err, options.SetMemPattern(false))
	switch {
	case o.Provider.CUDA:
		err = errors.Join(err, options.SetIntraOpNumThreads(1), o.appendCUDA(options, float))
	case o.Provider.OpenVINO != "":
		err = errors.Join(err, options.SetIntraOpNumThreads(1), o.appendOpenVINO(options))
	default:
		err = errors.Join(err, options.SetIntraOpNumThreads(o.Threads))
		// Without VNNI, constant 8-bit weights would overflow x86's sums. This takes a slower kernel for them there.
		err = errors.Join(err, options.AddSessionConfigEntry("session.x64quantprecision", "1"))
		// On the CPU, this fused kernel takes four times as long as the addition and LayerNorm that it replaces.
		err = errors.Join(err, options.AddSessionConfigEntry("optimization.disable_specified_optimizers", "SkipLayerNormFusion"))
	}
	if err != nil {
		destroy(options)
		return nil, err
	}
	return options, nil
}

func (o Options) appendCUDA(options *onnx.SessionOptions, float graph.Type) error {
	cuda, err := onnx.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer destroy(cuda)
	if err := cuda.Update(o.cudaSettings(float)); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

func (o Options) cudaSettings(float graph.Type) map[string]string {
	settings := map[string]string{
		"device_id":               strconv.Itoa(o.Provider.GPU),
		"has_user_compute_stream": "1", // without this, the next is ignored
		"user_compute_stream":     strconv.FormatUint(uint64(o.Provider.Stream), 10),
		"cudnn_conv_algo_search":  "HEURISTIC",        // DEFAULT is cuDNN's slow fallback, and EXHAUSTIVE is slow to start
		"arena_extend_strategy":   "kSameAsRequested", // shapes are few, so there is little growth to leave room for
		// Older runtimes fuse an addition and LayerNorm into a kernel that otherwise sums in fp16, and overflows.
		"enable_skip_layer_norm_strict_mode": "1",
	}
	// With TF32, fp32 would round as fp16 does. But without it the runtime denies every convolution the tensor cores, also
	// in fp16, and prints an error for each that cuDNN then has no plan for.
	if float == graph.Float32 {
		settings["use_tf32"] = "0"
	}
	if o.NoCuDNN {
		const flash, efficient, unfused = 1, 2, 16
		settings["sdpa_kernel"] = strconv.Itoa(flash | efficient | unfused)
	}
	return settings
}
