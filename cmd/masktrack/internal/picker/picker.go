// Package picker lets a person seed objects with the mouse, on paused frames in a window.
package picker

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// ErrClosed says that the window was closed. The seeds that come with it are good.
var ErrClosed = errors.New("the window was closed")

// A Preview finds the mask that a seed gives on a picture, which may be nil.
type Preview func(context.Context, *media.Frame, command.Command) (*mask.Mask, error)

// An object is a seed, and the mask that it gives.
type object struct {
	seed command.Command
	mask *mask.Mask
}

type picker struct {
	window  media.Window
	reel    footage.Reel
	title   string
	preview Preview

	number  int64
	frame   *media.Frame
	objects []object
	history [][]object // what objects was before each change
	pressed *image.Point

	painted *image.RGBA // the frame with its masks, at the window's size
}

// Pick shows a reel, from frame first or else its last, until the person has finished. They may choose no seeds.
func Pick(ctx context.Context, window media.Window, reel footage.Reel, first int64, title string, preview Preview) ([]command.Command, error) {
	p := &picker{window: window, reel: reel, title: title, preview: preview}
	if err := p.goTo(ctx, first); err != nil {
		return nil, err
	}
	for {
		g, err := window.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return p.seeds(), ErrClosed
		case g.Key == "Return" || g.Key == "KP_Enter":
			return p.seeds(), nil
		case g.Key == "Escape":
			return nil, nil
		case g.Action == media.Key:
			err = p.key(ctx, g.Key)
		default:
			err = p.mouse(ctx, g)
		}
		if err != nil {
			return p.seeds(), err
		}
	}
}

func (p *picker) seeds() (seeds []command.Command) {
	for _, o := range p.objects {
		seeds = append(seeds, o.seed)
	}
	return seeds
}

var strides = map[string]int64{"Right": 1, "Left": -1, "Up": 10, "Down": -10, "Prior": 100, "Next": -100}

func (p *picker) key(ctx context.Context, key string) error {
	if stride, ok := strides[key]; ok {
		return p.goTo(ctx, max(0, p.number+stride))
	}
	if last := len(p.history) - 1; key == "BackSpace" && last >= 0 {
		undone := p.objects[len(p.objects)-1]
		p.objects, p.history = p.history[last], p.history[:last]
		return p.goTo(ctx, *undone.seed.Frame)
	}
	return nil
}

// goTo shows frame n, or else the last.
func (p *picker) goTo(ctx context.Context, n int64) error {
	frame, err := p.reel.Frame(ctx, n)
	if errors.Is(err, io.EOF) {
		if n = p.reel.Len() - 1; n < 0 {
			return errors.New("it has no frames")
		}
		frame, err = p.reel.Frame(ctx, n)
	}
	if err != nil {
		return err
	}
	p.number, p.frame = n, frame
	return p.repaint()
}

func (p *picker) mouse(ctx context.Context, g media.Gesture) error {
	const left, slip = 1, 5 // a click may slip by fewer pixels than this, and not be a drag
	var dragged image.Rectangle
	if p.pressed != nil {
		if box := (image.Rectangle{*p.pressed, g.At}).Canon(); max(box.Dx(), box.Dy()) >= slip {
			dragged = box
		}
	}
	switch {
	case g.Action == media.Press && g.Button == left:
		p.pressed = &g.At
	case g.Action == media.Move && p.pressed != nil:
		return p.show("", dragged)
	case g.Action == media.Release && g.Button == left && p.pressed != nil:
		at := *p.pressed
		p.pressed = nil
		switch {
		case dragged != image.Rectangle{}:
			from, to := p.toFrame(dragged.Min), p.toFrame(dragged.Max)
			return p.add(ctx, command.Command{Box: &[4]float64{from.X, from.Y, to.X, to.Y}})
		case g.Shift || g.Control:
			return p.extend(ctx, at, g.Control)
		}
		return p.add(ctx, command.Command{Points: []command.Point{p.toFrame(at)}})
	}
	return nil
}

// add starts an object.
func (p *picker) add(ctx context.Context, seed command.Command) error {
	seed.Op, seed.Name, seed.Frame = command.Seed, fmt.Sprint("object-", len(p.objects)+1), new(p.number)
	return p.set(ctx, len(p.objects), seed)
}

// extend adds a click to the newest object.
func (p *picker) extend(ctx context.Context, at image.Point, off bool) error {
	last := len(p.objects) - 1
	if last < 0 || *p.objects[last].seed.Frame != p.number {
		return p.show("first click or drag on an object in this frame", image.Rectangle{})
	}
	seed, click := p.objects[last].seed, p.toFrame(at)
	click.Off = off
	seed.Points = append(seed.Points[:len(seed.Points):len(seed.Points)], click)
	return p.set(ctx, last, seed)
}

// set makes seed the i'th object and the last. Its marks show at once, and its mask when the model has found it.
func (p *picker) set(ctx context.Context, i int, seed command.Command) (err error) {
	if _, err := seed.Prompt(p.frame.Width, p.frame.Height); err != nil {
		return p.show(err.Error(), image.Rectangle{})
	}
	p.history, p.objects = append(p.history, p.objects), append(p.objects[:i:i], object{seed: seed})
	if err := p.show("finding its outline...", image.Rectangle{}); err != nil {
		return err
	}
	if p.objects[i].mask, err = p.preview(ctx, p.frame, seed); err != nil {
		return err
	}
	return p.repaint()
}
