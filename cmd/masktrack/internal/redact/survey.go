package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// A review has a moment from each of at most so many equal stretches of an input, besides its first and last frames.
const (
	mostStretches   = 48
	shortestStretch = 10 // frames
	mostReasons     = 6  // that are given for one moment
)

// What the reasons for checking a frame weigh. The worst is that someone is in the clear by mistake.
const (
	weightUnsure = 1
	weightLost   = 2
	weightEdge   = 4 // just before an object's first mask, or just after it is let go
	weightFreed  = 16
)

// A survey goes through an input's cues, and notes who is there and what is worth checking.
type survey struct {
	interval time.Duration
	frames   int64
	people   []*person
	byKey    map[key]*person
	doubts   map[int64]*doubt
	before   []*person // those that the frame before has
	seen     int       // its boxes with no mask
	blank    bool      // it is hidden whole
}

// A key tells objects apart, whose ids start from 1 in each pass.
type key struct {
	id    int
	added bool
}

// A person is an object over a whole input.
type person struct {
	mask.Object // with no Mask
	Added       bool
	Freed       bool
	First, Last place // with a mask
	Largest     place

	area   int // there; 0 if it has never had a mask
	masked bool
	met    int64 // the latest frame that lists it
}

// A place is where and when an object is.
type place struct {
	Frame int64
	Time  time.Duration
	Box   image.Rectangle
}

// Label is how the page speaks of a person.
func (p *person) Label() string {
	if p.Added {
		return p.Name + " (added)"
	}
	return fmt.Sprint("id ", p.ID)
}

// A doubt is why a frame is worth checking.
type doubt struct {
	weight  int
	reasons []string
}

// surveyJob returns a job's review, which has no pictures yet.
func surveyJob(ctx context.Context, j *job, regions []image.Rectangle, interval time.Duration) (*review, error) {
	script, err := openScript(j, regions)
	if err != nil {
		return nil, err
	}
	defer script.close()
	s := &survey{interval: interval, byKey: map[key]*person{}, doubts: map[int64]*doubt{}}
	for {
		c, err := script.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		s.take(c)
	}
	var found []mask.Object
	for _, p := range s.people {
		if !p.Added {
			found = append(found, p.Object)
		} else if p.area == 0 {
			return nil, fmt.Errorf("the seed %q finds nothing, so it would hide nobody: move it, or give it a box", p.Name)
		}
	}
	if unmatched := j.freed.Unmatched(found); len(unmatched) > 0 {
		j.refuse(fmt.Sprintf("there is no %v to free", unmatched))
	}
	people := slices.DeleteFunc(s.people, func(p *person) bool { return p.area == 0 })
	if len(people) == 0 {
		j.notes = append(j.notes, "nobody was found: look at the page before you share the copy")
	}
	return &review{Input: j.Label, Copy: j.copy, Frames: s.frames, Notes: j.notes, People: people, Moments: s.moments(), survey: s}, nil
}

func (s *survey) timeOf(c cue) time.Duration {
	if c.PTS == mask.NoPTS {
		return time.Duration(c.Number) * s.interval
	}
	return c.PTS
}

func (s *survey) take(c cue) {
	var present []*person
	for i, o := range slices.Concat(c.Objects, c.added) {
		present = append(present, s.meet(c, o, i >= len(c.Objects)))
	}
	for _, p := range s.before {
		if p.met != c.Number && p.area > 0 && !p.Freed {
			s.note(c.Number, weightEdge, p.Label()+" is no longer followed: have they left?")
		}
	}
	seen := 0
	for _, u := range c.Unsure {
		if u.Cause == mask.Seen {
			seen++
		}
	}
	if seen > s.seen {
		s.note(c.Number, weightUnsure, "Something is half seen, and hidden only by its box.")
	}
	blank := !c.Accounts(c.size()) || c.Unlooked() != ""
	if blank && !s.blank {
		s.note(c.Number, weightLost, "All is hidden, since it is not known where people are.")
	}
	s.before, s.seen, s.blank, s.frames = present, seen, blank, s.frames+1
}

// meet takes in one object of a frame.
func (s *survey) meet(c cue, o mask.Object, added bool) *person {
	p := s.byKey[key{o.ID, added}]
	if p == nil {
		p = &person{Object: mask.Object{ID: o.ID, Name: o.Name, Class: o.Class}, Added: added}
		s.people, s.byKey[key{o.ID, added}] = append(s.people, p), p
	}
	was := p.masked
	if p.met, p.masked = c.Number, o.Mask != nil; !p.masked {
		if was && !p.Freed {
			s.note(c.Number, weightLost, p.Label()+" has lost its mask, and is hidden where it last was.")
		}
		return p
	}
	here := place{c.Number, s.timeOf(c), o.Mask.Box}
	p.Freed = !added && slices.ContainsFunc(c.spared, func(spared mask.Object) bool { return spared.ID == o.ID })
	if p.Freed && !was {
		s.note(c.Number, weightFreed, p.Label()+" is in the clear from here: is this the one who has consented?")
	} else if !p.Freed && p.area == 0 && c.Number > 0 {
		s.note(c.Number-1, weightEdge, p.Label()+" has its first mask on the next frame: do they show here?")
	}
	if p.area == 0 {
		p.First = here
	}
	if p.Last = here; o.Mask.Area > p.area {
		p.Largest, p.area = here, o.Mask.Area
	}
	return p
}

func (s *survey) note(frame int64, weight int, reason string) {
	d := s.doubts[frame]
	if d == nil {
		d = new(doubt)
		s.doubts[frame] = d
	}
	if d.weight += weight; len(d.reasons) < mostReasons || weight == weightFreed {
		d.reasons = append(d.reasons, reason)
	}
}

// moments picks the weightiest frame of each stretch. A quiet stretch has one too: whoever was never seen leaves no sign.
func (s *survey) moments() (moments []*moment) {
	if s.frames == 0 {
		return nil
	}
	last := s.frames - 1
	chosen := []int64{0, last}
	length := max(shortestStretch, (s.frames+mostStretches-1)/mostStretches)
	for start := int64(0); start <= last; start += length {
		end := min(start+length, s.frames)
		best, weight := (start+end)/2, 0
		for n := start; n < end; n++ {
			if d := s.doubts[n]; d != nil && d.weight > weight && n != 0 && n != last {
				best, weight = n, d.weight
			}
		}
		chosen = append(chosen, best)
	}
	slices.Sort(chosen)
	for _, n := range slices.Compact(chosen) {
		m := &moment{Frame: n}
		if d := s.doubts[n]; d != nil {
			m.Reasons = d.reasons
		}
		switch {
		case n == 0:
			m.Reasons = append(m.Reasons, "The first frame: does anyone show who was never seen?")
		case n == last:
			m.Reasons = append(m.Reasons, "The last frame: has anyone just come in?")
		case m.Reasons == nil:
			m.Reasons = []string{"A spot check: does anyone show who was never seen?"}
		}
		moments = append(moments, m)
	}
	return moments
}
