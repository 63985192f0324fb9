// Package worker runs the cameras that a site gives to this process: a pipeline for each, all on one model. It also
// presents itself and the site to packages web and restream.
package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/element"
	"masktrack/engine"
)

// Options say how a Worker tracks.
type Options struct {
	site.Worker
	Engine     engine.Config
	Properties map[string]string // of each masktrack element, beside those that Engine decides
	Transport  string            // masksrc's; by default tcp
	Token      string            // for other workers' streams
	Log        *slog.Logger
}

// A Worker is this process's part of a site. Its methods are safe for concurrent use.
type Worker struct {
	options Options
	site    *site.Site
	lender  lender
	ready   atomic.Bool

	streams, streamed atomic.Int64

	mu      sync.Mutex
	cameras map[string]*camera // by id
}

// New returns a Worker that has no cameras until Run.
func New(s *site.Site, o Options) *Worker {
	o.Log, o.Transport = cmp.Or(o.Log, slog.Default()), cmp.Or(o.Transport, "tcp")
	o.Engine.Live = true
	return &Worker{options: o, site: s, cameras: map[string]*camera{}, lender: lender{requests: make(chan chan<- loan)}}
}

// Run loads the model, and only then takes cameras, so that a worker that cannot track leaves them to others. When ctx
// is done it saves their objects, gives them up and returns nil. Call it once.
func (w *Worker) Run(ctx context.Context) error {
	if err := media.Initialize(); err != nil {
		return err
	}
	model, release, err := element.HoldEngine(ctx, w.options.Engine)
	if ctx.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	ready := model.Ready()
	w.options.Log.Info("the model is loaded", "model", ready.Model, "search", ready.Search, "input-size", ready.InputSize,
		"device", ready.Device, "precision", ready.Precision, "reason", ready.Reason)
	w.ready.Store(true)

	ctx, stop := context.WithCancel(ctx)
	var lending sync.WaitGroup
	defer lending.Wait()
	defer stop()
	lending.Go(func() { w.lender.serve(ctx, stillsConfig(w.options.Engine, ready.Search)) })
	return w.site.Work(ctx, w.options.Worker, w.runCamera)
}

func (w *Worker) runCamera(ctx context.Context, h *site.Handle) {
	c := newCamera(h, w.options)
	w.mu.Lock()
	w.cameras[c.id] = c
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.cameras, c.id)
	}()
	c.run(ctx, w.options)
}

// Picture implements web.Worker.
func (w *Worker) Picture(ctx context.Context, name string, width int, have int64) (web.Picture, error) {
	c := w.running(name)
	if c == nil {
		stored, err := w.site.Camera(name)
		if err != nil || stored.Worker == nil || stored.Worker.Name != w.options.Name || stored.Worker.URL != w.options.URL {
			return web.Picture{}, web.ErrNotFound
		}
		return web.Picture{}, noVideo(cmp.Or(stored.Error, "it is being started"))
	}
	if why := c.noVideo.Load(); why != nil {
		return web.Picture{}, noVideo(*why)
	}
	return c.screen.picture(ctx, width, have)
}

func noVideo(why string) error { return errors.New("the camera has no video: " + why) }

// running returns a camera that may be shown, or nil. One that has just been made private may not until it is run anew.
func (w *Worker) running(name string) *camera {
	stored, _ := w.site.Camera(name)
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.cameras[stored.ID]; c != nil && c.name == name && (c.private || !stored.Private) {
		return c
	}
	return nil
}

// Health implements web.Worker.
func (w *Worker) Health() web.Health {
	h := web.Health{
		Worker: w.options.Name, Ready: w.ready.Load(), Fault: w.site.Health(), Capacity: w.options.Capacity,
		Drops: map[string]int64{}, Stale: map[string]int64{}, Streams: w.streams.Load(), Streamed: w.streamed.Load(),
	}
	w.mu.Lock()
	cameras := slices.SortedFunc(maps.Values(w.cameras), func(a, b *camera) int { return strings.Compare(a.name, b.name) })
	w.mu.Unlock()
	var newest time.Time
	for _, c := range cameras {
		if w.running(c.name) != c { // its name may be another's already
			continue
		}
		h.Drops[c.name], h.Stale[c.name] = c.drops.Load(), c.stale.Load()
		if r := c.report.Load(); r != nil {
			h.Report.Cameras = append(h.Report.Cameras, r.Cameras...)
			if r.at.After(newest) { // each element reports on the same engines
				newest, h.Report.Engines = r.at, r.Engines
			}
		}
	}
	return h
}
