package eval

import (
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
)

// Options say what to track and what to score. The zero value is the DAVIS benchmark, seeded by mask.
type Options struct {
	Sequences []string    // as Find takes them
	ByBox     bool        // seed each object with its box alone
	Every     int         // give the engine only every Nth frame
	Frames    int         // stop after so many of each sequence's frames
	Exclude   []string    // objects to leave out of the mean, each as Score.Name has it
	Canvas    image.Point // set each frame, unscaled, in the middle of a grey one of this size
	Results   string      // a folder for each sequence's result lines, in SEQUENCE.jsonl
}

// A Plan is an evaluation that has been checked as far as it can be without a model.
type Plan struct {
	options Options
	clips   []clip
}

// A clip is the part of a sequence that is to be tracked.
type clip struct {
	Sequence
	first Labels
	given []int // the frames that the engine gets
}

// NewPlan finds a folder's sequences and their objects, so that most mistakes show before any time is spent.
func NewPlan(root string, options Options) (*Plan, error) {
	sequences, err := Find(root, options.Sequences)
	if err != nil {
		return nil, err
	}
	p := &Plan{options: options}
	var objects []string
	for _, s := range sequences {
		c, err := newClip(s, options)
		if err != nil {
			return nil, fmt.Errorf("sequence %s: %w", s.Name, err)
		}
		p.clips = append(p.clips, c)
		for _, score := range newTally(s.Name, c.first).scores {
			objects = append(objects, score.Name())
		}
	}
	for _, name := range options.Exclude {
		// A sequence that is not being tracked may be named, so that one exclusion serves any choice of sequences.
		sequence := name[:max(strings.LastIndexByte(name, ' '), 0)]
		if !slices.Contains(objects, name) && !p.leavesOut(root, sequence) {
			return nil, fmt.Errorf("there is no object %q to exclude: name one as SEQUENCE INDEX, such as %q", name, objects[0])
		}
	}
	if !slices.ContainsFunc(objects, func(name string) bool { return !slices.Contains(options.Exclude, name) }) {
		return nil, errors.New("every object is excluded")
	}
	return p, nil
}

// leavesOut reports whether the folder has a sequence that is not in the plan.
func (p *Plan) leavesOut(root, sequence string) bool {
	_, err := Find(root, []string{sequence})
	return err == nil && !slices.ContainsFunc(p.clips, func(c clip) bool { return c.Name == sequence })
}

func newClip(s Sequence, options Options) (clip, error) {
	first, err := s.Labels(0)
	if err != nil {
		return clip{}, err
	}
	if len(first.Objects) == 0 {
		return clip{}, fmt.Errorf("%s has no object to seed", s.annotation(0))
	}
	if _, err := newCanvas(options.Canvas, first.Size); err != nil {
		return clip{}, err
	}
	c := clip{Sequence: s, first: first}
	for n := range s.Frames {
		if n%max(options.Every, 1) != 0 || options.Frames > 0 && n >= options.Frames {
			continue
		}
		if _, err := os.Stat(s.annotation(n)); err != nil && s.scored(n) {
			return clip{}, fmt.Errorf("frame %d has no annotation: %w", n, err)
		}
		c.given = append(c.given, n)
	}
	if !slices.ContainsFunc(c.given, s.scored) {
		return clip{}, errors.New("no frame is left to score, since a sequence's first and last never are")
	}
	return c, nil
}

// MaxObjects is the most objects that are tracked at once.
func (p *Plan) MaxObjects() (most int) {
	for _, c := range p.clips {
		most = max(most, len(c.first.Objects))
	}
	return most
}
