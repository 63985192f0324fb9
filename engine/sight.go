package engine

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/internal/associate"
	"masktrack/internal/box"
)

// A Look is what a Finder, or any other detector, has seen on a frame.
type Look struct {
	Sighting
	// Command is the find that it answers. With none it is one of a series, which starts objects, corrects them and lets
	// go of those that it has started.
	Command *command.Command
}

const (
	maxDetections = command.MaxMasks // of one Look, the surest
	maxDeparted   = 32
)

// sight takes in a frame's Looks, once its objects have been found on it. It returns those that are then to be reported.
func (c *Camera) sight(ctx context.Context, f Frame, objects []*object, r *Result) (_ []*object, err error) {
	e := c.engine
	e.mu.Lock()
	c.review(f, objects, r)
	e.mu.Unlock()
	for _, l := range f.Looks {
		var seeded []*object
		if err == nil {
			seeded, err = c.associate(f, l, r)
		}
		if err != nil {
			c.refuse(ctx, f, []Look{l}, r, err)
			continue
		}
		objects, err = append(objects, seeded...), c.follow(ctx, f, seeded)
		for _, o := range seeded {
			o.tie.Observe(o.mask, f.size(), f.Elapsed)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.closed {
		return nil, cmp.Or(err, ErrClosed)
	}
	return slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !slices.Contains(objects, o) }), err
}

// refuse answers the finds among some Looks, whose frame has failed.
func (c *Camera) refuse(ctx context.Context, f Frame, looks []Look, r *Result, err error) {
	for _, l := range looks {
		if l.Command != nil {
			c.emit(r, l.Command.Reply(f.untracked(ctx, err)))
		}
	}
}

// review lets go of the followed objects that have left or merged. The Engine's lock must be held.
func (c *Camera) review(f Frame, objects []*object, r *Result) {
	var gone []*object
	tracks := make([]associate.Object, len(objects))
	for i, o := range objects {
		tracks[i] = associate.Object{Record: &o.tie, Shape: o.mask}
		if o.tie.Observe(o.mask, f.size(), f.Elapsed); o.tie.Gone(f.Elapsed, c.options.Hold) {
			gone, tracks[i].Shape = append(gone, o), nil
		} else if o.tie.Followed && o.missing && o.mask != nil { // it may have been back for a while
			r.Started = append(r.Started, o.id)
		}
	}
	if !f.Late {
		for _, i := range associate.Merged(tracks, f.Elapsed) {
			gone = append(gone, objects[i])
		}
	}
	c.letGo(gone, r)
}

// letGo also remembers where the objects were, so that a look from before now does not start them again.
func (c *Camera) letGo(gone []*object, r *Result) {
	for _, o := range c.remove(func(o *object) bool { return slices.Contains(gone, o) }) {
		c.emit(r, o.event(command.Dropped))
		c.departed = append(c.departed[max(len(c.departed)+1-maxDeparted, 0):],
			&object{class: o.class, path: o.path, frame: o.frame, tie: o.tie})
	}
}

// associate carries out what a Look calls for, and returns the objects that it has seeded.
func (c *Camera) associate(f Frame, l Look, r *Result) (seeded []*object, err error) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	if c.closed || c.engine.closed {
		return nil, ErrClosed
	}
	look := associate.Look{Time: f.Elapsed, Hold: c.options.Hold, Regular: l.Command == nil}
	seeds, findings := l.seeds(f)
	for i, s := range seeds {
		look.Detections = append(look.Detections, associate.Detection{Class: findings.Objects[i].Class, Box: s.bounds()})
	}
	for _, d := range l.Unsure {
		look.Unsure = append(look.Unsure, associate.Detection{Class: d.Class, Box: box.Round(d.Box)})
	}
	known, tracks := c.tracks(f, look.Regular)
	verdicts, lapsed := look.Match(tracks)
	var gone []*object
	for _, i := range lapsed {
		gone = append(gone, known[i])
	}
	c.letGo(gone, r)

	var full error
	tracked := 0
	for i, v := range verdicts {
		found := &findings.Objects[i]
		o, who, followed := (*object)(nil), identity{class: found.Class}, look.Regular
		switch v.Action {
		case associate.Surplus:
			continue
		case associate.Known, associate.Correct:
			o = known[v.Object]
			o.class = cmp.Or(o.class, found.Class)
			who, followed = identity{id: o.id}, o.tie.Followed
		}
		if v.Action != associate.Known {
			if o, err = c.seed(who, seeds[i], f.size()); err != nil {
				full = err
				continue
			}
			o.tie, seeded = associate.Start(followed, f.Elapsed), append(seeded, o)
			if look.Regular {
				r.Started = append(r.Started, o.id)
			}
		}
		found.ID, found.Name, found.New = o.id, o.name, v.Action == associate.New
		tracked++
	}
	if l.Command == nil {
		r.Full = cmp.Or(r.Full, full)
	} else {
		c.emit(r, l.reply(findings, tracked, full))
	}
	return seeded, nil
}

// seeds makes a prompt of each detection that is on the frame, and lists it for a reply.
func (l Look) seeds(f Frame) (seeds []*seed, findings command.Findings) {
	limit := maxDetections
	if l.Command != nil {
		limit = cmp.Or(l.Command.Options.Limit, limit)
	}
	findings = command.Findings{Text: l.Text, Objects: []command.Match{}}
	for _, d := range l.Detections {
		prompt, err := command.Command{Op: command.Seed, Box: &d.Box}.Prompt(f.Width, f.Height)
		if err != nil {
			continue
		}
		if findings.Found++; len(seeds) < limit {
			s := &seed{Prompt: prompt}
			b := s.bounds()
			seeds = append(seeds, s)
			findings.Objects = append(findings.Objects,
				command.Match{Class: d.Class, Confidence: d.Confidence, Box: [4]int{b.Min.X, b.Min.Y, b.Max.X, b.Max.Y}})
		}
	}
	return seeds, findings
}

func (l Look) reply(findings command.Findings, tracked int, full error) command.Event {
	reply := l.Command.Reply(nil)
	switch {
	case findings.Found == 0:
		findings.Note = "the finder saw nothing that matches"
	case full != nil && tracked == 0:
		reply = l.Command.Reply(full)
	case full != nil:
		findings.Note = fmt.Sprint("some are not tracked, since ", full)
	}
	reply.Findings = &findings
	return reply
}

// tracks says where the objects were on a frame, if asked with those that have been let go since.
func (c *Camera) tracks(f Frame, departed bool) (known []*object, tracks []associate.Object) {
	known = slices.Clone(c.objects)
	for _, o := range c.departed {
		if departed && f.Late && o.frame > f.Number {
			known = append(known, o)
		}
	}
	for _, o := range known {
		t := associate.Object{Record: &o.tie, Class: o.class, Shape: o.mask, Fixed: o.latest == nil || o.latest.frame >= f.Number}
		if !o.adrift() { // whose old place says nothing of who is there now
			t.Box, t.Visible = o.path.Between(f.Number, f.size())
		}
		tracks = append(tracks, t)
	}
	return known, tracks
}

func (f Frame) size() image.Point { return image.Pt(f.Width, f.Height) }

func (f Frame) untracked(ctx context.Context, err error) error {
	return fmt.Errorf("frame %d was not tracked: %w", f.Number, cmp.Or(context.Cause(ctx), err))
}
