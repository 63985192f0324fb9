package graph

import (
	"math"
	"slices"
)

// A Range is the least and the most that a tensor is taken to hold. It must include 0.
type Range [2]float32

// A Fixed tensor is in 8 bits over a Range that is known beforehand, so that convolutions follow each other with no
// floats between them. What falls outside is clipped, and so a Range from 0 is also a ReLU.
type Fixed struct {
	levels, scale, zero *Value
	step                float32
}

func (g *Graph) fixed(r Range) Fixed {
	step := max(r[1]-r[0], tiny) / math.MaxUint8
	zero := byte(math.Round(float64(-r[0] / step)))
	return Fixed{scale: g.Scalar(step), zero: g.constant(Uint8, []byte{zero}, nil), step: step}
}

// Fix rounds v to 8 bits.
func (v *Value) Fix(r Range) Fixed {
	out := v.graph.fixed(r)
	out.levels = v.graph.Add(Node{Op: "QuantizeLinear", Inputs: []*Value{v, out.scale, out.zero}}, Uint8, v.Shape)
	return out
}

// Float is the inverse of Fix.
func (x Fixed) Float() *Value {
	return x.levels.graph.Add(Node{Op: "DequantizeLinear", Inputs: []*Value{x.levels, x.scale, x.zero}}, Float32, x.levels.Shape)
}

// Conv is Value.Conv, with weights of some shape that get a scale for each output.
func (x Fixed) Conv(weights []float32, shape []int, bias []float32, o ConvOptions, r Range) Fixed {
	g, in := x.levels.graph, len(weights)/shape[0]
	scales, levels, sums := rowScales(weights, in, FullLevels), make([]byte, len(weights)), make([]int, len(bias))
	for row := range scales {
		// A row of next to no weights must still have steps that can reach its bias.
		scales[row] = max(scales[row], float32(math.Abs(float64(bias[row])))/x.step/(1<<24), 1e-12)
		sums[row] = int(math.Round(float64(bias[row] / x.step / scales[row])))
		for i := row * in; i < (row+1)*in; i++ {
			levels[i] = level(weights[i], scales[row])
		}
	}
	out := g.fixed(r)
	attrs, size := o.slide(x.levels, shape[2], shape[0])
	out.levels = x.levels.apply("QLinearConv", attrs, size, x.scale, x.zero,
		g.constant(Int8, levels, slices.Clone(shape)), g.Float32s(scales, len(scales)), g.constant(Int8, []byte{0}, nil),
		out.scale, out.zero, g.Ints(Int32, sums, len(sums)))
	return out
}

// Add is x + y.
func (x Fixed) Add(y Fixed, r Range) Fixed {
	out := x.levels.graph.fixed(r)
	out.levels = x.levels.fused("QLinearAdd", nil, x.levels.Shape, x.scale, x.zero, y.levels, y.scale, y.zero, out.scale, out.zero)
	return out
}

// MaxPool is Value.MaxPool.
func (x Fixed) MaxPool(size int, o ConvOptions) Fixed {
	x.levels = x.levels.MaxPool(size, o)
	return x
}
