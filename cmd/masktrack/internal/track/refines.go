package track

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strconv"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A refine on a frame before its object's seed corrects the backward half. Which objects start later is known only
// after the way forwards, where such a refine is refused or, with no name, may go to another object.

// A refine is such a command, and what became of it on the way forwards.
type refine struct {
	*command.Command
	frame int64
	reply command.Event
}

// answered implements taker. It keeps the replies to refines for later.
func (h *halves) answered(n int64, events []command.Event) {
	for _, e := range events {
		if i, err := strconv.Atoi(string(e.Request)); err == nil && h.commands[i].Op == command.Refine {
			h.refines = append(h.refines, refine{&h.commands[i], n, e})
		} else {
			h.hear(e)
		}
	}
}

// refinesForTheWayBack returns, by frame, the refused refines whose objects start later. Other refusals stand.
func (h *halves) refinesForTheWayBack() map[int64][]command.Command {
	commands := map[int64][]command.Command{}
	for _, r := range h.refines {
		meant := func(s start) bool { return s.frame > r.frame && (r.Name == "" || r.Name == s.name) }
		if !r.reply.OK && slices.ContainsFunc(h.starts, meant) {
			commands[r.frame] = append(commands[r.frame], *r.Command)
		} else {
			h.hear(r.reply)
		}
	}
	return commands
}

// nameStrayRefines finds the refines with no name that corrected an object going forwards, but point at one going
// backwards. It gives them that one's name, and then both ways have to be tracked again.
func (h *halves) nameStrayRefines() (named bool, err error) {
	for _, r := range h.refines {
		if r.Name != "" || !r.reply.OK {
			continue
		}
		back, err := h.goingBack(r.frame)
		if err != nil {
			return false, err
		}
		corrected, err := h.uncorrected(r)
		if err != nil {
			return false, err
		}
		prompt, err := r.Prompt(corrected.Width, corrected.Height)
		if err != nil {
			return false, err
		}
		if o := pointedAt(prompt, slices.Concat(corrected.Objects, back.Objects)); o.ID != r.reply.ID && o.Mask != nil {
			r.Name, named = o.Name, true
		}
	}
	return named, nil
}

// uncorrected is a frame with only the object that a refine went to: the frame before, unless it was seeded since.
func (h *halves) uncorrected(r refine) (f mask.Frame, err error) {
	for n := max(r.frame-1, 0); n <= r.frame && len(f.Objects) == 0 && err == nil; n++ {
		f, err = h.ahead.get(n)
		f.Objects = slices.DeleteFunc(f.Objects, func(o mask.Object) bool { return o.ID != r.reply.ID })
	}
	return f, err
}

// pointedAt is the visible object nearest to a correction's box or first click, and of two as near the smaller.
func pointedAt(p command.Prompt, objects []mask.Object) mask.Object {
	objects = slices.DeleteFunc(objects, func(o mask.Object) bool { return o.Mask == nil })
	if len(objects) == 0 {
		return mask.Object{}
	}
	distance := func(b image.Rectangle) float64 {
		left, top, right, bottom := float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)
		if p.Box != nil {
			return math.Abs(p.Box[0]-left) + math.Abs(p.Box[1]-top) + math.Abs(p.Box[2]-right) + math.Abs(p.Box[3]-bottom)
		}
		click := p.Points[0]
		return math.Hypot(max(left-click.X, click.X-right, 0), max(top-click.Y, click.Y-bottom, 0))
	}
	return slices.MinFunc(objects, func(a, b mask.Object) int {
		return cmp.Or(cmp.Compare(distance(a.Mask.Box), distance(b.Mask.Box)), a.Mask.Area-b.Mask.Area)
	})
}
