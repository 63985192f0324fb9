// Package detect is the find.Finder that runs detectors in this process, in sessions and on a thread of their own beside
// the tracker's. It cuts the frame into views, has a model see those that have changed, and makes one list of the boxes.
package detect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/ort"
)

// Options say where the Detector runs, and how closely it looks.
type Options struct {
	// Device opens the device, on the thread that will use it. If nil, it is the CPU.
	Device  func() (Device, error)
	Threads int
	Int8    bool // for DETR on the CPU
	Tiles   int  // on each side of a grid that is looked at besides the whole frame; 1 for none, and 0 to go by the frame's size
}

// A Device is where networks run.
type Device struct {
	Provider ort.Provider
	GPU      *cuda.GPU // CUDA's, which the Detector closes
}

// A model is a network that puts boxes round what phrases name.
type model interface {
	// see gives each view's boxes that have at least the query's Confidence, in the frame's pixels.
	see(ctx context.Context, q find.Query, views []image.Rectangle) ([][]find.Detection, error)
	// sure is the default for a phrase's least confidence, given its surest box.
	sure(surest find.Detection) float32
	// faint is the confidence from which a thing is half seen.
	faint() float32
	// close is called on the worker.
	close()
}

// A Detector runs one network at a time, in the order that they were asked for.
type Detector struct {
	Options
	worker  *worker
	device  Device
	sources []*source // a phrase goes to the first that knows it, or else to the last
}

// open starts a Detector that has no models yet. ONNX Runtime must be loaded.
func open(ctx context.Context, o Options) (*Detector, error) {
	d := &Detector{Options: o}
	d.worker = newWorker(d.unload)
	err := d.worker.do(ctx, func(context.Context) (err error) {
		if o.Device != nil {
			d.device, err = o.Device()
			d.worker.scaler.Device = d.device.GPU
		}
		return err
	})
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Detector) sessionOptions() ort.Options {
	return ort.Options{Provider: d.device.Provider, Threads: d.Threads}
}

func (d *Detector) unload() {
	for _, s := range d.sources {
		if s.model != nil {
			s.model.close()
		}
	}
	if d.device.GPU != nil {
		d.device.GPU.Close()
	}
}

// Close ends the looks and downloads that are under way, and releases the models.
func (d *Detector) Close() {
	d.worker.close()
	for _, s := range d.sources {
		_, _ = s.loading.Close() // the worker has closed whatever was loaded
	}
}

// Lanes is how many looks are worth asking for at once. On a GPU their views share batches.
func (d *Detector) Lanes() int {
	if d.device.Provider.CUDA {
		return gpuBatch
	}
	return 1
}

// Views is how many times a look at a frame of that size runs a network, at most.
func (d *Detector) Views(size image.Point) int { return len(views(size, d.Tiles)) }

// Load waits for the models that the phrases need. They go on loading if ctx ends first.
func (d *Detector) Load(ctx context.Context, phrases []string) error {
	for _, part := range d.divide(phrases) {
		if err := part.source.await(ctx, d.worker); err != nil {
			return err
		}
	}
	return nil
}

// A part is the phrases that go to one model.
type part struct {
	source  *source
	phrases []string
}

func (d *Detector) divide(phrases []string) (parts []part) {
	for i, s := range d.sources {
		own := phrases
		if i < len(d.sources)-1 {
			own = slices.DeleteFunc(slices.Clone(phrases), func(p string) bool { return !s.knows(p) })
			phrases = slices.DeleteFunc(slices.Clone(phrases), s.knows)
		}
		if len(own) > 0 || len(d.sources) == 1 {
			parts = append(parts, part{s, own})
		}
	}
	return parts
}

// Find looks at the whole frame, and at each tile.
func (d *Detector) Find(ctx context.Context, q find.Query) (find.Answer, error) {
	if len(q.Phrases) == 0 && !d.sources[0].namesThings {
		return find.Answer{}, errors.New(`the built-in finder needs to be told what to look for, such as "person"`)
	}
	if q.Size.X < 1 || q.Size.Y < 1 {
		return find.Answer{}, fmt.Errorf("a picture of %d×%d has no pixels", q.Size.X, q.Size.Y)
	}
	if err := d.Load(ctx, q.Phrases); err != nil {
		return find.Answer{}, err
	}
	q.Picture = d.inPlace(q.Picture)
	all, err := recall(q, views(q.Size, d.Tiles), func(changed []image.Rectangle) ([][]glimpse, error) {
		return d.look(ctx, q, changed)
	})
	return gather(all, q.Confidence), err
}

// look gives what each view shows to the models.
func (d *Detector) look(ctx context.Context, q find.Query, views []image.Rectangle) ([][]glimpse, error) {
	seen := make([][]glimpse, len(views))
	for _, part := range d.divide(q.Phrases) {
		m, own := part.source.model, q
		if own.Phrases, own.Confidence = part.phrases, m.faint(); q.Confidence > 0 {
			own.Confidence = min(q.Confidence, m.faint())
		}
		found, err := m.see(ctx, own, views)
		if err != nil {
			return nil, err
		}
		for i, view := range views {
			for _, d := range found[i] {
				g := glimpsed(d, view, q.Size)
				g.sure = m.sure(d)
				seen[i] = append(seen[i], g)
			}
		}
	}
	return seen, nil
}
