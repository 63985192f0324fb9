package sam2

import (
	"math"

	"masktrack/engine/internal/graph"
)

// twoWay is the decoder's transformer, in which a few tokens and the picture attend to each other.
type twoWay struct {
	blocks []twoWayBlock
	final  tokenAttention
	norm   norm
}

type twoWayBlock struct {
	self, toPicture, toTokens  tokenAttention
	mlp                        perceptron
	norm1, norm2, norm3, norm4 norm
}

// tokenAttention is attention with only a few queries or only a few keys, so that its scores are small.
type tokenAttention struct {
	query, key, value, project linear
	heads                      int
}

func loadTwoWay(w weights, c *Config) twoWay {
	width, d := c.Vision.Hidden, &c.Decoder
	attention := func(w weights, inner int) tokenAttention {
		return tokenAttention{
			query:   w.linear("q_proj", width, inner),
			key:     w.linear("k_proj", width, inner).unbiased(), // softmax ignores it
			value:   w.linear("v_proj", width, inner),
			project: w.linear("o_proj", inner, width),
			heads:   d.Heads,
		}
	}
	t := twoWay{
		final: attention(w.in("final_attn_token_to_image"), width/d.Downsample),
		norm:  w.norm("layer_norm_final_attn", width, transformerEpsilon),
	}
	for i := range d.Layers {
		w := w.in("layers.%d", i)
		t.blocks = append(t.blocks, twoWayBlock{
			self:      attention(w.in("self_attn"), width),
			toPicture: attention(w.in("cross_attn_token_to_image"), width/d.Downsample),
			toTokens:  attention(w.in("cross_attn_image_to_token"), width/d.Downsample),
			mlp:       w.perceptron("mlp", width, d.MLP, width, d.Layers), // transformers ties this depth to the layers'
			norm1:     w.norm("layer_norm1", width, transformerEpsilon),
			norm2:     w.norm("layer_norm2", width, transformerEpsilon),
			norm3:     w.norm("layer_norm3", width, transformerEpsilon),
			norm4:     w.norm("layer_norm4", width, transformerEpsilon),
		})
	}
	return t
}

// open is the first block's self-attention, on the host. It does not see the picture, so in tracking it is a constant.
func (t *twoWay) open(tokens []float32) []float32 {
	return t.blocks[0].norm1.eval(t.blocks[0].self.eval(tokens))
}

// forward takes the tokens [B, T, C], the same after open, the picture [B, N, C] and its positions [N, C].
func (t *twoWay) forward(tokens, x, picture, positions *graph.Value) (outTokens, outPicture *graph.Value) {
	for i, b := range t.blocks {
		if i > 0 {
			placed := x.Add(tokens)
			x = b.norm1.forward(x.Add(b.self.forward(placed, placed, x)))
		}
		placed := picture.Add(positions)
		x = b.norm2.forward(x.Add(b.toPicture.forward(x.Add(tokens), placed, picture)))
		x = b.norm3.forward(x.Add(b.mlp.forward(x)))
		picture = b.norm4.forward(picture.Add(b.toTokens.forward(placed, x.Add(tokens), x)))
	}
	return t.norm.forward(x.Add(t.final.forward(x.Add(tokens), picture.Add(positions), picture))), picture
}

func (a *tokenAttention) forward(q, k, v *graph.Value) *graph.Value {
	switch {
	case a.few(q, k):
		return a.fewQueries(q, k, v)
	case a.few(k, q):
		return a.fewKeys(q, k, v)
	}
	return a.project.forward(a.query.forward(q).Attend(a.key.forward(k), a.value.forward(v), nil, a.heads))
}

// eval is self-attention among the rows of x, on the host.
func (a *tokenAttention) eval(x []float32) []float32 {
	q, k, v := a.query.eval(x), a.key.eval(x), a.value.eval(x)
	inner, width := a.query.out, a.query.out/a.heads
	out, shares := make([]float32, len(q)), make([]float64, len(q)/inner)
	for at := 0; at < len(q); at += width { // each head of each row
		head, top, total := at%inner, math.Inf(-1), 0.0
		for j := range shares {
			shares[j] = dot(q[at:][:width], k[j*inner+head:]) / math.Sqrt(float64(width))
			top = max(top, shares[j])
		}
		for j := range shares {
			shares[j] = math.Exp(shares[j] - top)
			total += shares[j]
		}
		for j, share := range shares {
			for c := range width {
				out[at+c] += float32(share/total) * v[j*inner+head+c]
			}
		}
	}
	return a.project.eval(out)
}
