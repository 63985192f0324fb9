package engine

import (
	"fmt"
	"image"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/internal/search"
)

// A correction is never applied to a mask that has been reported. All that the user has said of an object on a frame is
// played again from the start, so it does not matter whether the commands came together, or in which view each was read.

// maxPasses bounds the decoder's runs for the corrections of one frame. Beyond it, the oldest are given as one.
const maxPasses = 8

// refine corrects the object of that name, or with no name the one that the prompt points at.
func (c *Camera) refine(name string, p command.Prompt, f Frame) (*object, error) {
	o, err := c.meant(name, p, f)
	if err != nil {
		return nil, err
	}
	if o.away != nil {
		return c.reseed(o, p, f)
	}
	s := o.promptsOn(f.Number)
	if err := s.add(p); err != nil {
		return nil, err
	}
	size := image.Pt(f.Width, f.Height)
	shown, clicked := s.bounds(), s.onlyClicks()
	if s.tracked {
		// The mask so far must be in view too. If there is none, the prompt alone says where the object is.
		if box, visible := o.path.At(f.Number, size); visible {
			shown, clicked = shown.Union(box), false
		} else if shown.Empty() {
			return nil, fmt.Errorf("%q is hidden, so a click off it has nothing to remove: click on it, or give a box", o.name)
		}
	}
	o.seed, o.trail = &s, search.Start(shown, size, clicked)
	return o, nil
}

// promptsOn is a copy of what the object has been given on a frame so far.
func (o *object) promptsOn(frame int64) seed {
	if o.seed != nil {
		return *o.seed
	}
	for _, s := range []*seed{o.origin, o.latest} {
		if s.frame == frame {
			return *s
		}
	}
	return seed{tracked: true}
}

// add appends a correction, and leaves alone what a copy of the seed shares with it.
func (s *seed) add(p command.Prompt) error {
	corrections := append(slices.Clone(s.corrections), p)
	for i := 0; len(corrections) > maxPasses; i++ {
		if i == maxPasses {
			return fmt.Errorf("an object with parts takes at most %d corrections on one frame: correct it on another", maxPasses)
		} else if corrections[i].Part == "" && corrections[i+1].Part == "" {
			corrections = slices.Replace(corrections, i, i+2, merge(corrections[i], corrections[i+1]))
		}
	}
	added := seed{Prompt: s.Prompt, corrections: corrections}
	if len(added.all().Points) > command.MaxPoints {
		return fmt.Errorf("an object takes at most %d clicks on one frame: correct it on another, or seed it again", command.MaxPoints)
	}
	s.corrections = corrections
	return nil
}

// all is the last box round the whole object, and all its clicks.
func (s *seed) all() command.Prompt {
	p := s.Prompt
	for _, c := range s.corrections {
		if c.Part == "" {
			p = merge(p, c)
		}
	}
	return p
}

// merge adds up the clicks of two prompts. The model reads one box, so a later one replaces an earlier.
func merge(earlier, later command.Prompt) command.Prompt {
	if later.Box == nil {
		later.Box = earlier.Box
	}
	return command.Prompt{Box: later.Box, Points: slices.Concat(earlier.Points, later.Points)}
}
