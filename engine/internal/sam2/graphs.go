package sam2

import (
	"slices"

	"masktrack/engine/internal/graph"
)

// The graphs' inputs and outputs. A name means the same buffer in every graph that has it.
const (
	// Stores stay on the device, and have a row for each picture in work, or for each token of the banks.
	Features   = "features"    // [frames, N, C]
	Stream     = "stream"      // [frames, N, C]: after memory attention's first self-attention
	Query      = "query"       // [frames, N, C]: its first query on a bank
	Projected  = "projected"   // [frames, N, C]: the memory encoder's view of Features
	MiddleSkip = "middle_skip" // [frames, 4N, C/4]
	FineSkip   = "fine_skip"   // [frames, 16N, C/8]
	Bank       = "bank"        // [rows, M]: a memory is N rows, and a pointer C/M

	// Conditioned is [B, N, C]: what the track graph's decoder was given. It stays on the device, for a correction.
	Conditioned = "conditioned"

	// Updated follows a store's name to name the output that must be bound to the store's own memory.
	Updated = "_updated"

	Pixels  = "pixels"   // [B, height, width, 3] uint8 RGB
	Drawn   = "drawn"    // [1, 1, height, width] uint8: 1 on the object
	IsDrawn = "is_drawn" // [1] bool: the prompt is Drawn
	Prompt  = "prompt"   // [2, T, C] from Model.Tokens

	IsCorrection = "is_correction" // [1] bool: the prompt corrects Previous
	IsTracked    = "is_tracked"    // [1] bool: and does so on Conditioned, not on the picture alone
	Previous     = "previous"      // [1, 1, height/4, width/4]: logits, within MaxPrevious of 0

	FrameRows     = "frame_rows"     // [B] int64
	RunStarts     = "run_starts"     // [B, runs] int32; see Recall for these five
	RunOffsets    = "run_offsets"    // [B, runs] int32
	RunPlaces     = "run_places"     // [B, runs, 5]
	RunTimes      = "run_times"      // [B, runs, M]
	BankLengths   = "bank_lengths"   // [B] int32
	MemoryTarget  = "memory_target"  // [B, 1, 1] int64: the first row to write
	PointerTarget = "pointer_target" // [B, 1, 1] int64

	// K is 1 but in the prompt graph, where it is Config.Candidates.
	Logits  = "logits"  // [B, K, height/4, width/4]
	Quality = "quality" // [B, K, 1]
	Score   = "score"   // [B, 1, 1]: the logit of being in view
	Pointer = "pointer" // [B, K, C]
)

// A Shape is all that a graph is built for, besides the model.
type Shape struct {
	Window
	Batch     int
	Float     graph.Type
	Attention Attention
	Padded    bool // banks are padded to full length and masked, so that no shape varies; needed for a batch above 1

	Frames, BankRows int // rows in the stores
	Largest          int // tokens in the largest memory that a bank may hold
}

// Frame is the graph that encodes pictures into the frame stores.
func (m *Model) Frame(s Shape) *graph.Graph {
	g, size := graph.New("frame", s.Float), s.Times(Stride)
	pixels := g.Input(Pixels, graph.Uint8, s.Batch, size.Height, size.Width, 3)
	rows := g.Input(FrameRows, graph.Int64, s.Batch).Reshape(s.Batch, 1)
	store := func(name string, v *graph.Value) {
		g.Output(name+Updated, m.Config.storeInput(g, s, name).Scatter(rows, v))
	}
	features, skip := m.neck.forward(m.trunk.forward(pixels, s.Window, s.Attention))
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

	data, count := m.Tokens(nil, s.Window)
	each := func(data []float32) *graph.Value {
		return g.Floats(slices.Repeat(data, s.Batch), s.Batch, count, width)
	}
	out := m.decoder.forward(each(data[:count*width]), each(data[count*width:]), picture, skips{frame(MiddleSkip), frame(FineSkip)}, s.Window)
	out.candidates = out.best()
	m.decoder.emit(out, s.Grid)
	g.Output(Conditioned, picture)
	return g
}

// Prompt is the graph that finds one object from a box, clicks or a drawn mask, or corrects its mask. The batch must be 1.
func (m *Model) Prompt(s Shape) *graph.Graph {
	g := graph.New("prompt", s.Float)
	frame := m.Config.frameReader(g, s)
	features := frame(Features)
	seeded := features.Add(m.prompts.dense(drawnInput(g, s), g.Input(IsDrawn, graph.Bool, 1)))
	picture := g.Input(IsCorrection, graph.Bool, 1).Where(m.prompts.corrected(features, s.Grid), seeded)
	tokens := g.Input(Prompt, graph.Float32, 2, graph.Any, m.Config.Vision.Hidden).Float().Split(0, 1)
	m.decoder.emit(m.decoder.forward(tokens[0], tokens[1], picture, skips{frame(MiddleSkip), frame(FineSkip)}, s.Window), s.Grid)
	return g
}

// Memorize is the graph that writes what Track found into the banks.
func (m *Model) Memorize(s Shape) *graph.Graph {
	g, fine := graph.New("memorize", s.Float), s.Times(4)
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
	pointer := g.Input(Pointer, graph.Float32, s.Batch, 1, width).Float().Reshape(s.Batch, graph.Any, memory.Dim(-1))

	rows := func(target string, tokens *graph.Value) *graph.Value {
		count := tokens.Dim(1)
		return g.Input(target, graph.Int64, s.Batch, 1, 1).Add(g.Ints(graph.Int64, multiples(count, 1), count, 1))
	}
	targets := graph.Concat(1, rows(MemoryTarget, memory), rows(PointerTarget, pointer)).Reshape(graph.Any, 1)
	g.Output(Bank+Updated, m.Config.bankInput(g, s).Scatter(targets, graph.Concat(1, memory, pointer).Reshape(graph.Any, memory.Dim(-1))))
}

func drawnInput(g *graph.Graph, s Shape) *graph.Value {
	size := s.Times(Stride)
	return g.Input(Drawn, graph.Uint8, 1, 1, size.Height, size.Width).Float()
}

// FrameStores gives the shape of each store of pictures.
func (c *Config) FrameStores(s Shape) map[string][]int {
	n, width := s.Tokens(), c.Vision.Hidden
	return map[string][]int{
		Features:   {s.Frames, n, width},
		Stream:     {s.Frames, n, width},
		Query:      {s.Frames, n, width},
		Projected:  {s.Frames, n, width},
		MiddleSkip: {s.Frames, 4 * n, width / 4},
		FineSkip:   {s.Frames, 16 * n, width / 8},
	}
}

func (c *Config) storeInput(g *graph.Graph, s Shape, name string) *graph.Value {
	return g.Input(name, g.Float, c.FrameStores(s)[name]...)
}

// frameReader returns a function that reads each object's row of a frame store.
func (c *Config) frameReader(g *graph.Graph, s Shape) func(name string) *graph.Value {
	rows := g.Input(FrameRows, graph.Int64, s.Batch)
	return func(name string) *graph.Value { return c.storeInput(g, s, name).Gather(0, rows) }
}

func (c *Config) bankInput(g *graph.Graph, s Shape) *graph.Value {
	return g.Input(Bank, g.Float, s.BankRows, c.MemoryChannels)
}
