package detect

import (
	"cmp"
	"slices"

	"masktrack/engine/internal/find"
)

// The bounds of the default confidence. docs/detector.md has the measurements behind them.
const (
	neverBelow  = 0.1
	alwaysAbove = 0.25
)

// sure keeps those of one phrase's boxes that have the least confidence. Phrases differ tenfold in how sure the model is
// of them, so by default that is half of the surest box's, within bounds. It is so ready to see a person that posts and
// cones pass the lower bound.
func sure(all []find.Detection, least float32) []find.Detection {
	if least == 0 {
		least = neverBelow
		for _, d := range all {
			least = max(least, min(d.Confidence/2, alwaysAbove))
		}
		if len(all) > 0 && wording(all[0].Class) == person {
			least = alwaysAbove
		}
	}
	return slices.DeleteFunc(all, func(d find.Detection) bool { return !(d.Confidence >= least) })
}

// When a box is taken for a surer one's thing again.
const (
	sameClassIoU  = 0.5
	otherClassIoU = 0.8 // a rider and a motorcycle share much of a box
	// A part, such as a wing or a leg, lies inside the whole and is much less sure. One person in front of another is not.
	partInside     = 0.85
	partConfidence = 0.7
)

// distinct sorts detections, the surest first, and keeps one for each thing.
func distinct(all []find.Detection) (kept []find.Detection) {
	slices.SortStableFunc(all, func(a, b find.Detection) int { return cmp.Compare(b.Confidence, a.Confidence) })
	for _, d := range all {
		if !slices.ContainsFunc(kept, func(surer find.Detection) bool { return repeats(d, surer) }) {
			kept = append(kept, d)
		}
	}
	return kept
}

func repeats(d, surer find.Detection) bool {
	inside, iou := overlap(d.Box, surer.Box)
	if d.Class != surer.Class {
		return iou > otherClassIoU
	}
	return iou > sameClassIoU || inside > partInside && d.Confidence < partConfidence*surer.Confidence
}

// overlap gives the share of a that is inside b, and their intersection over their union.
func overlap(a, b [4]float64) (inside, iou float64) {
	shared := area([4]float64{max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])})
	return shared / area(a), shared / (area(a) + area(b) - shared)
}

func area(b [4]float64) float64 { return max(b[2]-b[0], 0) * max(b[3]-b[1], 0) }
