package detect

import (
	"context"
	"image"
	"runtime/debug"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/detr"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// DETR's confidences. docs/performance.md has the measurements behind them.
const (
	detrSure  = 0.94
	detrFaint = 0.3
)

const (
	gpuBatch   = 8 // views
	keptShapes = 4 // each has a session, with a copy of the weights
)

// A detrModel finds COCO's classes. Views of one shape that wait at the same time run as one batch, whoever asked for them.
type detrModel struct {
	worker  *worker
	dir     string
	options ort.Options
	form    detr.Form

	networks *lru.Cache[image.Point, *network] // the worker's

	mu      sync.Mutex
	waiting []*request
}

// A request is a view that is ready for the model, which gives it outputs.
type request struct {
	canvas
	probabilities, boxes []float32
}

func (d *Detector) loadDETR(ctx context.Context, dir string) (_ model, err error) {
	m := newDETR(d.worker, dir, d.sessionOptions(), detr.Form{Float: graph.Float32})
	if d.device.Provider == (ort.Provider{}) {
		m.form.Int8 = d.Int8
	} else if d.device.Provider.CUDA {
		err = m.chooseForm(ctx, detr.Form{Float: graph.Float16, Batched: true}, detr.Form{Float: graph.Float32, Batched: true})
	}
	return m, err
}

func newDETR(w *worker, dir string, o ort.Options, f detr.Form) *detrModel {
	m := &detrModel{worker: w, dir: dir, options: o, form: f}
	m.networks, _ = lru.NewWithEvict(keptShapes, func(_ image.Point, n *network) { n.close() }) // fails only for a size of 0
	return m
}

func (m *detrModel) close()                    { m.networks.Purge() }
func (*detrModel) sure(find.Detection) float32 { return detrSure }
func (*detrModel) faint() float32              { return detrFaint }

func (m *detrModel) see(ctx context.Context, q find.Query, views []image.Rectangle) ([][]find.Detection, error) {
	wanted, err := wantedOf(q.Phrases, coco, "detr-resnet-50")
	if err != nil {
		return nil, err
	}
	requests := make([]*request, len(views))
	for i, view := range views {
		c, err := stretched(q.Picture, view, detr.Fit(q.Size)) // a tile has the frame's shape
		if err != nil {
			return nil, err
		}
		requests[i] = &request{canvas: c}
	}
	m.mu.Lock()
	m.waiting = append(m.waiting, requests...)
	m.mu.Unlock()
	defer m.withdraw(requests)

	seen := make([][]find.Detection, len(views))
	for i, r := range requests {
		if err := m.worker.do(ctx, func(ctx context.Context) error { return m.serve(ctx, r) }); err != nil {
			return nil, err
		}
		for query := range detr.Queries {
			for _, w := range wanted {
				d := find.Detection{Class: w.phrase}
				for _, class := range w.classes {
					d.Confidence += r.probabilities[query*detr.Classes+class]
				}
				if box, ok := r.place([4]float32(r.boxes[4*query:])); ok && d.Confidence >= q.Confidence {
					d.Box, d.Confidence = box, min(d.Confidence, 1)
					seen[i] = append(seen[i], d)
				}
			}
		}
	}
	return seen, nil
}

func (m *detrModel) withdraw(requests []*request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = slices.DeleteFunc(m.waiting, func(r *request) bool { return slices.Contains(requests, r) })
}

// serve runs a request, unless it was in another's batch. If the run is cancelled, the others in it still wait.
func (m *detrModel) serve(ctx context.Context, first *request) (err error) {
	if first.boxes != nil {
		return nil
	}
	batch, in, err := m.gather(first)
	if err != nil {
		return err
	}
	defer in.release()

	n, known := m.networks.Get(first.size)
	if !known {
		if n, err = m.build(first.size, m.form, m.options); err != nil {
			return err
		}
		m.networks.Add(first.size, n)
	}
	if err := n.see(ctx, &m.worker.scaler, in); err != nil {
		return err
	}
	for i, r := range batch {
		row := func(all []float32, width int) []float32 {
			return slices.Clone(all[i*detr.Queries*width:][:detr.Queries*width])
		}
		r.probabilities, r.boxes = row(n.outputs[0], detr.Classes), row(n.outputs[1], 4)
	}
	return nil
}

// gather adds the waiting requests that can run with one. None is withdrawn before the input holds its frame.
func (m *detrModel) gather(first *request) (batch []*request, in input, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	batch = []*request{first}
	canvases := []canvas{first.canvas}
	for _, r := range m.waiting {
		alike := r.size == first.size && (r.frame == nil) == (first.frame == nil)
		if r != first && r.boxes == nil && alike && len(batch) < batchOf(m.form) {
			batch, canvases = append(batch, r), append(canvases, r.canvas)
		}
	}
	in, err = newInput(false, canvases...)
	return batch, in, err
}

func batchOf(f detr.Form) int {
	if f.Batched {
		return gpuBatch
	}
	return 1
}

func (m *detrModel) build(size image.Point, f detr.Form, o ort.Options) (n *network, err error) {
	defer debug.FreeOSMemory() // the runtime has its own copy of the weights by then
	err = checkpoint.Read(m.dir, func(w checkpoint.Weights) (err error) {
		n, err = newNetwork(detr.Build(w, size, f), batchOf(f), o)
		return err
	})
	return n, err
}
