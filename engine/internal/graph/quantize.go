package graph

import (
	"math"
	"slices"
)

// Smaller products gain nothing from 8 bits, and those on the decoder's few tokens are delicate.
const (
	leastRows  = 32
	leastWork  = 4 << 20 // multiplications in a layer
	leastWidth = 128     // of a head
)

// The largest level of the signed factor. Without VNNI, x86 adds each two products up in 16 bits, which full levels
// would overflow.
const (
	FullLevels = 127
	SafeLevels = 63
)

// tiny keeps the scale of a tensor of zeros from being 0.
const tiny = 1e-30

// Quantize makes the large products multiply in 8 bits: linear layers, and the scores of attention with wide heads.
// Weights get a scale for each output. Activations get one for the whole tensor, found anew on each run, so the rows of a
// batch would depend on each other. Attention's shares stay as they are, since most are too small for 8 bits.
func (g *Graph) Quantize(levels int) {
	g.levels = float32(levels)
	nodes, makers := g.Nodes, g.makers()
	done := map[*Value]quantized{} // once for all the products that read it
	once := func(v *Value, quantize func(*Value) quantized) quantized {
		source := v
		if i, ok := makers[v]; ok && nodes[i].Op == "Reshape" { // each Linear makes its own
			source = nodes[i].Inputs[0]
		}
		if _, ok := done[source]; !ok {
			done[source] = quantize(v)
		}
		return done[source]
	}
	many := func(rows, least int) bool { return rows == Any || rows >= max(least, leastRows) }

	g.Nodes = nil
	for _, n := range nodes {
		switch a, b := n.Inputs[0], n.Inputs[min(len(n.Inputs)-1, 1)]; {
		case n.Op == "Gemm" && g.Weights[b] != nil && many(a.Dim(0), leastWork/Elements(b.Shape)):
			w := quantized{levels: g.Weight(g.Weights[b], b.Dim(1), b.Dim(0)), scale: g.Float32s(rowScales(g.Weights[b], b.Dim(1), g.levels), b.Dim(0))}
			w.levels.Type = Int8
			n = once(a, unsigned).times(w, n.Inputs[2:], n.Outputs)
		case n.Op == "FusedMatMul" && many(a.Dim(-2), leastWidth) && many(b.Dim(-2), leastWidth) && a.Dim(-1) >= leastWidth:
			keys := once(b, func(v *Value) quantized {
				q := signed(v)
				return quantized{levels: q.levels.Transpose(0, 2, 1), scale: q.scale.Mul(g.Scalar(float32(n.Attrs["alpha"].(float64))))}
			})
			n = once(a, unsigned).times(keys, nil, n.Outputs)
		}
		g.Nodes = append(g.Nodes, n)
	}
	g.Prune()
}

// A quantized tensor stands for (levels - zero) × scale. A nil zero is 0.
type quantized struct{ levels, scale, zero *Value }

// The processor's fast instruction multiplies an unsigned byte by a signed one.

func unsigned(v *Value) quantized {
	g := v.graph
	q := quantized{g.value("levels", Uint8, v.Shape), g.value("scale", Float32, nil), g.value("zero", Uint8, nil)}
	g.Nodes = append(g.Nodes, Node{Op: "DynamicQuantizeLinear", Inputs: []*Value{v}, Outputs: []*Value{q.levels, q.scale, q.zero}})
	return q
}

func signed(v *Value) quantized {
	g := v.graph
	reduce := func(op string) *Value { return v.apply(op, Attrs{"keepdims": 0}, nil) }
	largest := reduce("ReduceMax").Max(reduce("ReduceMin").Mul(g.Scalar(-1)), g.Scalar(tiny))
	scale, zero := largest.Mul(g.Scalar(1/g.levels)), g.constant(Int8, []byte{0}, nil)
	return quantized{levels: g.Add(Node{Op: "QuantizeLinear", Inputs: []*Value{v, scale, zero}}, Int8, v.Shape), scale: scale}
}

// times is the node for q·w, plus a bias if there is one.
func (q quantized) times(w quantized, bias, outputs []*Value) Node {
	inputs := append([]*Value{q.levels, w.levels, q.scale, w.scale, q.zero, w.zero}, bias...)
	return Node{Domain: Microsoft, Op: "MatMulIntegerToFloat", Inputs: inputs, Outputs: outputs}
}

// rowScales is the size of one level in each row of weights [out, in].
func rowScales(weights []float32, in int, levels float32) (out []float32) {
	for row := range slices.Chunk(weights, in) {
		var largest uint32 // the bits of a magnitude are in its order
		for _, w := range row {
			largest = max(largest, math.Float32bits(w)&^(1<<31))
		}
		out = append(out, max(math.Float32frombits(largest), tiny)/levels)
	}
	return out
}

// quantize takes weights [out, in] to levels [in, out].
func (g *Graph) quantize(weights []float32, in int) []byte {
	levels, out := make([]byte, len(weights)), len(weights)/in
	for o, scale := range rowScales(weights, in, g.levels) {
		for i, w := range weights[o*in:][:in] {
			levels[i*out+o] = level(w, scale)
		}
	}
	return levels
}

func level(weight, scale float32) byte { return byte(int8(math.RoundToEven(float64(weight / scale)))) }
