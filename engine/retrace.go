package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// ErrFull is in the error for an object that finds no free slot.
var ErrFull = errors.New("that max-objects allows are in use")

// rejoined is the IoU from which a mask that is traced back is one that the frame has already.
const rejoined = 0.7

// A Past is a frame that has been tracked, and its objects.
type Past struct {
	Frame
	Objects []mask.Object
}

// Retrace tracks objects backwards from the last of some frames, as far as they are in view, and puts them among the
// earlier frames' Objects. It replaces those lists, and writes to none. No pixel loses its mask: where an object has one
// already, it gets both. Each object takes a second slot meanwhile. With ErrFull, those that found one have been traced.
// Like Track, it takes one call at a time.
func (c *Camera) Retrace(ctx context.Context, ids []int, frames []Past) (err error) {
	back, last := c.engine.NewCamera(c.name), frames[len(frames)-1]
	defer back.Close()
	options := c.options
	options.Hold, options.DropAfter = last.Elapsed-frames[0].Elapsed, 0
	back.SetOptions(options)

	var commands []command.Command
	for _, o := range last.Objects {
		if o.Mask != nil && slices.Contains(ids, o.ID) {
			commands = append(commands, command.Command{
				Op: command.Seed, ID: o.ID, Name: o.Name, Class: o.Class, Followed: true, Mask: new(o.Mask.RLE(last.Width, last.Height)),
			})
		}
	}
	for n := range frames {
		past := &frames[len(frames)-1-n]
		f := past.Frame
		f.Number, f.Elapsed, f.Late, f.Commands, f.Looks = int64(n), last.Elapsed-f.Elapsed, false, commands, nil
		r, failure := back.Track(ctx, f)
		if failure != nil || len(r.Frame.Objects) == 0 && n > 0 {
			return errors.Join(failure, err)
		}
		if n == 0 && slices.ContainsFunc(r.Events, func(e command.Event) bool { return e.Error != "" }) {
			err = c.engine.full()
		}
		commands = nil
		for _, o := range r.Frame.Objects {
			if n > 0 && past.amend(o) {
				commands = append(commands, command.Command{Op: command.Drop, Name: o.Name})
			}
		}
	}
	return err
}

// amend adds an object that has been traced back, and reports whether it has met its own track.
func (p *Past) amend(o mask.Object) (met bool) {
	if o.Mask == nil {
		return false
	}
	traced := o.Mask
	for _, other := range p.Objects {
		switch {
		case other.Mask == nil:
		case mask.IoU(traced, other.Mask) >= rejoined:
			return other.ID == o.ID
		case other.ID == o.ID: // it may have been on someone else, who would then show
			o.Mask = mask.Union(traced, other.Mask)
		}
	}
	p.Objects = append(slices.DeleteFunc(slices.Clone(p.Objects), func(other mask.Object) bool { return other.ID == o.ID }), o)
	slices.SortFunc(p.Objects, func(a, b mask.Object) int { return a.ID - b.ID })
	return false
}

func (e *Engine) full() error {
	return fmt.Errorf("all %d objects %w: drop one, or raise it", e.slots.Size, ErrFull)
}
