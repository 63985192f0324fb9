package ort

import (
	"cmp"
	"context"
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

	OpenVINO string // its name for a device, such as CPU or GPU.1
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
	name   string
	parts  []part // one, but for OpenVINO
	values map[string]onnx.Value
}

type part struct {
	*onnx.DynamicAdvancedSession
	inputs, outputs []string
}

// NewSession prepares a graph. Load must have succeeded. For OpenVINO it makes the graph's weights constants.
func NewSession(g *graph.Graph, o Options) (*Session, error) {
	s, graphs := &Session{name: g.Name, values: map[string]onnx.Value{}}, []*graph.Graph{g}
	if o.Provider.OpenVINO != "" {
		graphs = cutForOpenVINO(g)
	}
	for i, g := range graphs {
		o := o
		if o.Provider.OpenVINO != "" && i != computing {
			o = Options{Threads: 1} // they only copy, and a pool of threads would fight OpenVINO's
		}
		if len(g.Nodes) == 0 {
			continue
		}
		if err := s.add(g, o); err != nil {
			s.Close()
			return nil, fmt.Errorf("preparing the %s graph: %w", g.Name, err)
		}
	}
	return s, nil
}

func (s *Session) add(g *graph.Graph, o Options) error {
	model := g.Marshal()
	if o.Provider.OpenVINO != "" {
		defer guardSignalStack()()
	}
	options, err := o.native()
	if err != nil {
		return err
	}
	defer destroy(options)
	p := part{inputs: names(g.Inputs), outputs: names(g.Outputs)}
	if p.DynamicAdvancedSession, err = onnx.NewDynamicAdvancedSessionWithONNXData(model, p.inputs, p.outputs, options); err == nil {
		s.parts = append(s.parts, p)
	}
	return err
}

func names(values []*graph.Value) (out []string) {
	for _, v := range values {
		out = append(out, v.Name)
	}
	return out
}

// Bind sets an input or output. The session takes the tensor over.
func (s *Session) Bind(name string, t *Tensor) {
	if old := s.values[name]; old != nil {
		destroy(old)
	}
	s.values[name] = t
}

// Run runs the graph. Everything must be bound.
func (s *Session) Run() error { return s.run(nil) }

// RunContext is Run, but gives up before the next operator once ctx is done.
func (s *Session) RunContext(ctx context.Context) error {
	options, err := onnx.NewRunOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	told := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { told <- options.Terminate() })
	err = s.run(options)
	if !stop() {
		return errors.Join(ctx.Err(), <-told)
	}
	return err
}

func (s *Session) run(options *onnx.RunOptions) error {
	passed := map[string]onnx.Value{} // from part to part; the binding allocates them
	defer destroyAll(passed)
	find := func(names []string) []onnx.Value {
		values := make([]onnx.Value, len(names))
		for i, name := range names {
			values[i] = cmp.Or(s.values[name], passed[name])
		}
		return values
	}
	for _, p := range s.parts {
		outputs := find(p.outputs)
		if err := p.RunWithOptions(find(p.inputs), outputs, options); err != nil {
			return fmt.Errorf("the %s graph failed: %w", s.name, err)
		}
		for i, name := range p.outputs {
			if s.values[name] == nil {
				passed[name] = outputs[i]
			}
		}
	}
	return nil
}

// Close releases the session and its tensors.
func (s *Session) Close() {
	for _, p := range s.parts {
		destroy(p)
	}
	destroyAll(s.values)
}

func destroyAll(values map[string]onnx.Value) {
	for _, v := range values {
		destroy(v)
	}
}

// Check reports whether the runtime has the provider, and can load the libraries that it needs.
func (p Provider) Check() error {
	if p.OpenVINO != "" {
		defer guardSignalStack()()
	}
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
	switch {
	case o.Provider.CUDA:
		err = errors.Join(err, options.SetIntraOpNumThreads(1), o.appendCUDA(options))
	case o.Provider.OpenVINO != "":
		err = errors.Join(err, options.SetIntraOpNumThreads(1), o.appendOpenVINO(options))
	default:
		// A memory pattern is kept for each input shape, and does not fit banks whose length varies.
		err = errors.Join(err, options.SetIntraOpNumThreads(o.Threads), options.SetMemPattern(false))
		// On the CPU, this fused kernel takes four times as long as the addition and LayerNorm that it replaces.
		err = errors.Join(err, options.AddSessionConfigEntry("optimization.disable_specified_optimizers", "SkipLayerNormFusion"))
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
