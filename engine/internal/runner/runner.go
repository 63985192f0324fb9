// Package runner runs the model's graphs on a device. It owns the sessions, the weights, the frame stores and the banks'
// memory.
package runner

import (
	"fmt"
	"slices"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/schedule"
)

// Options say what to run, and where.
type Options struct {
	Plan      Plan
	Provider  ort.Provider
	Memory    Memory      // the provider's
	Grids     []sam2.Grid // the shapes that pictures come in, the largest last
	Canvas    sam2.Grid   // see sam2.Window
	Objects   int         // slots in the banks
	MaxPoints int         // in a prompt, with a box's corners
	Threads   int
	Profile   string             // a folder for the runtime's profiles, or ""
	Inspect   func(*graph.Graph) // if set, sees each graph before it is prepared, perhaps on several goroutines
}

// A Runner is not safe for concurrent use, and on a GPU must stay on one OS thread.
type Runner struct {
	Options
	Times Times

	model   *sam2.Model
	layout  bank.Layout
	bank    buffer
	weights map[*float32]uintptr // on the device, by where they start on the host; of the stills' graphs once open
	lanes   []*lane              // for each of the Grids
	stills  stills
}

// A lane is the graphs, stores and buffers for pictures of one shape. All lanes share the weights and the banks.
type lane struct {
	*Runner
	schedule.Lane
	window  sam2.Window
	buffers map[string]buffer

	programs               []*program
	frame, track, memorize []*program // for each batch size
	prompt, memorizeSeed   *program
}

// Open reserves the memory and prepares every graph.
func Open(model *sam2.Model, o Options) (*Runner, error) {
	r := &Runner{
		Options: o,
		model:   model,
		layout:  bank.Layout{Slots: o.Objects, Memories: model.Config.Memories, Pointers: model.Config.Pointers},
		weights: map[*float32]uintptr{},
	}
	var programs []*program
	for _, grid := range o.Grids {
		l := &lane{Runner: r, Lane: o.Plan.lane(grid, len(o.Grids)), window: sam2.Window{Grid: grid, Canvas: o.Canvas}, buffers: map[string]buffer{}}
		for _, batch := range l.Batches {
			l.frame = append(l.frame, l.plan(model.Frame, batch))
			l.track = append(l.track, l.plan(model.Track, batch))
			l.memorize = append(l.memorize, l.plan(model.Memorize, batch))
		}
		l.prompt, l.memorizeSeed = l.plan(model.Prompt, 1), l.plan(model.MemorizeSeed, 1)
		r.lanes, programs = append(r.lanes, l), append(programs, l.programs...)
	}
	err := r.allocStores()
	if err == nil {
		err = r.prepare(programs)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.model, r.stills.model, r.weights = model.ForPrompts(), model.ForStills(), map[*float32]uintptr{}
	return r, nil
}

// Lanes describes each of the Grids to the scheduler.
func (r *Runner) Lanes() (lanes []schedule.Lane) {
	for _, l := range r.lanes {
		lanes = append(lanes, l.Lane)
	}
	return lanes
}

// Close releases the sessions and the memory.
func (r *Runner) Close() {
	for _, l := range r.lanes {
		for _, p := range l.programs {
			if p.Session != nil {
				p.Close()
			}
		}
	}
	r.Memory.Free()
}

// The bank store holds every memory's entry, each with room for the largest grid, and then every pointer's.

func (r *Runner) largest() int { return r.model.Config.MemoryTokens(r.Grids[len(r.Grids)-1]) }

func (r *Runner) memoryRow(entry int) int { return entry * r.largest() }

func (r *Runner) pointerRow(entry int) int {
	return r.memoryRow(r.layout.Scratch().Memory+1) + entry*r.model.Config.PointerTokens()
}

func (r *Runner) bankRows() int { return r.pointerRow(r.layout.Scratch().Pointer + 1) }

// shape describes the graphs for a batch size. A frame store has one more row than is used, for padding to write to.
func (l *lane) shape(batch int) sam2.Shape {
	return sam2.Shape{
		Window: l.window, Batch: batch, Float: l.Plan.Float, Attention: l.Plan.Attention, Padded: l.Plan.Batched,
		Frames: l.Rows + 1, BankRows: l.bankRows(), Largest: l.largest(),
	}
}

func (l *lane) maxBatch() int { return slices.Max(l.Batches) }

// fit finds the smallest of the lane's batches that holds n rows.
func (l *lane) fit(n int) (index, batch int) {
	index, _ = slices.BinarySearch(l.Batches, n)
	return index, l.Batches[index]
}

func (l *lane) String() string {
	size := l.window.Times(sam2.Stride)
	return fmt.Sprintf("%dx%d", size.Width, size.Height)
}
