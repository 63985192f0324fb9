package sam2

import "masktrack/engine/internal/graph"

// LayerNorm's epsilons where the config names none: PyTorch's default, and that of SAM 2's convolutional parts.
const (
	transformerEpsilon = 1e-5
	convEpsilon        = 1e-6
)

// A linear layer maps the last axis from in to out channels.
type linear struct {
	in, out int
	weight  []float32 // [out, in]
	bias    []float32 // [out], or nil
}

func (l linear) forward(x *graph.Value) *graph.Value {
	g := x.Graph()
	if l.bias == nil {
		return x.Linear(g.Weight(l.weight, l.out, l.in), nil)
	}
	return x.Linear(g.Weight(l.weight, l.out, l.in), g.Floats(l.bias, l.out))
}

// gelu is forward and then GELU. The bias goes with the second, which saves a pass over the widest activations.
func (l linear) gelu(x *graph.Value) *graph.Value {
	return l.unbiased().forward(x).BiasGelu(vector(x, l.bias))
}

// A norm is LayerNorm over the last axis.
type norm struct {
	scale, bias []float32
	epsilon     float64
}

func (n norm) forward(x *graph.Value) *graph.Value {
	return x.LayerNorm(vector(x, n.scale), vector(x, n.bias), n.epsilon)
}

// A conv is a square convolution on [B, channels, height, width].
type conv struct {
	in, out, kernel, stride, padding int
	depthwise                        bool
	weight, bias                     []float32
}

func (c conv) groups() int {
	if c.depthwise {
		return c.in
	}
	return 1
}

func (c conv) shape() []int { return []int{c.out, c.in / c.groups(), c.kernel, c.kernel} }

func (c conv) forward(x *graph.Value) *graph.Value {
	options := graph.ConvOptions{Stride: c.stride, Padding: c.padding, Groups: c.groups()}
	return x.Conv(x.Graph().Floats(c.weight, c.shape()...), vector(x, c.bias), options)
}

// A convStack shrinks a mask by convolutions, each followed by LayerNorm over the channels and GELU.
type convStack []convNorm

type convNorm struct {
	conv conv
	norm norm
}

// forward takes [B, 1, height, width] to [B, tokens, channels].
func (s convStack) forward(x *graph.Value) *graph.Value {
	for i, layer := range s {
		if i > 0 {
			x = channelsFirst(x)
		}
		x = layer.norm.forward(channelsLast(layer.conv.forward(x))).Gelu()
	}
	return x.Reshape(x.Dim(0), graph.Any, x.Dim(-1))
}

// A perceptron is linear layers with ReLU between them.
type perceptron []linear

func (p perceptron) forward(x *graph.Value) *graph.Value {
	for _, layer := range p[:len(p)-1] {
		x = layer.forward(x).Relu()
	}
	return p[len(p)-1].forward(x)
}

func channelsLast(x *graph.Value) *graph.Value  { return x.Transpose(0, 2, 3, 1) }
func channelsFirst(x *graph.Value) *graph.Value { return x.Transpose(0, 3, 1, 2) }

// vector is a constant with one axis, in the graph of x.
func vector(x *graph.Value, data []float32) *graph.Value { return x.Graph().Floats(data, len(data)) }
