package worker

import (
	"context"
	"image"
	"strings"

	"masktrack/element"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A lender has the engine for uploads. If that is not the cameras', it is loaded for the first upload.
type lender struct{ requests chan chan<- loan }

type loan struct {
	*engine.Engine
	err error
}

// serve answers requests until ctx is done. After a failure to load, the next request tries again.
func (l lender) serve(ctx context.Context, config engine.Config) {
	var held loan
	for {
		select {
		case <-ctx.Done():
			return
		case answer := <-l.requests:
			if held.Engine == nil {
				var release func()
				if held.Engine, release, held.err = element.HoldEngine(ctx, config); held.err == nil {
					defer release()
				}
			}
			answer <- held
		}
	}
}

func (l lender) borrow(ctx context.Context) (*engine.Engine, error) {
	answer := make(chan loan, 1)
	select {
	case l.requests <- answer:
	case <-ctx.Done():
	}
	select {
	case lent := <-answer:
		return lent.Engine, lent.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Everything implements web.Worker.
func (w *Worker) Everything(ctx context.Context, picture *image.RGBA) (masks []*mask.Mask, err error) {
	e, err := w.lender.borrow(ctx)
	if err != nil {
		return nil, err
	}
	still, err := e.Encode(ctx, engine.ImagePicture(picture), picture.Rect.Dx(), picture.Rect.Dy())
	if err != nil {
		return nil, err
	}
	defer still.Close()
	found, err := still.Everything(ctx, command.EverythingOptions{})
	for _, each := range found {
		masks = append(masks, each.Mask)
	}
	return masks, err
}

// stillsConfig is that of the engine for uploads, given the cameras' and its search. It has the published input size,
// unless the user chose another.
func stillsConfig(cameras engine.Config, search string) engine.Config {
	c := cameras
	if c.InputSize == 0 && search == "near" {
		c.Search, c.MaxObjects = "whole", 1
		c.Device, _, _ = strings.Cut(c.Device, ",")
	}
	return c
}
