package sam2

import (
	"slices"

	"masktrack/engine/internal/graph"
)

// The graphs' inputs and outputs. A name means the same buffer in every graph that has it.
const (
	// Stores stay on the device, and have a row for each frame in work, each memory or each pointer.
	Features    = "features"     // [frames, N, C]
	Stream      = "stream"       // [frames, N, C]: after memory attention's first self-attention
	Query       = "query"        // [frames, N, C]: its first query on a bank
	Projected   = "projected"    // [frames, N, C]: the memory encoder's view of Features
	MiddleSkip  = "middle_skip"  // [frames, 4N, C/4]
	FineSkip    = "fine_skip"    // [frames, 16N, C/8]
	MemoryBank  = "memory_bank"  // [memories, N, M]
	PointerBank = "pointer_bank" // [pointers, C]

	// Updated follows a store's name to name the output that must be bound to the store's own memory.
	Updated = "_updated"

	Pixels  = "pixels"   // [B, height, width, 3] uint8 RGB
	Drawn   = "drawn"    // [1, 1, height, width] uint8: 1 on the object
	IsDrawn = "is_drawn" // [1] bool: the prompt is Drawn
	Prompt  = "prompt"   // [2, T, C] from Model.Tokens

	FrameRows      = "frame_rows"      // [B] int64
	MemoryRows     = "memory_rows"     // [B, Memories] int32: the seed's, then the newest first; padding repeats a real row
	PointerRows    = "pointer_rows"    // [B, Pointers] int32, likewise
	RecentMemories = "recent_memories" // [B] int32: how many real memories follow the seed's
	BankLengths    = "bank_lengths"    // [B] int32 from Config.BankTokens
	SeedTime       = "seed_time"       // [B, 1, 1, M] from Model.PointerTime
	MemoryTarget   = "memory_target"   // [B, 1] int64: the row to write
	PointerTarget  = "pointer_target"  // [B, 1] int64

	// K is 1 but in the prompt graph, where it is Config.Candidates.
	Logits  = "logits"  // [B, K, height/4, width/4]
	Quality = "quality" // [B, K, 1]
	Score   = "score"   // [B, 1, 1]: the logit of being in view
	Pointer = "pointer" // [B, K, C]
)

// A Shape is all that a graph is built for, besides the model.
type Shape struct {
	Grid      Grid
	Batch     int
	Float     graph.Type
	Attention Attention
	Padded    bool // banks are padded to full length and masked, so that no shape varies; needed for a batch above 1

	Frames, Memories, Pointers int // rows in the stores
}

// Frame is the graph that encodes pictures into the frame stores.
func (m *Model) Frame(s Shape) *graph.Graph {
	g, size := graph.New("frame", s.Float), s.Grid.Times(Stride)
	pixels := g.Input(Pixels, graph.Uint8, s.Batch, size.Height, size.Width, 3)
	rows := g.Input(FrameRows, graph.Int64, s.Batch).Reshape(s.Batch, 1)
	store := func(name string, v *graph.Value) {
		g.Output(name+Updated, m.Config.storeInput(g, s, name).Scatter(rows, v))
	}
	features, skip := m.neck.forward(m.trunk.forward(pixels, s.Attention))
	stream, query := m.attention.begin(features, s)
	store(Features, features)
	store(Stream, stream)
	store(Query, query)
	store(Projected, m.encoder.features.forward(features))
	store(MiddleSkip, skip.middle)
	store(FineSkip, skip.fine)
	return g
}

// Track is the graph that finds objects, each on its own frame, from their banks.
func (m *Model) Track(s Shape) *graph.Graph {
	g, width := graph.New("track", s.Float), m.Config.Vision.Hidden
	frame := m.Config.frameReader(g, s)
	picture := m.attention.finish(frame(Stream), frame(Query), m.attention.recall(g, s), s)

	data, count := m.Tokens(nil, s.Grid)
	each := func(data []float32) *graph.Value {
		return g.Floats(slices.Repeat(data, s.Batch), s.Batch, count, width)
	}
	out := m.decoder.forward(each(data[:count*width]), each(data[count*width:]), picture, skips{frame(MiddleSkip), frame(FineSkip)}, s.Grid)
	out.candidates = out.best()
	m.decoder.emit(out, s.Grid)
	return g
}

