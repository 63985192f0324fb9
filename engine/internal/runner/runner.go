// Package runner runs the model's graphs on a device. It owns the sessions, the weights, the frame stores and the banks'
// memory.
package runner

import (
	"fmt"
	"slices"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/schedule"
)

// Options say what to run, and where.
type Options struct {
	Plan      Plan
	Provider  ort.Provider
	Device    device.Device // the provider's
	Grids     []sam2.Grid   // the shapes that pictures come in, the largest last
	Canvas    sam2.Grid     // see sam2.Window
	Objects   int           // slots in the banks
	MaxPoints int           // in a prompt, with a box's corners
	Threads   int
	Profile   string             // a folder for the runtime's profiles, or ""
	Inspect   func(*graph.Graph) // if set, sees each graph before it is prepared, perhaps on several goroutines
}

// A Runner belongs to the OS thread that opened its device. Only Times and a Step's Wait may be called elsewhere.
type Runner struct {
	Options

	free      int // of the device's bytes, before Open
	model     *sam2.Model
	layout    bank.Layout
	bank      uintptr
	buffers   map[string]buffer
	weights   map[weightKey]uintptr // on the device; of the stills' graphs once open
	workspace *ort.Workspace        // nil without the Shared rung
	programs  []*program
	lanes     []*lane    // for each of the Grids
	idle      chan *Step // those that are not under way
	clock     clock
	decoded   decoded
	stills    stills
	ferry     ferry
	testing   selfTest
}

// A lane is the graphs and stores for pictures of one shape. All lanes share the weights, the banks and the buffers.
type lane struct {
	*Runner
	window  sam2.Window
	batches []int // ascending from 1
	open    int   // how many of those are in use; the self-test has yet to see the rest
	keys    []int // ascending: the lengths that a batch's banks are padded to
	stores  map[string]store

	frame, track, memorize []*program // for each batch size; one may serve them all
	prompt, memorizeSeed   *program
}

// Open reserves the memory and prepares every graph.
func Open(model *sam2.Model, o Options) (*Runner, error) { return open(model, o, func() {}) }

func open(model *sam2.Model, o Options, reserved func()) (*Runner, error) {
	free, err := o.Device.Available()
	if err != nil {
		return nil, err
	}
	if o.Plan.Rungs.Has(Fused) {
		model = model.Fuse()
	}
	r := &Runner{
		Options: o,
		free:    free,
		model:   model,
		layout:  bank.Layout{Slots: o.Objects + 1, Memories: model.Config.Memories, Pointers: model.Config.Pointers}, // the last is the self-test's
		buffers: map[string]buffer{},
		weights: map[weightKey]uintptr{},
	}
	for _, grid := range o.Grids {
		r.lanes = append(r.lanes, r.newLane(grid))
	}
	if err = r.reserve(); err == nil {
		reserved()
		err = r.prepare(r.programs)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.model, r.stills.model, r.weights = model.ForPrompts(), model.ForStills(), map[weightKey]uintptr{}
	return r, nil
}

func (r *Runner) newLane(grid sam2.Grid) *lane {
	m, c := r.model, &r.model.Config
	l := &lane{Runner: r, window: sam2.Window{Grid: grid, Canvas: r.Canvas}, batches: r.Plan.batches(grid.Tokens(), r.Objects, r.free)}
	l.open = len(l.batches)

	// Most banks are of their own lane's memories, and padding them to the longest that can be would triple the work.
	longest := c.FullBank(r.largest())
	for keys := c.FullBank(c.MemoryTokens(grid)); r.Plan.Batched && 3*keys <= 2*longest; keys *= 2 {
		l.keys = append(l.keys, keys)
	}
	l.keys = append(l.keys, longest)

	l.frame, l.memorize = l.forBatches(m.Frame, m.AnyBatch(), 0), l.forBatches(m.Memorize, m.AnyBatch(), 0)
	l.track = l.forBatches(m.Track, true, longest)
	l.prompt, l.memorizeSeed = l.newProgram(m.Prompt, 1, c.TokenCount(r.MaxPoints)), l.newProgram(m.MemorizeSeed, 1, 0)
	return l
}

// forBatches makes a graph of tracking for each batch size, or if it can one for them all.
func (l *lane) forBatches(build func(sam2.Shape) *graph.Graph, anyBatch bool, longest int) (programs []*program) {
	tuned := func(s sam2.Shape) *graph.Graph {
		g := build(s)
		if l.Plan.Int8 {
			g.Quantize(levels())
		}
		return g
	}
	if anyBatch && len(l.batches) > 1 {
		return slices.Repeat([]*program{l.newProgram(tuned, graph.Any, longest)}, len(l.batches))
	}
	for _, batch := range l.batches {
		programs = append(programs, l.newProgram(tuned, batch, longest))
	}
	return programs
}

// Lanes describes each of the Grids to the scheduler. They grow as Prove goes on.
func (r *Runner) Lanes() (lanes []schedule.Lane) {
	for _, l := range r.lanes {
		lanes = append(lanes, schedule.Lane{Tokens: l.window.Tokens(), Batches: l.batches[:l.open], Rows: l.rowsFor(l.batches[l.open-1])})
	}
	return lanes
}

// Taken is how many fewer bytes the device has free than before Open.
func (r *Runner) Taken() int {
	free, err := r.Device.Available()
	if err != nil {
		return 0
	}
	return r.free - free
}

// Close releases the sessions and the memory. No Step may be under way.
func (r *Runner) Close() {
	for _, p := range r.programs {
		if p.Session != nil {
			p.Close()
		}
	}
	r.workspace.Close()
	r.Device.Free()
}

// The bank store holds every memory's entry, each with room for the largest grid, and then every pointer's.

func (r *Runner) largest() int { return r.model.Config.MemoryTokens(r.Grids[len(r.Grids)-1]) }

func (r *Runner) memoryRow(entry int) int { return entry * r.largest() }

func (r *Runner) pointerRow(entry int) int {
	return r.memoryRow(r.layout.Size().Memory) + entry*r.model.Config.PointerTokens()
}

func (r *Runner) bankRows() int { return r.pointerRow(r.layout.Size().Pointer) }

// shape describes the graphs for a batch size.
func (l *lane) shape(batch int) sam2.Shape {
	return sam2.Shape{
		Window: l.window, Batch: batch, Float: l.Plan.Float, Attention: l.Plan.Attention, Padded: l.Plan.Batched,
		Frames: l.rowsFor(l.maxBatch()), BankRows: l.bankRows(), Largest: l.largest(),
	}
}

// rowsFor is the rows of the frame stores that batches up to a size need: for one that is tracked, and the next.
func (l *lane) rowsFor(batch int) int {
	if !l.Plan.Batched {
		return 4
	}
	return 2 * batch
}

func (l *lane) maxBatch() int { return l.batches[len(l.batches)-1] }

// fit finds the smallest of the lane's batches that holds n rows.
func (l *lane) fit(n int) (index, batch int) {
	index, _ = slices.BinarySearch(l.batches, n)
	return index, l.batches[index]
}

func (l *lane) String() string {
	size := l.window.Times(sam2.Stride)
	return fmt.Sprintf("%dx%d", size.Width, size.Height)
}
