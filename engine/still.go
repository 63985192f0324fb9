package engine

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync/atomic"

	"masktrack/engine/command"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// Limits on stills.
const (
	MaxStills      = 64      // open on one Engine
	MaxStillPixels = 1 << 27 // in a picture
)

// ErrTooManyStills is what Encode returns while MaxStills are open.
var ErrTooManyStills = fmt.Errorf("the limit of %d stills are open: close one", MaxStills)

// A Still is a picture that has been encoded, and can be prompted many times at little cost. Its embedding is kept in
// the host's memory, 16 bytes for each pixel of the model's picture, and takes nothing that cameras need. It shares the
// model fairly with them, as one more camera would. Its methods are safe for concurrent use.
type Still struct {
	camera    *Camera // is charged for its work
	view      search.View
	gauge     *raster.Gauge
	embedding atomic.Pointer[runner.Embedding] // nil once closed
}

// An Answer is the masks that a prompt may mean.
type Answer struct {
	// Candidates are the model's single mask, which suits a box or several clicks, and then its alternatives for an
	// ambiguous prompt. A prompt that is a mask has only itself.
	Candidates []Candidate
	// Best is the index of the one that SAM 2 chooses.
	Best int
}

// A Candidate is a mask and its scores.
type Candidate struct {
	Mask      *mask.Mask // nil if it is empty
	Quality   float32    // the model's estimate of its IoU with the object
	Stability float32    // how little it depends on the threshold; see command.EverythingOptions
}

// Encode runs the costly part of the model on a picture of the given size, all of it at the input size. It does not keep
// the picture. The Still must be closed.
func (e *Engine) Encode(ctx context.Context, picture Picture, width, height int) (*Still, error) {
	e.mu.Lock()
	if e.stills == MaxStills {
		e.mu.Unlock()
		return nil, ErrTooManyStills
	}
	e.stills++
	e.mu.Unlock()

	s, err := e.NewCamera("").encode(ctx, picture, image.Pt(width, height))
	if err != nil {
		e.forgetStill()
	}
	return s, err
}

func (e *Engine) forgetStill() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stills--
}

func (c *Camera) encode(ctx context.Context, picture Picture, size image.Point) (*Still, error) {
	switch {
	case size.X <= 0 || size.Y <= 0 || picture == nil:
		return nil, fmt.Errorf("there is no picture, or its size %dx%d is empty", size.X, size.Y)
	case size.X > MaxStillPixels/size.Y:
		return nil, fmt.Errorf("the picture's size %dx%d is over the limit of %d pixels", size.X, size.Y, MaxStillPixels)
	}
	s := &Still{camera: c, view: c.engine.policy.All(size)}
	s.gauge = raster.NewGauge(s.logitsSize(), size)
	j := &job{view: s.view, task: func(r *runner.Runner, row int) error {
		embedding, err := r.Embed(row)
		s.embedding.Store(embedding)
		return err
	}}
	if err := c.engine.show(j, picture, func(size int) []byte { return make([]byte, size) }); err != nil {
		return nil, err
	}
	if err := c.startTask(ctx, j, 0).wait(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the embedding, and ends the Still's other calls with ErrClosed. It does not wait for the model.
func (s *Still) Close() {
	if s.embedding.Swap(nil) != nil {
		s.camera.Close()
		s.camera.engine.forgetStill()
	}
}

// Prompt answers each prompt, given in the picture's pixels as for a seed. If any is faulty, none is run. On a GPU, the
// clicks and the boxes of one call are decoded in batches.
func (s *Still) Prompt(ctx context.Context, prompts ...command.Prompt) ([]Answer, error) {
	answers := make([]Answer, len(prompts))
	var asked [][]sam2.Point
	var places []int // of those in answers
	for i, p := range prompts {
		p, err := s.fit(p)
		switch {
		case err != nil:
			return nil, fmt.Errorf("prompts[%d]: %w", i, err)
		case p.Mask != nil:
			answers[i].Candidates = []Candidate{{Mask: p.Mask, Quality: 1, Stability: 1}}
		default:
			asked, places = append(asked, (&seed{Prompt: p}).in(s.view).Points), append(places, i)
		}
	}
	offset := float32(*command.EverythingOptions{}.WithDefaults().StabilityOffset)
	err := s.decode(ctx, asked, func(i int, d decoded) {
		a := &answers[places[i]]
		a.Best, _ = s.camera.engine.model.Choose(d.Logits, d.Quality, len(asked[i]))
		for k, quality := range d.Quality {
			a.Candidates = append(a.Candidates, Candidate{s.mask(d.logits(k)), quality, s.gauge.Stability(d.logits(k), offset)})
		}
	})
	if err != nil {
		return nil, err
	}
	return answers, nil
}

// fit checks a prompt as a seed's is checked.
func (s *Still) fit(p command.Prompt) (command.Prompt, error) {
	size := s.view.Frame
	switch {
	case p.Mask == nil && p.Box == nil && len(p.Points) == 0:
		return p, errors.New("it needs a box, points or a mask")
	case p.Mask == nil:
		return command.Command{Op: command.Seed, Box: p.Box, Points: p.Points}.Prompt(size.X, size.Y)
	case p.Box != nil || len(p.Points) > 0:
		return p, errors.New("mask cannot be combined with box or points")
	case !p.Mask.Box.In(s.view.Region):
		return p, fmt.Errorf("mask %v is outside the %dx%d frame", p.Mask.Box, size.X, size.Y)
	}
	return p, nil
}

func (s *Still) logitsSize() image.Point {
	return image.Pt(s.view.Grid.Width, s.view.Grid.Height).Mul(4)
}

func (s *Still) mask(logits []float32) *mask.Mask {
	return raster.Threshold(logits, s.logitsSize(), s.view.Region)
}