// Prompt is the graph that finds one object from a box, clicks or a drawn mask. The batch must be 1.
func (m *Model) Prompt(s Shape) *graph.Graph {
	g := graph.New("prompt", s.Float)
	frame := m.Config.frameReader(g, s)
	picture := frame(Features).Add(m.prompts.dense(drawnInput(g, s), g.Input(IsDrawn, graph.Bool, 1)))
	tokens := g.Input(Prompt, graph.Float32, 2, graph.Any, m.Config.Vision.Hidden).Float().Split(0, 1)
	m.decoder.emit(m.decoder.forward(tokens[0], tokens[1], picture, skips{frame(MiddleSkip), frame(FineSkip)}, s.Grid), s.Grid)
	return g
}

// Memorize is the graph that writes what Track found into the banks.
func (m *Model) Memorize(s Shape) *graph.Graph {
	g, fine := graph.New("memorize", s.Float), s.Grid.Times(4)
	logits := g.Input(Logits, graph.Float32, s.Batch, 1, fine.Height, fine.Width).Float()
	m.memorize(logits.Enlarge(Stride/4).Sigmoid(), s)
	return g
}

// MemorizeSeed is Memorize for a seed, whose mask is all or nothing and comes at full size. The batch must be 1.
func (m *Model) MemorizeSeed(s Shape) *graph.Graph {
	g := graph.New("memorize_seed", s.Float)
	m.memorize(drawnInput(g, s), s)
	return g
}

func (m *Model) memorize(mask *graph.Value, s Shape) {
	g, width := mask.Graph(), m.Config.Vision.Hidden
	visible := g.Input(Score, graph.Float32, s.Batch, 1, 1).Float().Greater(g.Scalar(0))
	memory := m.encoder.forward(m.Config.frameReader(g, s)(Projected), mask, visible, s.Grid)
	pointer := g.Input(Pointer, graph.Float32, s.Batch, 1, width).Float().Reshape(s.Batch, width)

	memories, pointers := m.Config.bankInputs(g, s)
	g.Output(MemoryBank+Updated, memories.Scatter(g.Input(MemoryTarget, graph.Int64, s.Batch, 1), memory))
	g.Output(PointerBank+Updated, pointers.Scatter(g.Input(PointerTarget, graph.Int64, s.Batch, 1), pointer))
}

func drawnInput(g *graph.Graph, s Shape) *graph.Value {
	size := s.Grid.Times(Stride)
	return g.Input(Drawn, graph.Uint8, 1, 1, size.Height, size.Width).Float()
}

// Stores gives the shape of each store.
func (c *Config) Stores(s Shape) map[string][]int {
	n, width := s.Grid.Tokens(), c.Vision.Hidden
	return map[string][]int{
		Features:    {s.Frames, n, width},
		Stream:      {s.Frames, n, width},
		Query:       {s.Frames, n, width},
		Projected:   {s.Frames, n, width},
		MiddleSkip:  {s.Frames, 4 * n, width / 4},
		FineSkip:    {s.Frames, 16 * n, width / 8},
		MemoryBank:  {s.Memories, n, c.MemoryChannels},
		PointerBank: {s.Pointers, width},
	}
}

func (c *Config) storeInput(g *graph.Graph, s Shape, name string) *graph.Value {
	return g.Input(name, g.Float, c.Stores(s)[name]...)
}

// frameReader returns a function that reads each object's row of a frame store.
func (c *Config) frameReader(g *graph.Graph, s Shape) func(name string) *graph.Value {
	rows := g.Input(FrameRows, graph.Int64, s.Batch)
	return func(name string) *graph.Value { return c.storeInput(g, s, name).Gather(0, rows) }
}

func (c *Config) bankInputs(g *graph.Graph, s Shape) (memories, pointers *graph.Value) {
	return c.storeInput(g, s, MemoryBank), c.storeInput(g, s, PointerBank)
}
