package detr

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

// measuredRanges holds what each layer's result spans on ordinary pictures. testdata/detr.py writes it.
//
//go:embed ranges.json
var measuredRanges []byte

// resNet takes [batch, 3, height, width] to [batch, 2048, height/32, width/32].
func resNet(w checkpoint.Weights, pixels *graph.Value, int8 bool) *graph.Value {
	if !int8 {
		return layers[*graph.Value](w, inFloats{}, pixels)
	}
	var ranges inBytes
	if err := json.Unmarshal(measuredRanges, &ranges); err != nil {
		panic(err)
	}
	return layers[graph.Fixed](w, ranges, pixels.Fix(ranges["pixels"])).Float()
}

// An arithmetic does the layers on one kind of tensor.
type arithmetic[T any] interface {
	conv(x T, c convolution) T
	sum(name string, x, y T) T // and then a ReLU
}

type pooled[T any] interface {
	MaxPool(int, graph.ConvOptions) T
}

func layers[T pooled[T]](w checkpoint.Weights, a arithmetic[T], x T) T {
	const relu, linear = true, false
	x = a.conv(x, fold(w, "conv1", "bn1", 2, relu)).MaxPool(3, graph.ConvOptions{Stride: 2, Padding: 1})
	for stage, blocks := range []int{3, 4, 6, 3} {
		for block := range blocks {
			name, step, shortcut := fmt.Sprintf("layer%d.%d", stage+1, block), 1, x
			if block == 0 {
				step = min(stage+1, 2)
				shortcut = a.conv(x, fold(w, name+".downsample.0", name+".downsample.1", step, linear))
			}
			x = a.conv(x, fold(w, name+".conv1", name+".bn1", 1, relu))
			x = a.conv(x, fold(w, name+".conv2", name+".bn2", step, relu))
			x = a.sum(name, a.conv(x, fold(w, name+".conv3", name+".bn3", 1, linear)), shortcut)
		}
	}
	return x
}

// A convolution has its batch norm folded in.
type convolution struct {
	name          string
	weights, bias []float32
	shape         []int
	options       graph.ConvOptions
	relu          bool
}

func fold(w checkpoint.Weights, name, norm string, step int, relu bool) convolution {
	const epsilon = 1e-5
	of := func(part string) []float32 { values, _ := w.Tensor(norm + "." + part); return values }
	gain, shift, average, variance := of("weight"), of("bias"), of("running_mean"), of("running_var")
	weights, shape := w.Tensor(name + ".weight")
	c := convolution{name, make([]float32, len(weights)), make([]float32, shape[0]), shape, graph.ConvOptions{Stride: step, Padding: shape[2] / 2}, relu}
	in := len(weights) / shape[0]
	for out := range c.bias {
		scale := gain[out] / float32(math.Sqrt(float64(variance[out])+epsilon))
		c.bias[out] = shift[out] - average[out]*scale
		for i := out * in; i < (out+1)*in; i++ {
			c.weights[i] = weights[i] * scale
		}
	}
	return c
}

type inFloats struct{}

func (inFloats) conv(x *graph.Value, c convolution) *graph.Value {
	g := x.Graph()
	if x = x.Conv(g.Floats(c.weights, c.shape...), g.Floats(c.bias, len(c.bias)), c.options); c.relu {
		return x.Relu()
	}
	return x
}

func (inFloats) sum(_ string, x, y *graph.Value) *graph.Value { return x.Add(y).Relu() }

// inBytes has each layer's range. That of a layer with a ReLU starts at 0, which stands for it.
type inBytes map[string]graph.Range

func (r inBytes) conv(x graph.Fixed, c convolution) graph.Fixed {
	return x.Conv(c.weights, c.shape, c.bias, c.options, r[c.name])
}

func (r inBytes) sum(name string, x, y graph.Fixed) graph.Fixed { return x.Add(y, r[name]) }
