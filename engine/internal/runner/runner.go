// Package runner runs the model's graphs on a device. It owns the sessions, the frame stores and the banks' memory.
package runner

import (
	"errors"
	"slices"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
)

// Options say what to run, and where.
type Options struct {
	Plan      Plan
	Provider  ort.Provider
	Memory    Memory // the provider's
	Size      int    // the side of the model's picture
	Objects   int    // slots in the banks
	MaxPoints int    // in a prompt, with a box's corners
	Threads   int
	Profile   string             // a folder for the runtime's profiles, or ""
	Inspect   func(*graph.Graph) // if set, sees each graph before it is prepared
}

// A Runner is not safe for concurrent use, and on a GPU must stay on one OS thread.
type Runner struct {
	Options
	Times Times

	model   *sam2.Model
	grid    sam2.Grid
	layout  bank.Layout
	buffers map[string]buffer

	programs               []*program
	frame, track, memorize []*program // for each of the plan's batch sizes
	prompt, memorizeSeed   *program
}

// Open reserves the memory and prepares every graph.
func Open(model *sam2.Model, o Options) (*Runner, error) {
	r := &Runner{
		Options: o,
		model:   model,
		grid:    sam2.GridFor(o.Size),
		layout:  bank.Layout{Slots: o.Objects, Memories: model.Config.Memories, Pointers: model.Config.Pointers},
		buffers: map[string]buffer{},
	}
	err := r.allocStores()
	build := func(graph func(sam2.Shape) *graph.Graph, batch int) (p *program) {
		if err == nil {
			p, err = r.prepare(graph(r.shape(batch)), batch)
		}
		return p
	}
	for _, batch := range o.Plan.Batches {
		r.frame = append(r.frame, build(model.Frame, batch))
		r.track = append(r.track, build(model.Track, batch))
		r.memorize = append(r.memorize, build(model.Memorize, batch))
	}
	r.prompt, r.memorizeSeed = build(model.Prompt, 1), build(model.MemorizeSeed, 1)
	if err != nil {
		r.Close()
		return nil, err
	}
	r.model = model.ForPrompts()
	return r, nil
}

// Close releases the sessions and the memory.
func (r *Runner) Close() {
	for _, p := range r.programs {
		p.Close()
	}
	r.Memory.Free()
}

// shape describes the graphs for a batch size. Each store has one more row than is used, for padding to write to.
func (r *Runner) shape(batch int) sam2.Shape {
	scratch := r.layout.Scratch()
	return sam2.Shape{
		Grid: r.grid, Batch: batch, Float: r.Plan.Float, Attention: r.Plan.Attention, Padded: r.Plan.Padded,
		Frames: r.Plan.Frames + 1, Memories: scratch.Memory + 1, Pointers: scratch.Pointer + 1,
	}
}

func (r *Runner) maxBatch() int { return slices.Max(r.Plan.Batches) }

// fit finds the smallest of the plan's batches that holds n rows.
func (r *Runner) fit(n int) (index, batch int) {
	index, _ = slices.BinarySearch(r.Plan.Batches, n)
	return index, r.Plan.Batches[index]
}

// run uploads the named inputs, runs a graph, downloads the named outputs, and waits for it all.
func (r *Runner) run(p *program, uploads, downloads []string) (err error) {
	defer func() { err = errors.Join(err, r.Memory.Wait()) }()
	for _, name := range uploads {
		if err := r.Memory.Upload(r.buffers[name].device, r.buffers[name].host[:p.bytes[name]]); err != nil {
			return err
		}
	}
	if err := p.Run(); err != nil {
		return err
	}
	for _, name := range downloads {
		if err := r.Memory.Download(r.buffers[name].host[:p.bytes[name]], r.buffers[name].device); err != nil {
			return err
		}
	}
	return nil
}
