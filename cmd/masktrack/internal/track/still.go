package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A subject is an object in a still picture.
type subject struct {
	id     int
	name   string
	prompt command.Prompt
	answer *engine.Answer // nil until the prompt is answered
}

// A sitting is what a still picture's commands have asked for so far.
type sitting struct {
	still         *engine.Still
	width, height int
	subjects      []*subject
	lastID        int
}

// segment encodes a still picture once, and answers all its commands from that.
func (j *job) segment(ctx context.Context) error {
	picture, err := j.reel.Frame(ctx, 0)
	if err != nil {
		return err
	}
	s := sitting{width: picture.Width, height: picture.Height}
	if s.still, err = j.engine.Encode(ctx, picture, s.width, s.height); err != nil {
		return err
	}
	defer s.still.Close()
	for _, c := range j.commands {
		before := s.lastID
		err := s.carryOut(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		reply := c.Reply(err)
		if c.Op == command.Everything && err == nil {
			reply.Findings = &command.Findings{Found: s.lastID - before}
		}
		j.hear(reply)
	}
	if err := s.answer(ctx); err != nil {
		return err
	}
	r := export.Result{Picture: picture, Frame: mask.Frame{Camera: j.name, PTS: mask.NoPTS, Width: s.width, Height: s.height, State: mask.Tracked}}
	for _, o := range s.subjects {
		for i, c := range o.answer.Candidates {
			candidate := export.Candidate{Name: o.name, Chosen: i == o.answer.Best, Quality: c.Quality, Stability: c.Stability}
			if m := c.Mask; m != nil {
				candidate.Box, candidate.Area, candidate.Mask = m.Box, m.Area, m.RLE(s.width, s.height)
			}
			r.Candidates = append(r.Candidates, candidate)
		}
		best := o.answer.Candidates[o.answer.Best]
		object := mask.Object{ID: o.id, Name: o.name, Quality: best.Quality, Mask: best.Mask}
		if best.Mask != nil {
			object.Score = 1
		}
		r.Objects = append(r.Objects, object)
	}
	slices.SortStableFunc(r.Objects, func(a, b mask.Object) int { return area(a.Mask) - area(b.Mask) }) // a part outlasts its whole
	r.Objects = clean(r.Objects, j.Camera)
	j.advance(j, 1, 0)
	return j.write(r)
}

func area(m *mask.Mask) int {
	if m == nil {
		return 0
	}
	return m.Area
}

func (s *sitting) carryOut(ctx context.Context, c command.Command) error {
	known := s.find(c.Name)
	switch {
	case c.PTS != nil || c.Frame != nil && *c.Frame != 0:
		return errors.New("a still picture has only frame 0, and no pts")
	case c.Op == command.Find || c.Op == command.Reserve || c.Op == command.Rename || c.ID != 0 || c.Class != "":
		return errors.New("a still picture takes no find, reserve or rename, and no id or class")
	case c.Op == command.Everything:
		c.Options.Limit = cmp.Or(c.Track, c.Options.Limit)
		found, err := s.still.Everything(ctx, c.Options)
		for _, each := range found {
			s.add("").answer = &engine.Answer{Candidates: []engine.Candidate{each}}
		}
		return err
	case c.Op == command.Drop && (known != nil || c.Name == ""):
		s.subjects = slices.DeleteFunc(s.subjects, func(o *subject) bool { return known == nil || o == known })
		return nil
	case c.Op != command.Seed && known == nil:
		return fmt.Errorf("on a still picture, %s needs the name of an object that has been seeded", c.Op)
	case c.Op == command.Refine && (known.answer != nil || known.prompt.Mask != nil):
		return errors.New("on a still picture, only an object that began as a box or clicks can be refined")
	case c.Part != "":
		return errors.New("on a still picture, a part is added or cut by a click, and not by a box")
	}
	prompt, err := c.Prompt(s.width, s.height)
	if err != nil {
		return err
	}
	if c.Op == command.Refine {
		prompt.Box, prompt.Points = cmp.Or(prompt.Box, known.prompt.Box), slices.Concat(known.prompt.Points, prompt.Points)
		if len(prompt.Points) > command.MaxPoints {
			return fmt.Errorf("%q would have more than the limit of %d points", c.Name, command.MaxPoints)
		}
	}
	if known == nil {
		known = s.add(c.Name)
	}
	known.prompt, known.answer = prompt, nil
	return nil
}

func (s *sitting) find(name string) *subject {
	if i := slices.IndexFunc(s.subjects, func(o *subject) bool { return o.name == name }); i >= 0 {
		return s.subjects[i]
	}
	return nil
}

// add numbers and names an object as a camera would.
func (s *sitting) add(name string) *subject {
	s.lastID++
	for n := s.lastID; name == "" || s.find(name) != nil; n++ {
		name = fmt.Sprint("object-", n)
	}
	o := &subject{id: s.lastID, name: name}
	s.subjects = append(s.subjects, o)
	return o
}

// answer puts all the prompts to the model together.
func (s *sitting) answer(ctx context.Context) error {
	waiting := slices.DeleteFunc(slices.Clone(s.subjects), func(o *subject) bool { return o.answer != nil })
	prompts := make([]command.Prompt, len(waiting))
	for i, o := range waiting {
		prompts[i] = o.prompt
	}
	answers, err := s.still.Prompt(ctx, prompts...)
	for i := range answers {
		waiting[i].answer = &answers[i]
	}
	return err
}
