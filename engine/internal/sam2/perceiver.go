package sam2

import (
	"slices"

	"masktrack/engine/internal/graph"
)

// perceiver is how EdgeTAM squeezes a memory of any size into a fixed few tokens, its latents. Each local latent reads
// one window of the memory, and so has a place on a small grid. The global ones read all of it, and have none.
type perceiver struct {
	grid    Grid      // of the local latents
	latents []float32 // [local + global, M]
	layers  []perceiverLayer
	norm    norm
}

type perceiverLayer struct {
	inputNorm, latentNorm, selfNorm norm
	query, key, value, project      linear
	selfQuery, selfKey              linear
	selfValue                       linear // with the output projection, which one head allows
	mlp, selfMLP                    perceiverMLP
}

type perceiverMLP struct {
	norm             norm
	expand, contract linear
}

func loadPerceiver(w weights, c *Config) *perceiver {
	width := c.MemoryChannels
	p := &perceiver{
		grid:    c.latentGrid(),
		latents: slices.Concat(w.tensor("latents_2d", c.LocalLatents, width), w.tensor("latents_1d", c.GlobalLatents, width)),
		norm:    w.norm("layer_norm", width, transformerEpsilon),
	}
	mlp := func(w weights) perceiverMLP {
		return perceiverMLP{
			norm:     w.norm("layer_norm", width, transformerEpsilon),
			expand:   w.matrix("up_proj", width, c.PerceiverMLP),
			contract: w.matrix("down_proj", c.PerceiverMLP, width),
		}
	}
	for i := range c.PerceiverLayers {
		w := w.in("layers.%d", i)
		cross, self := w.in("cross_attention"), w.in("self_attention")
		p.layers = append(p.layers, perceiverLayer{
			inputNorm:  w.norm("layer_norm_input", width, transformerEpsilon),
			latentNorm: w.norm("layer_norm_latents", width, transformerEpsilon),
			selfNorm:   w.norm("layer_norm_self", width, transformerEpsilon),
			query:      cross.matrix("q_proj", width, width),
			key:        cross.matrix("k_proj", width, width),
			value:      cross.matrix("v_proj", width, width),
			project:    cross.matrix("o_proj", width, width),
			selfQuery:  self.matrix("q_proj", width, width),
			selfKey:    self.matrix("k_proj", width, width),
			selfValue:  self.matrix("o_proj", width, width).after(self.matrix("v_proj", width, width)).unbiased(),
			mlp:        mlp(w.in("mlp")),
			selfMLP:    mlp(w.in("self_mlp")),
		})
	}
	return p
}

// forward takes a memory [B, N, M] to its latents [B, local + global, M]. The two kinds share their weights, so they go
// through the layers together, and on the same keys and values. Its scores are small, so it uses plain operators.
func (p *perceiver) forward(memory *graph.Value, grid Grid) *graph.Value {
	g, batch, width, locals := memory.Graph(), memory.Dim(0), memory.Dim(-1), p.grid.Tokens()
	local := func(x *graph.Value) *graph.Value { return x.Slice(1, 0, locals) }
	global := func(x *graph.Value) *graph.Value { return x.Slice(1, locals, x.Dim(1)) }
	byWindow := func(x *graph.Value) *graph.Value { return x.Reshape(batch*locals, graph.Any, width) }

	windows, table := windowOrder(grid, grid.Width/p.grid.Width), sinePositions(grid, width)
	memory = arrange(memory, readingOrder(grid), windows)
	var places []float32
	for _, token := range windows {
		places = append(places, table[token*width:][:width]...)
	}
	positions := g.Floats(places, grid.Tokens(), width)

	x := g.Floats(slices.Repeat(p.latents, batch), batch, len(p.latents)/width, width)
	for _, l := range p.layers {
		y := l.inputNorm.forward(memory)
		q, k, v := l.query.forward(l.latentNorm.forward(x)), l.key.forward(y), l.value.forward(y)
		near := Blocks.attend(byWindow(local(q)), byWindow(k), byWindow(v), 1).Reshape(batch, locals, width)
		far := Blocks.attend(global(q), k.Add(positions), v.Add(positions), 1)
		x = x.Add(l.project.forward(graph.Concat(1, near, far)))
		x = x.Add(l.mlp.forward(x))

		// A local latent attends only to itself, and so gets its own value.
		y = l.selfNorm.forward(x)
		y, v = global(y), l.selfValue.forward(y)
		x = x.Add(graph.Concat(1, local(v), Blocks.attend(l.selfQuery.forward(y), l.selfKey.forward(y), global(v), 1)))
		x = x.Add(l.selfMLP.forward(x))
	}
	return p.norm.forward(x)
}

func (m *perceiverMLP) forward(x *graph.Value) *graph.Value {
	return m.contract.forward(m.expand.forward(m.norm.forward(x)).Gelu())
}
