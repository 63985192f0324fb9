package sam2

import (
	"math"

	"masktrack/engine/internal/graph"
)

// Attention is the form that attention over a whole picture or a bank takes. None holds more of the scores than
// one block's.
type Attention string

const (
	// Blocks multiplies a block of queries at a time with plain operators. It is the fastest form on the CPU, and works
	// on any provider.
	Blocks Attention = "blocks"
	// Lengths is the fused operator, told how long each bank is. It reaches cuDNN's kernel, in fp16 on sm90 and later.
	Lengths Attention = "lengths"
	// Offsets is the fused operator, also told where each row starts. It reaches the memory-efficient kernel.
	Offsets Attention = "offsets"
)

// blockQueries is the most queries in one block. Fewer would spend their time repacking the keys.
const blockQueries = 512

// attend takes queries [B, Q, channels] over every key.
func (a Attention) attend(q, k, v *graph.Value, heads int) *graph.Value {
	return a.attendMasked(q, k, v, nil, heads)
}

// mask tells attendMasked that only the first lengths [B] of each row's keys count.
func (a Attention) mask(lengths *graph.Value, queries, keys int) *graph.Value {
	g, batch := lengths.Graph(), lengths.Dim(0)
	switch a {
	case Lengths:
		return lengths
	case Offsets:
		starts := append(multiples(batch+1, queries), multiples(batch+1, keys)...)
		return graph.Concat(0, lengths, g.Ints(graph.Int32, starts, len(starts)))
	default:
		const excluded = -1e4 // exp of it is 0, and fp16 holds it with room to spare
		counts := lengths.Reshape(batch, 1, 1).Greater(g.Ints(graph.Int32, multiples(keys, 1), keys))
		return counts.Where(g.Scalar(0), g.Scalar(excluded)) // [B, 1, keys]
	}
}

func (a Attention) attendMasked(q, k, v, mask *graph.Value, heads int) *graph.Value {
	if a != Blocks {
		return q.Attend(k, v, mask, heads)
	}
	if heads > 1 {
		width := q.Dim(-1) / heads
		qs, ks, vs := q.Split(2, width), k.Split(2, width), v.Split(2, width)
		for h := range qs {
			qs[h] = a.attendMasked(qs[h], ks[h], vs[h], mask, 1)
		}
		return graph.Concat(2, qs...)
	}
	count := (q.Dim(1) + blockQueries - 1) / blockQueries
	blocks := q.Split(1, (q.Dim(1)+count-1)/count)
	for i, block := range blocks {
		scores := block.Dots(k, 1/math.Sqrt(float64(q.Dim(-1)))) // [B, block, keys]
		if mask != nil {
			scores = scores.Add(mask)
		}
		blocks[i] = scores.Softmax().MatMul(v)
	}
	return graph.Concat(1, blocks...)
}

// multiples is 0, step, 2×step and so on.
func multiples(count, step int) []int {
	out := make([]int, count)
	for i := range out {
		out[i] = i * step
	}
	return out
}
