package ort

import (
	"errors"
	"fmt"
	"strconv"

	onnx "github.com/yalue/onnxruntime_go"

	"masktrack/engine/internal/graph"
)

// A Provider says where graphs run. The zero value is the CPU.
type Provider struct {
	CUDA   bool
	GPU    int
	Stream uintptr // the CUDA stream that all work is queued on
}

// Options are a session's settings.
type Options struct {
	Provider Provider
	Threads  int    // for the CPU's operators
	NoCuDNN  bool   // keeps attention off cuDNN's kernels
	Profile  string // if set, a profile is written on Close to a file whose path starts so
}

// A Session is a graph that is ready to run, with tensors bound to its inputs and outputs.
type Session struct {
	name    string
	session *onnx.DynamicAdvancedSession
	inputs  int
	places  map[string]int
	values  []onnx.Value // the inputs, then the outputs
}

// NewSession prepares a graph. Load must have succeeded.
func NewSession(g *graph.Graph, o Options) (*Session, error) {
	options, err := o.native()
	if err != nil {
		return nil, err
	}
	defer destroy(options)

	s := &Session{name: g.Name, inputs: len(g.Inputs), places: map[string]int{}}
	var names []string
	for i, v := range append(g.Inputs[:s.inputs:s.inputs], g.Outputs...) {
		names, s.places[v.Name] = append(names, v.Name), i
	}
	s.values = make([]onnx.Value, len(names))
	s.session, err = onnx.NewDynamicAdvancedSessionWithONNXData(g.Marshal(), names[:s.inputs], names[s.inputs:], options)
	if err != nil {
		return nil, fmt.Errorf("preparing the %s graph: %w", g.Name, err)
	}
	return s, nil
}

// Bind sets an input or output. The session takes the tensor over.
func (s *Session) Bind(name string, t *Tensor) {
	place := &s.values[s.places[name]]
	if *place != nil {
		destroy(*place)
	}
	*place = t
}

// Run runs the graph. Everything must be bound.
func (s *Session) Run() error {
	if err := s.session.Run(s.values[:s.inputs], s.values[s.inputs:]); err != nil {
		return fmt.Errorf("the %s graph failed: %w", s.name, err)
	}
	return nil
}

// Close releases the session and its tensors.
func (s *Session) Close() {
	destroy(s.session)
	for _, v := range s.values {
		if v != nil {
			destroy(v)
		}
	}
}

// Check reports whether the runtime has the provider, and can load the libraries that it needs.
func (p Provider) Check() error {
	options, err := Options{Provider: p}.native()
	if err == nil {
		destroy(options)
	}
	return err
}

func (o Options) native() (*onnx.SessionOptions, error) {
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
	if o.Provider.CUDA {
		err = errors.Join(err, options.SetIntraOpNumThreads(1), o.appendCUDA(options))
	} else {
		// A memory pattern is kept for each input shape, and does not fit banks whose length varies.
		err = errors.Join(err, options.SetIntraOpNumThreads(o.Threads), options.SetMemPattern(false))
	}
	if err != nil {
		destroy(options)
		return nil, err
	}
	return options, nil
}

func (o Options) appendCUDA(options *onnx.SessionOptions) error {
	cuda, err := onnx.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer destroy(cuda)
	if err := cuda.Update(o.cudaSettings()); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

func (o Options) cudaSettings() map[string]string {
	settings := map[string]string{
		"device_id":               strconv.Itoa(o.Provider.GPU),
		"has_user_compute_stream": "1", // without this, the next is ignored
		"user_compute_stream":     strconv.FormatUint(uint64(o.Provider.Stream), 10),
		"cudnn_conv_algo_search":  "HEURISTIC",        // DEFAULT is cuDNN's slow fallback, and EXHAUSTIVE is slow to start
		"arena_extend_strategy":   "kSameAsRequested", // shapes are fixed, so there is no growth to leave room for
		"use_tf32":                "0",                // or fp32 would round as fp16 does
		// Older runtimes fuse an addition and LayerNorm into a kernel that otherwise sums in fp16, and overflows.
		"enable_skip_layer_norm_strict_mode": "1",
	}
	if o.NoCuDNN {
		const flash, efficient, unfused = 1, 2, 16
		settings["sdpa_kernel"] = strconv.Itoa(flash | efficient | unfused)
	}
	return settings
}

// destroy releases one of the binding's objects, which fails only if it was never made.
func destroy(object interface{ Destroy() error }) { _ = object.Destroy() }
