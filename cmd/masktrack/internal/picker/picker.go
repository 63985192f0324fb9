// Package picker lets a person seed and correct objects with the mouse, on paused frames in a window.
package picker

import (
	"context"
	"errors"
	"image"
	"io"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// ErrClosed says that the window was closed. The commands that come with it are good.
var ErrClosed = errors.New("the window was closed")

// A Subject is an input to click on.
type Subject struct {
	Reel  footage.Reel
	Title string
	First int64 // the frame to open on, or else the last
	Still bool  // it is one picture, whose corrections need names
	Finds bool  // a finder starts objects on it

	Tracked func(frame int64) ([]mask.Object, error) // what an earlier run found; nil if there was none
	Named   []string                                 // the objects whose names a command has given
	Taken   int                                      // the names up to object-N are in use

	// Preview finds the mask that an object's commands give on a picture, which may be nil.
	Preview func(context.Context, *media.Frame, ...command.Command) (*mask.Mask, error)
	// Nearest is the object that a refine with no name would go to, or the zero one.
	Nearest func(command.Prompt, []mask.Object) mask.Object
}

// A moment is what the edits were before a change, and the frame that it was made on.
type moment struct {
	edits []edit
	frame int64
}

type picker struct {
	Subject
	window media.Window

	number  int64
	frame   *media.Frame
	tracked []mask.Object // on that frame
	chosen  string        // the name of the object that corrections go to; empty for the nearest
	edits   []edit
	history []moment
	pressed *image.Point

	painted *image.RGBA // the frame with its masks, at the window's size
}

// Pick shows a subject until the person has finished. They may give no commands.
func Pick(ctx context.Context, window media.Window, s Subject) ([]command.Command, error) {
	p := &picker{Subject: s, window: window}
	if err := p.goTo(ctx, s.First); err != nil {
		return nil, err
	}
	for {
		g, err := window.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return p.commands(), ErrClosed
		case g.Key == "Return" || g.Key == "KP_Enter":
			return p.commands(), nil
		case g.Key == "Escape":
			return nil, nil
		case g.Action == media.Key:
			err = p.key(ctx, g.Key)
		default:
			err = p.mouse(ctx, g)
		}
		if err != nil {
			return p.commands(), err
		}
	}
}

var strides = map[string]int64{"Right": 1, "Left": -1, "Up": 10, "Down": -10, "Prior": 100, "Next": -100}

func (p *picker) key(ctx context.Context, key string) error {
	if stride, ok := strides[key]; ok {
		return p.goTo(ctx, max(0, p.number+stride))
	}
	switch last := len(p.history) - 1; {
	case key == "Tab":
		return p.chooseNext()
	case key == "Delete":
		return p.drop()
	case key == "BackSpace" && last >= 0:
		undone := p.history[last]
		p.edits, p.history = undone.edits, p.history[:last]
		return p.goTo(ctx, undone.frame)
	}
	return nil
}

// goTo shows frame n, or else the last.
func (p *picker) goTo(ctx context.Context, n int64) error {
	frame, err := p.Reel.Frame(ctx, n)
	if errors.Is(err, io.EOF) {
		if n = p.Reel.Len() - 1; n < 0 {
			return errors.New("it has no frames")
		}
		frame, err = p.Reel.Frame(ctx, n)
	}
	if err != nil {
		return err
	}
	if p.Tracked != nil {
		if p.tracked, err = p.Tracked(n); err != nil {
			return err
		}
	}
	p.number, p.frame, p.chosen = n, frame, ""
	for _, e := range p.edits {
		if e.Op == command.Seed && *e.Frame == n {
			p.chosen = e.Name
		}
	}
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
		click := p.toFrame(*p.pressed)
		p.pressed, click.Off = nil, g.Control
		mark := command.Command{Points: []command.Point{click}}
		if dragged != (image.Rectangle{}) {
			from, to := p.toFrame(dragged.Min), p.toFrame(dragged.Max)
			mark = command.Command{Box: &[4]float64{from.X, from.Y, to.X, to.Y}}
		}
		if g.Shift || g.Control && mark.Box == nil {
			return p.correct(ctx, mark)
		}
		return p.add(ctx, mark)
	}
	return nil
}
