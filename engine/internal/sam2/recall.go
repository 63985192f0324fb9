package sam2

import (
	"slices"

	"masktrack/engine/internal/graph"
)

// An object's keys are runs of rows of the bank store, one for each memory and then one for each pointer, in each case
// the seed's and then the newest first. The host describes the runs in a few numbers, and the graph expands those to a
// row, a place and a time for every key. Runs that a young bank lacks are empty, so the real keys always come first.

// A Run is a memory or a pointer.
type Run struct {
	Row  int   // its first row in the bank store
	Age  int64 // in frames; 0 for a prompted frame's memory, which has a time of its own however old it is
	Grid Grid  // a memory's; zero for a pointer
	// A memory may have been made from another part of the picture, at another scale. These say where it lies in the
	// present window, in tokens.
	Top, Left, Height, Width float64
}

// PlaceFields is the number of values that RunPlaces has for each run.
const PlaceFields = 5

// Runs is the number of runs in a full bank.
func (c *Config) Runs() int { return c.Memories + c.Pointers }

// PointerTokens is the number of rows that a pointer is cut into.
func (c *Config) PointerTokens() int { return c.Vision.Hidden / c.MemoryChannels }

func (c *Config) bankTokens(s Shape) int { return c.Memories*s.Largest + c.Pointers*c.PointerTokens() }

// Recall fills one object's row of RunStarts, RunOffsets and RunPlaces, and returns its BankLengths.
func (c *Config) Recall(w Window, memories, pointers []Run, starts, offsets []int32, places []float32) (length int) {
	w = c.keyWindow(w)
	top, left := w.corner()
	for i := range c.Runs() {
		var run Run
		tokens, place := 0, [PlaceFields]float32{1, float32(w.Canvas.Height)} // a pointer lies just past the canvas
		switch p := i - c.Memories; {
		case i < len(memories):
			run = c.asKeys(memories[i])
			y, dy := onCanvas(float64(top)+run.Top, run.Height, run.Grid.Height, w.Canvas.Height)
			x, dx := onCanvas(float64(left)+run.Left, run.Width, run.Grid.Width, w.Canvas.Width)
			tokens, place = c.MemoryTokens(run.Grid), [PlaceFields]float32{float32(run.Grid.Width), y, dy, x, dx}
		case 0 <= p && p < len(pointers):
			run, tokens = pointers[p], c.PointerTokens()
		}
		starts[i], offsets[i] = int32(length), int32(run.Row-length)
		copy(places[i*PlaceFields:], place[:])
		length += tokens
	}
	return length
}

// onCanvas gives the centre of the first of count tokens that span size from start, and the step to the next. A span
// that does not fit on the canvas is moved, and if need be shrunk.
func onCanvas(start, size float64, count, canvas int) (first, step float32) {
	size = min(size, float64(canvas))
	start = min(max(start, 0), float64(canvas)-size)
	return float32(start + size/float64(2*count)), float32(size / float64(count))
}

// A recall is each object's bank, laid out for attention.
type recall struct {
	values *graph.Value // [B, keys, M]
	keys   *graph.Value // the same with place and time added, not yet projected
	ids    *graph.Value // [B, keys]: each key's row in the rotary tables
	mask   *graph.Value // hides the padding; nil when there is none
}

// recall declares the inputs that Recall fills, and reads the banks that they describe.
func (m *memoryAttention) recall(g *graph.Graph, s Shape) recall {
	c, batch, canvas := m.config, s.Batch, m.config.keyWindow(s.Window).Canvas
	runs, total, narrow := c.Runs(), c.bankTokens(s), c.MemoryChannels
	starts := g.Input(RunStarts, graph.Int32, batch, runs)
	lengths := g.Input(BankLengths, graph.Int32, batch)

	var r recall
	key := g.Ints(graph.Int32, multiples(total, 1), 1, total)
	if s.Padded { // padding repeats the last key, so that nothing unwritten is read
		r.mask = s.Attention.mask(lengths, s.Tokens(), total)
		key = key.Min(lengths.Reshape(batch, 1).Sub(g.Ints(graph.Int32, []int{1})))
	} else {
		key = key.Head(1, lengths)
	}
	later := starts.Reshape(batch, 1, runs).Greater(key.Reshape(batch, graph.Any, 1)).Cast(graph.Int32).Sum()
	lasts := multiples(batch, runs)
	for i := range lasts {
		lasts[i] += runs - 1
	}
	run := g.Ints(graph.Int32, lasts, batch, 1).Sub(later) // [B, keys], counted through the batch
	ofRun := func(table *graph.Value) *graph.Value {
		return table.Reshape(slices.Concat([]int{batch * runs}, table.Shape[2:])...).Gather(0, run)
	}

	place := placeKeys(key.Sub(ofRun(starts)), ofRun(g.Input(RunPlaces, graph.Float32, batch, runs, PlaceFields)), canvas)
	spatial := append(sinePositions(canvas, narrow), make([]float32, narrow)...) // a pointer has none
	r.ids = place
	r.values = c.bankInput(g, s).Gather(0, key.Add(ofRun(g.Input(RunOffsets, graph.Int32, batch, runs))))
	r.keys = r.values.Add(g.Floats(spatial, canvas.Tokens()+1, narrow).Gather(0, place)).Add(ofRun(g.Input(RunTimes, graph.Float32, batch, runs, narrow).Float()))
	return r
}

// placeKeys finds each key's token on the canvas, from its index in its run [B, keys] and that run's RunPlaces. A key
// that lies past the canvas gets the token after its last, which stands for no place.
func placeKeys(index, places *graph.Value, canvas Grid) *graph.Value {
	g := index.Graph()
	number := func(x float32) *graph.Value { return g.Float32s([]float32{x}) }
	fields := places.Split(2, 1)
	width, top, dy, left, dx := fields[0], fields[1], fields[2], fields[3], fields[4]
	at := index.Cast(graph.Float32).Reshape(width.Shape...)
	y := at.Add(number(0.5)).Div(width).Floor()
	x := at.Sub(y.Mul(width))
	token := y.Mul(dy).Add(top).Floor().Mul(number(float32(canvas.Width))).Add(x.Mul(dx).Add(left).Floor())
	return token.Min(number(float32(canvas.Tokens()))).Cast(graph.Int64).Reshape(index.Shape...)
}
