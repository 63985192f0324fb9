package picker

import (
	"context"
	"fmt"
	"image"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// An edit is a seed, a refine or a drop, and the mask that it leaves its object with.
type edit struct {
	command.Command
	mask    *mask.Mask
	pointed bool // its object was chosen by where the first click is
}

// commands returns what is to be saved.
func (p *picker) commands() (all []command.Command) {
	for _, e := range p.edits {
		if e.pointed && !p.Still && !slices.Contains(p.Named, e.Name) {
			e.Name = "" // a chosen name such as person-7 goes to another object once an earlier one is added
		}
		all = append(all, e.Command)
	}
	return all
}

// objects returns those of this frame, as the edits leave them.
func (p *picker) objects() []mask.Object {
	objects, id := slices.Clone(p.tracked), p.Taken
	for _, e := range p.edits {
		i := slices.IndexFunc(objects, func(o mask.Object) bool { return o.Name == e.Name })
		if e.Op == command.Seed {
			id++
		}
		switch here := *e.Frame == p.number; {
		case e.Op == command.Seed && here:
			objects = append(objects, mask.Object{ID: id, Name: e.Name, Mask: e.mask})
		case e.Op == command.Refine && here && i >= 0:
			objects[i].Mask = e.mask
		case e.Op == command.Drop && *e.Frame <= p.number && i >= 0:
			objects = slices.Delete(objects, i, i+1)
		}
	}
	return objects
}

// add starts an object.
func (p *picker) add(ctx context.Context, seed command.Command) error {
	seed.Op, seed.Frame = command.Seed, new(p.number)
	for n := p.Taken + 1; seed.Name == "" || slices.ContainsFunc(p.edits, func(e edit) bool { return e.Name == seed.Name }); n++ {
		seed.Name = fmt.Sprint("object-", n)
	}
	if _, err := seed.Prompt(p.frame.Width, p.frame.Height); err == nil {
		p.chosen = seed.Name
	}
	return p.set(ctx, len(p.edits), edit{Command: seed})
}

// correct gives a click or a box to the chosen object, or else to the nearest.
func (p *picker) correct(ctx context.Context, mark command.Command) error {
	mark.Op, mark.Name, mark.Frame = command.Refine, p.chosen, new(p.number)
	if p.chosen == "" {
		mark.Name = p.Nearest(command.Prompt{Box: mark.Box, Points: mark.Points}, p.objects()).Name
	}
	if mark.Name == "" {
		return p.show("first click or drag on an object in this frame", image.Rectangle{})
	}
	if early, err := p.foundHere(mark.Name); err != nil {
		return err
	} else if early {
		return p.show("it starts here: correct it on the next frame", image.Rectangle{})
	}
	i := slices.IndexFunc(p.edits, func(e edit) bool { return e.Name == mark.Name && *e.Frame == p.number })
	if i < 0 {
		return p.set(ctx, len(p.edits), edit{Command: mark, pointed: p.chosen == ""})
	}
	e := p.edits[i]
	if e.Points = slices.Concat(e.Points, mark.Points); mark.Box != nil {
		e.Box = mark.Box
	}
	return p.set(ctx, i, e)
}

// found reports whether the finder started an object. Only a click can be trusted to mean it in the next run: its name has
// a number, which goes to another once an earlier object is added, or is dropped and found again.
func (p *picker) found(name string) bool {
	return p.Finds && p.trackedAs(name) != nil && !slices.Contains(p.Named, name)
}

// foundHere reports whether that was on this frame. Its commands come before the finder's look, so they would go to another.
func (p *picker) foundHere(name string) (bool, error) {
	if !p.found(name) || p.number == 0 {
		return p.found(name), nil
	}
	before, err := p.Tracked(p.number - 1)
	return !slices.ContainsFunc(before, func(o mask.Object) bool { return o.Name == name }), err
}

// drop ends the chosen object on this frame.
func (p *picker) drop() error {
	if p.chosen == "" {
		return p.show("first choose a seeded object with Tab", image.Rectangle{})
	}
	p.history = append(p.history, moment{p.edits, p.number})
	p.edits = slices.DeleteFunc(slices.Clone(p.edits), func(e edit) bool { return e.Name == p.chosen && *e.Frame >= p.number })
	if p.trackedAs(p.chosen) != nil { // and otherwise it was a seed of this frame
		p.edits = append(p.edits, edit{Command: command.Command{Op: command.Drop, Name: p.chosen, Frame: new(p.number)}})
	}
	p.chosen = ""
	return p.repaint()
}

// chooseNext goes through this frame's objects, the hidden ones too, and then to none.
func (p *picker) chooseNext() error {
	objects := append(slices.DeleteFunc(p.objects(), func(o mask.Object) bool { return p.found(o.Name) }), mask.Object{})
	i := slices.IndexFunc(objects, func(o mask.Object) bool { return o.Name == p.chosen })
	p.chosen = objects[(i+1)%len(objects)].Name
	return p.show("", image.Rectangle{})
}

func (p *picker) trackedAs(name string) *mask.Object {
	if i := slices.IndexFunc(p.tracked, func(o mask.Object) bool { return o.Name == name }); i >= 0 {
		return &p.tracked[i]
	}
	return nil
}

// set makes e the i'th edit. Its marks show at once, and its mask when the model has found it.
func (p *picker) set(ctx context.Context, i int, e edit) (err error) {
	steps := []command.Command{e.Command}
	if o := p.trackedAs(e.Name); o != nil && o.Mask != nil {
		steps = slices.Insert(steps, 0, command.Command{Op: command.Seed, Name: e.Name, Mask: new(o.Mask.RLE(p.frame.Width, p.frame.Height))})
	} else {
		steps[0].Op = command.Seed // a lost object is found as a new one is
	}
	if _, err := steps[len(steps)-1].Prompt(p.frame.Width, p.frame.Height); err != nil {
		return p.show(err.Error(), image.Rectangle{})
	}
	p.history = append(p.history, moment{p.edits, p.number})
	p.edits = slices.Concat(p.edits[:i], []edit{e}, p.edits[min(i+1, len(p.edits)):])
	if err := p.show("finding its outline...", image.Rectangle{}); err != nil {
		return err
	}
	if p.edits[i].mask, err = p.Preview(ctx, p.frame, steps...); err != nil {
		return err
	}
	return p.repaint()
}
