package graph

// This file holds the operations that compute.

// Add is v + w.
func (v *Value) Add(w *Value) *Value { return v.apply("Add", nil, broadcast(v, w), w) }

// Sub is v - w.
func (v *Value) Sub(w *Value) *Value { return v.apply("Sub", nil, broadcast(v, w), w) }

// Mul is v × w, element by element.
func (v *Value) Mul(w *Value) *Value { return v.apply("Mul", nil, broadcast(v, w), w) }

// Max is the largest of v and the others, element by element.
func (v *Value) Max(others ...*Value) *Value {
	return v.apply("Max", nil, broadcast(append(others, v)...), others...)
}

// Greater is v > w.
func (v *Value) Greater(w *Value) *Value {
	return v.graph.Add(Node{Op: "Greater", Inputs: []*Value{v, w}}, Bool, broadcast(v, w))
}

// Cast converts v to a type.
func (v *Value) Cast(t Type) *Value {
	if t == v.Type {
		return v
	}
	return v.graph.Add(Node{Op: "Cast", Attrs: Attrs{"to": int(t)}, Inputs: []*Value{v}}, t, v.Shape)
}

// Float converts v to the graph's float type.
func (v *Value) Float() *Value { return v.Cast(v.graph.Float) }

// Standardise takes RGB bytes, whose last axis is the colour, to (v/255 - mean) / deviation.
func (v *Value) Standardise(mean, deviation [3]float32) *Value {
	scale, shift := make([]float32, 3), make([]float32, 3)
	for c := range 3 {
		scale[c], shift[c] = 1/(255*deviation[c]), -mean[c]/deviation[c]
	}
	return v.Float().Mul(v.graph.Floats(scale, 3)).Add(v.graph.Floats(shift, 3))
}

// Relu is max(v, 0).
func (v *Value) Relu() *Value { return v.apply("Relu", nil, v.Shape) }

// Sigmoid is 1 / (1 + exp(-v)).
func (v *Value) Sigmoid() *Value { return v.apply("Sigmoid", nil, v.Shape) }

// Gelu is the exact Gaussian error linear unit.
func (v *Value) Gelu() *Value { return v.fused("Gelu", nil, v.Shape) }

// BiasGelu is Gelu of v + bias, in one pass.
func (v *Value) BiasGelu(bias *Value) *Value { return v.fused("BiasGelu", nil, v.Shape, bias) }

// Softmax normalises the last axis.
func (v *Value) Softmax() *Value { return v.apply("Softmax", nil, v.Shape) }

// LayerNorm normalises the last axis. The operator sums in fp32 whatever the graph's type.
func (v *Value) LayerNorm(scale, bias *Value, epsilon float64) *Value {
	return v.apply("LayerNormalization", Attrs{"epsilon": epsilon}, v.Shape, scale, bias)
}

// Linear is v·weightᵀ + bias over the last axis, for weight [out, in]. The bias may be nil.
func (v *Value) Linear(weight, bias *Value) *Value {
	require(v.Dim(-1) == weight.Dim(1), "cannot apply weights %v to %v", weight.Shape, v.Shape)
	if unknowns(v.Shape) > 1 { // it cannot be reshaped
		out := v.Dots(weight, 1)
		if bias != nil {
			out = out.Add(bias)
		}
		return out
	}
	rows, inputs := v.Reshape(Any, v.Dim(-1)), []*Value{weight}
	if bias != nil {
		inputs = append(inputs, bias)
	}
	out := rows.apply("Gemm", Attrs{"transB": 1}, rows.with(-1, weight.Dim(0)), inputs...)
	return out.Reshape(v.with(-1, weight.Dim(0))...)
}

// MatMul is v·w over the last two axes.
func (v *Value) MatMul(w *Value) *Value {
	require(v.Dim(-1) == w.Dim(-2), "cannot multiply %v by %v", v.Shape, w.Shape)
	return v.apply("MatMul", nil, v.with(-1, w.Dim(-1)), w)
}

