package ort

import (
	"context"
	"fmt"
	"slices"

	onnx "github.com/yalue/onnxruntime_go"

	"masktrack/engine/internal/graph"
)

// An Array is an input or output of a File. Whatever its Type, the Values are floats.
type Array struct {
	Name    string
	Type    graph.Type
	Shape   []int // graph.Any where the file leaves it open
	Values  []float32
	Address uintptr // if set, an input's floats are there instead, in the provider's memory
}

// String gives its name and shape.
func (a Array) String() string { return fmt.Sprintf("%.40q %v", a.Name, a.Shape) }

// A File is a network that someone else has built, ready to run.
type File struct {
	Inputs, Outputs []Array // with no Values

	session  *onnx.DynamicAdvancedSession
	provider Provider
}

// OpenFile prepares an ONNX file. Load must have succeeded.
func OpenFile(path string, o Options) (*File, error) {
	inputs, outputs, err := onnx.GetInputOutputInfo(path)
	if err != nil {
		return nil, err
	}
	if o.Provider.OpenVINO != "" {
		defer guardSignalStack()()
	}
	captures.RLock()
	defer captures.RUnlock()
	options, err := o.native(graph.Float32)
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	f := &File{provider: o.Provider}
	var in, out []string
	f.Inputs, in = described(inputs)
	f.Outputs, out = described(outputs)
	if f.session, err = onnx.NewDynamicAdvancedSession(path, in, out, options); err != nil {
		return nil, err
	}
	return f, nil
}

func described(ports []onnx.InputOutputInfo) (arrays []Array, names []string) {
	for _, p := range ports {
		arrays, names = append(arrays, Array{Name: p.Name, Type: graph.Type(p.DataType), Shape: convert[int](p.Dimensions)}), append(names, p.Name)
	}
	return arrays, names
}

// Metadata is the file's text under a key, or empty.
func (f *File) Metadata(key string) string {
	all, err := f.session.GetModelMetadata()
	if err != nil {
		return ""
	}
	defer destroy(all)
	text, _, _ := all.LookupCustomMetadataMap(key)
	return text
}

// Run takes an Array for each of the Inputs, and gives up before the next operator once ctx is done.
func (f *File) Run(ctx context.Context, inputs []Array) ([]Array, error) {
	values := make([]onnx.Value, len(inputs)+len(f.Outputs))
	defer func() {
		for _, v := range values {
			if v != nil {
				destroy(v)
			}
		}
	}()
	for i, a := range inputs {
		v, err := a.tensor(f.provider)
		if err != nil {
			return nil, err
		}
		values[i] = v
	}
	in, out := values[:len(inputs)], values[len(inputs):]
	if err := until(ctx, func(o *onnx.RunOptions) error { return f.session.RunWithOptions(in, out, o) }); err != nil {
		return nil, err
	}
	outputs := slices.Clone(f.Outputs)
	for i, v := range out {
		switch a := &outputs[i]; t := v.(type) {
		case *onnx.Tensor[float32]:
			a.Values = slices.Clone(t.GetData())
		case *onnx.Tensor[int64]:
			a.Values = convert[float32](t.GetData())
		case *onnx.Tensor[int32]:
			a.Values = convert[float32](t.GetData())
		default:
			return nil, fmt.Errorf("its output %v is neither fp32 nor whole numbers", *a)
		}
		outputs[i].Shape = convert[int](v.GetShape())
	}
	return outputs, nil
}

func (a Array) tensor(p Provider) (onnx.Value, error) {
	if a.Address != 0 {
		return Wrap(p, a.Address, graph.Float32, a.Shape)
	}
	switch shape := convert[int64](a.Shape); a.Type {
	case graph.Float32:
		return onnx.NewTensor(shape, a.Values)
	case graph.Int64:
		return onnx.NewTensor(shape, convert[int64](a.Values))
	case graph.Int32:
		return onnx.NewTensor(shape, convert[int32](a.Values))
	}
	return nil, fmt.Errorf("its input %v is not fp32: export it at full precision", a)
}

// Close releases the network.
func (f *File) Close() {
	captures.RLock()
	defer captures.RUnlock()
	destroy(f.session)
}

func convert[To, From int | int32 | int64 | float32](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}
