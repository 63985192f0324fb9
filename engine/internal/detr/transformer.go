package detr

import (
	"math"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

const (
	depth    = 6
	channels = 256
	heads    = 8
)

// A transformer adds positions to queries and keys in every layer, and never to values.
type transformer struct {
	positions *graph.Value // of the picture's tokens [tokens, 256]
	fused     bool
}

// encode keeps the shape of x [batch, tokens, 256].
func (t transformer) encode(w checkpoint.Weights, x *graph.Value) *graph.Value {
	for i := range depth {
		w, placed := w.In("layers.%d", i), x.Add(t.positions)
		x = w.Norm("self_attn_layer_norm", x.Add(t.attend(w.In("self_attn"), placed, placed, x)))
		x = feedForward(w, x)
	}
	return x
}

// decode gives what each of the queries [100, 256] finds in the encoded picture [batch, 100, 256].
func (t transformer) decode(w checkpoint.Weights, memory, queries *graph.Value) *graph.Value {
	g, keys := memory.Graph(), memory.Add(t.positions)
	x := memory.Slice(1, 0, 1).Mul(g.Floats(make([]float32, Queries*channels), Queries, channels)) // zeros, for each picture
	for i := range depth {
		w, placed := w.In("layers.%d", i), x.Add(queries)
		x = w.Norm("self_attn_layer_norm", x.Add(t.attend(w.In("self_attn"), placed, placed, x)))
		x = w.Norm("encoder_attn_layer_norm", x.Add(t.attend(w.In("encoder_attn"), x.Add(queries), keys, memory)))
		x = feedForward(w, x)
	}
	return w.Norm("layernorm", x)
}

func feedForward(w checkpoint.Weights, x *graph.Value) *graph.Value {
	return w.Norm("final_layer_norm", x.Add(w.Linear("fc2", w.Linear("fc1", x).Relu())))
}

// attend takes one head at a time unless it is fused, so that the scores stay in the CPU's cache.
func (t transformer) attend(w checkpoint.Weights, q, k, v *graph.Value) *graph.Value {
	q, k, v = w.Linear("q_proj", q), w.Linear("k_proj", k), w.Linear("v_proj", v)
	if t.fused {
		return w.Linear("out_proj", q.Attend(k, v, nil, heads))
	}
	const width = channels / heads
	each, keys, values := q.Split(2, width), k.Split(2, width), v.Split(2, width)
	for h, queries := range each {
		each[h] = queries.Dots(keys[h], 1/math.Sqrt(width)).Softmax().MatMul(values[h])
	}
	return w.Linear("out_proj", graph.Concat(2, each...))
}

// positions gives each token the sines and cosines of its row, and then of its column, which count from 1 to a full turn.
func positions(rows, columns int) (out []float32) {
	waves := func(at, of int) {
		for i := range channels / 4 {
			sin, cos := math.Sincos(2 * math.Pi * float64(at+1) / (float64(of) + 1e-6) / math.Pow(10000, float64(i)/(channels/4)))
			out = append(out, float32(sin), float32(cos))
		}
	}
	for i := range rows * columns {
		waves(i/columns, rows)
		waves(i%columns, columns)
	}
	return out
}
