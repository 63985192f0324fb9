// Package mot reads labels and tracks in MOTChallenge's layout, and scores tracks as the benchmark's TrackEval does.
// It imports nothing of masktrack's, so any test may use it.
package mot

import "slices"

// A Box is one thing on one frame, counted as in masktrack's results: MOTChallenge's frames and pixels start at 1, and
// these at 0.
type Box struct {
	Frame, ID int
	Edges     [4]float64 // left, top, right, bottom

	// These concern labels.
	Ignored    bool    // it need not be found
	Class      int     // MOT17's; Pedestrian if the file has none
	Visibility float64 // from 0 to 1; 1 if the file has none
}

// MOT17's classes of people, and of what is fairly taken for one.
const (
	Pedestrian   = 1
	Rider        = 2
	StillPerson  = 7
	Likeness     = 8
	MirrorPerson = 12
)

// Excuses reports whether a track on this label counts as neither true nor false.
func (b Box) Excuses() bool {
	return b.Ignored && slices.Contains([]int{Rider, StillPerson, Likeness, MirrorPerson}, b.Class)
}

// On lists the boxes of the frames from first up to, but without, end.
func On(boxes []Box, first, end int) []Box {
	return slices.DeleteFunc(slices.Clone(boxes), func(b Box) bool { return b.Frame < first || b.Frame >= end })
}

// Frames is the number of frames up to the last that has a box.
func Frames(boxes []Box) (n int) {
	for _, b := range boxes {
		n = max(n, b.Frame+1)
	}
	return n
}
