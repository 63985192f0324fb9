package detect

import (
	"context"
	"slices"

	"masktrack/engine/internal/hub"
	"masktrack/internal/lazy"
)

// A source is a model that is fetched and loaded when it is first needed.
type source struct {
	knows       func(phrase string) bool
	namesThings bool                                  // so it can do without phrases
	fetch       func(context.Context) (string, error) // gives the path for load
	load        func(ctx context.Context, path string) (model, error)

	model   model // the worker sets it
	loading lazy.Value[struct{}]
}

// Builtin is a Detector with the published model of that name, which it loads now. With no name it has DETR for the
// phrases that that knows and OWL-ViT for the rest, and loads each when a phrase first needs it.
func Builtin(ctx context.Context, name string, files hub.Options, o Options) (*Detector, error) {
	d, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	published := func(name string, load func(context.Context, string) (model, error)) *source {
		return &source{
			load:  load,
			knows: InCOCO,
			fetch: func(ctx context.Context) (string, error) {
				m, err := hub.ResolveDetector(ctx, name, files)
				return m.Dir, err
			},
		}
	}
	d.sources = []*source{published(hub.DETR, d.loadDETR), published(hub.OWLViT, d.loadOWLViT)}
	if i := slices.Index([]string{hub.DETR, hub.OWLViT}, name); i >= 0 {
		d.sources = d.sources[i : i+1]
		return d.loaded(ctx)
	}
	return d, nil
}

// InCOCO reports whether a phrase means one of the classes that DETR knows.
func InCOCO(phrase string) bool { return len(classesOf(phrase, coco)) > 0 }

// File is a Detector with a user's network.
func File(ctx context.Context, path string, o Options) (*Detector, error) {
	d, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	d.sources = []*source{{namesThings: true, load: d.loadFile, fetch: func(context.Context) (string, error) { return path, nil }}}
	return d.loaded(ctx)
}

func (d *Detector) loaded(ctx context.Context) (*Detector, error) {
	if err := d.Load(ctx, nil); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// await returns nil once the model is there. A download belongs to the worker, and not to the look that asked first.
func (s *source) await(ctx context.Context, w *worker) error {
	_, err := s.loading.Await(ctx, func() (struct{}, error) { return struct{}{}, s.try(w) })
	return err
}

func (s *source) try(w *worker) error {
	path, err := s.fetch(w.life)
	if err != nil {
		return err
	}
	return w.do(w.life, func(ctx context.Context) error {
		m, err := s.load(ctx, path)
		if err == nil {
			s.model = m
		}
		return err
	})
}
