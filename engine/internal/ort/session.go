package ort

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	onnx "github.com/yalue/onnxruntime_go"

	"masktrack/engine/internal/graph"
)

// A Session is a graph that is ready to run, with tensors bound to its inputs and outputs.
type Session struct {
	name      string
	parts     []part // one, but for OpenVINO
	values    Tensors
	workspace *Workspace
	queued    *onnx.RunOptions // nil unless Options.Queued
	onGPU     bool
}

type part struct {
	*onnx.DynamicAdvancedSession
	inputs, outputs []string
}

// captures keeps the making and closing of CUDA sessions, which wait for all of the device, apart from the capture of any
// stream on it. CUDA would fail both.
var captures sync.RWMutex

// Undisturbed calls f while no CUDA session is made or closed in this process. If one is, and wait is false, it returns
// false instead.
func Undisturbed(wait bool, f func()) bool {
	if wait {
		captures.Lock()
	} else if !captures.TryLock() {
		return false
	}
	defer captures.Unlock()
	f()
	return true
}

// BetweenCaptures calls f, which may wait for all of a device, while no stream is captured.
func BetweenCaptures(f func()) {
	captures.RLock()
	defer captures.RUnlock()
	f()
}

// NewSession prepares a graph. Load must have succeeded. For OpenVINO it makes the graph's weights constants.
func NewSession(g *graph.Graph, o Options) (*Session, error) {
	s, graphs := &Session{name: g.Name, values: Tensors{}, workspace: o.Workspace, onGPU: o.Provider.CUDA}, []*graph.Graph{g}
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
	if o.Queued {
		var err error
		if s.queued, err = onnx.NewRunOptions(); err == nil {
			err = neverWait(s.queued)
		}
		if err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Session) add(g *graph.Graph, o Options) error {
	model := g.Marshal()
	if o.Provider.OpenVINO != "" {
		defer guardSignalStack()()
	}
	if s.onGPU {
		captures.RLock()
		defer captures.RUnlock()
	}
	options, err := o.native(g.Float)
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

// Bind sets an input or output for every run. The session takes the tensor over.
func (s *Session) Bind(name string, t *Tensor) {
	if old := s.values[name]; old != nil {
		destroy(old)
	}
	s.values[name] = t
}

// Run runs the graph on these tensors and those that are bound.
func (s *Session) Run(with Tensors) error {
	return s.workspace.during(func() error { return s.run(with, s.queued) })
}

// RunContext runs the graph on the tensors that are bound, but gives up before the next operator once ctx is done.
func (s *Session) RunContext(ctx context.Context) error {
	return until(ctx, func(options *onnx.RunOptions) error { return s.run(nil, options) })
}

// until calls run with options that stop it once ctx is done.
func until(ctx context.Context, run func(*onnx.RunOptions) error) error {
	options, err := onnx.NewRunOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	told := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { told <- options.Terminate() })
	err = run(options)
	if !stop() {
		return errors.Join(ctx.Err(), <-told)
	}
	return err
}

func (s *Session) run(with Tensors, options *onnx.RunOptions) error {
	passed := Tensors{} // from part to part; the binding allocates them
	defer passed.Destroy()
	find := func(names []string) []onnx.Value {
		values := make([]onnx.Value, len(names))
		for i, name := range names {
			values[i] = cmp.Or(with[name], s.values[name], passed[name])
		}
		return values
	}
	for _, p := range s.parts {
		outputs := find(p.outputs)
		if err := p.RunWithOptions(find(p.inputs), outputs, options); err != nil {
			return fmt.Errorf("the %s graph failed: %w", s.name, err)
		}
		for i, name := range p.outputs {
			if with[name] == nil && s.values[name] == nil {
				passed[name] = outputs[i]
			}
		}
	}
	return nil
}

// Close releases the session and its tensors.
func (s *Session) Close() {
	if s.onGPU {
		captures.RLock()
		defer captures.RUnlock()
	}
	for _, p := range s.parts {
		destroy(p)
	}
	if s.queued != nil {
		destroy(s.queued)
	}
	s.values.Destroy()
}

// destroy releases one of the binding's objects, which fails only if it was never made.
func destroy(object interface{ Destroy() error }) { _ = object.Destroy() }
