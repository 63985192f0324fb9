package sam2

import (
	"slices"

	"masktrack/engine/internal/graph"
)

// A recall is each object's bank, laid out for attention: its memories' tokens, its pointers' tokens, then padding.
type recall struct {
	values *graph.Value // [B, keys, M]
	keys   *graph.Value // the same with place and time added, not yet projected
	ids    *graph.Value // [B, keys]: each key's row in the rotary tables
	mask   *graph.Value // hides the padding; nil when there is none
}

// BankTokens is the number of keys in a bank of that many memories and pointers. A pointer is cut into C/M tokens.
func (c *Config) BankTokens(grid Grid, memories, pointers int) int {
	return memories*grid.Tokens() + pointers*c.Vision.Hidden/c.MemoryChannels
}

// recall declares the inputs that say which rows make up each object's bank, and reads those rows.
func (m *memoryAttention) recall(g *graph.Graph, s Shape) recall {
	c, batch, n := m.config, s.Batch, s.Grid.Tokens()
	narrow, total := c.MemoryChannels, c.BankTokens(s.Grid, c.Memories, c.Pointers)
	memoryBank, pointerBank := c.bankInputs(g, s)

	memories := memoryBank.Gather(0, g.Input(MemoryRows, graph.Int32, batch, c.Memories)) // [B, Memories, N, M]
	pointers := pointerBank.Gather(0, g.Input(PointerRows, graph.Int32, batch, c.Pointers))
	pointers = pointers.Reshape(batch, c.Pointers, graph.Any, narrow) // [B, Pointers, C/M, M]

	var recent []float32
	for age := 1; age < c.Pointers; age++ {
		recent = append(recent, m.timeOf(int64(age))...)
	}
	pointerTimes := graph.Concat(1,
		g.Input(SeedTime, graph.Float32, batch, 1, 1, narrow).Float(),
		g.Floats(slices.Repeat(recent, batch), batch, c.Pointers-1, 1, narrow))
	var places []float32
	spatial := sinePositions(s.Grid, narrow)
	for time := range slices.Chunk(m.memoryTimes, narrow) {
		places = append(places, sum(spatial, time)...)
	}

	layout := m.layouts(g, s.Grid).Gather(0, g.Input(RecentMemories, graph.Int32, batch)) // [B, total]
	lengths := g.Input(BankLengths, graph.Int32, batch)
	var r recall
	if s.Padded {
		r.mask = s.Attention.mask(lengths, n, total)
	} else {
		layout = layout.Head(1, lengths)
	}
	picks := layout.Add(g.Ints(graph.Int32, multiples(batch, total), batch, 1))
	lay := func(memories, pointers *graph.Value) *graph.Value {
		all := graph.Concat(1, memories.Reshape(batch, graph.Any, narrow), pointers.Reshape(batch, graph.Any, narrow))
		return all.Reshape(batch*total, narrow).Gather(0, picks)
	}
	r.values = lay(memories, pointers)
	r.keys = lay(memories.Add(g.Floats(places, c.Memories, n, narrow)), pointers.Add(pointerTimes))

	ids := make([]int, total) // pointers keep row 0, and so are not turned
	copy(ids, slices.Repeat(multiples(n, 1), c.Memories))
	r.ids = g.Ints(graph.Int64, ids, total).Gather(0, layout)
	return r
}

// layouts is a table [Memories, total] of the order of a bank's tokens, by the number of its recent memories. Each row
// moves the pointers up behind the last real memory, since attention can only be told to ignore a tail.
func (m *memoryAttention) layouts(g *graph.Graph, grid Grid) *graph.Value {
	c, n := m.config, grid.Tokens()
	all := multiples(c.BankTokens(grid, c.Memories, c.Pointers), 1)
	var table []int
	for count := 1; count <= c.Memories; count++ {
		table = slices.Concat(table, all[:count*n], all[c.Memories*n:], all[count*n:c.Memories*n])
	}
	return g.Ints(graph.Int32, table, c.Memories, len(all))
}
