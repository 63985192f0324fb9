package eval

import "masktrack/engine/mask"

// A Score is how well one object was tracked, as means over its scored frames.
type Score struct {
	Sequence string  `json:"sequence"`
	Object   string  `json:"object"`
	J        float64 `json:"j"`        // the IoU of its masks with the labels
	F        float64 `json:"f"`        // the F-measure of their outlines
	Excluded bool    `json:"excluded"` // from the mean
}

// Name is how an object is known across sequences, such as "libby 1".
func (s Score) Name() string { return s.Sequence + " " + s.Object }

// A tally keeps the running scores of a sequence's objects.
type tally struct {
	scores []Score
	frames int
}

func newTally(sequence string, first Labels) *tally {
	t := new(tally)
	for _, o := range first.Objects {
		t.scores = append(t.scores, Score{Sequence: sequence, Object: o.Name})
	}
	return t
}

// add scores one frame. An object that is missing from either side has an empty mask there.
func (t *tally) add(found []mask.Object, truth Labels) {
	t.frames++
	for i := range t.scores {
		s := &t.scores[i]
		got, want := maskOf(found, s.Object), maskOf(truth.Objects, s.Object)
		s.J += (mask.IoU(got, want) - s.J) / float64(t.frames)
		s.F += (boundaryF(got, want, truth.Size) - s.F) / float64(t.frames)
	}
}