// Dots is scale × v·wᵀ over the last two axes: each row of v against each row of w.
func (v *Value) Dots(w *Value, scale float64) *Value {
	require(v.Dim(-1) == w.Dim(-1), "cannot multiply %v by the transpose of %v", v.Shape, w.Shape)
	return v.fused("FusedMatMul", Attrs{"transB": 1, "alpha": scale}, v.with(-1, w.Dim(-2)), w)
}

// ConvOptions describe a square convolution.
type ConvOptions struct{ Stride, Padding, Groups int }

// Conv convolves v [batch, in, height, width] with weight [out, in/groups, size, size].
func (v *Value) Conv(weight, bias *Value, o ConvOptions) *Value {
	attrs, shape := o.slide(v, weight.Dim(2), weight.Dim(0))
	attrs["group"] = max(o.Groups, 1)
	return v.apply("Conv", attrs, shape, weight, bias)
}

// MaxPool takes the largest element in each square window of v [batch, channels, height, width].
func (v *Value) MaxPool(size int, o ConvOptions) *Value {
	attrs, shape := o.slide(v, size, v.Dim(1))
	attrs["kernel_shape"] = []int{size, size}
	return v.apply("MaxPool", attrs, shape)
}

// slide gives the attributes and the result's shape of a window that moves over v.
func (o ConvOptions) slide(v *Value, size, channels int) (Attrs, []int) {
	side := func(n int) int { return (n+2*o.Padding-size)/o.Stride + 1 }
	attrs := Attrs{"strides": []int{o.Stride, o.Stride}, "pads": []int{o.Padding, o.Padding, o.Padding, o.Padding}}
	return attrs, []int{v.Dim(0), channels, side(v.Dim(2)), side(v.Dim(3))}
}

// MeanOfPlanes averages v [batch, channels, height, width] to [batch, channels, 1, 1].
func (v *Value) MeanOfPlanes() *Value {
	return v.apply("GlobalAveragePool", nil, []int{v.Dim(0), v.Dim(1), 1, 1})
}

// Enlarge scales v [batch, channels, height, width] up by bilinear interpolation between pixel centres.
func (v *Value) Enlarge(factor int) *Value {
	shape := []int{v.Dim(0), v.Dim(1), v.Dim(2) * factor, v.Dim(3) * factor}
	scales := v.graph.Float32s([]float32{1, 1, float32(factor), float32(factor)}, 4)
	return v.apply("Resize", Attrs{"mode": "linear"}, shape, nil, scales)
}

// Rotate turns each pair of channels of v [batch, tokens, channels] by the angles in the rows of cos and sin
// [rows, channels/2] that ids [batch, tokens] names, or with nil in each token's own row. The tables need at least as many
// rows as there are tokens.
func (v *Value) Rotate(ids, cos, sin *Value) *Value {
	if ids == nil {
		ids = v.graph.list(0) // the first token's row
	}
	return v.fused("RotaryEmbedding", Attrs{"interleaved": 1}, v.Shape, ids, cos, sin)
}

// Attend is fused scaled dot-product attention of the queries v [batch, tokens, channels]. The mask may be nil.
func (v *Value) Attend(keys, values, mask *Value, heads int) *Value {
	inputs := []*Value{keys, values}
	if mask != nil {
		inputs = append(inputs, nil, mask)
	}
	return v.fused("MultiHeadAttention", Attrs{"num_heads": heads}, v.with(-1, values.Dim(-1)), inputs...)
}

// fused appends one of ONNX Runtime's own operations.
func (v *Value) fused(op string, attrs Attrs, shape []int, more ...*Value) *Value {
	return v.graph.Add(Node{Domain: Microsoft, Op: op, Attrs: attrs, Inputs: append([]*Value{v}, more...)}, v.Type, shape)
}
