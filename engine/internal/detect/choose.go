package detect

import (
	"cmp"
	"slices"

	"masktrack/engine/internal/find"
	"masktrack/internal/box"
)

// When a box is taken for a surer one's thing again.
const (
	sameClassIoU  = 0.5
	otherClassIoU = 0.8 // a rider and a motorcycle share much of a box
	// A part, such as a wing or a leg, lies inside the whole and is much less sure. One person in front of another is not.
	partInside     = 0.85
	partConfidence = 0.7
)

// distinct sorts detections, the surest first, and keeps one for each thing.
func distinct(all []find.Detection) []find.Detection { return without(all, repeats) }

// unrepeated keeps all but the boxes that are nearly a surer one, since one inside another may be a child in front.
func unrepeated(all []find.Detection) []find.Detection {
	return without(all, func(d, surer find.Detection) bool {
		return d.Class == surer.Class && box.IoU(d.Box, surer.Box) > sameBoxIoU
	})
}

func without(all []find.Detection, repeats func(d, surer find.Detection) bool) (kept []find.Detection) {
	slices.SortStableFunc(all, func(a, b find.Detection) int { return cmp.Compare(b.Confidence, a.Confidence) })
	for _, d := range all {
		if !slices.ContainsFunc(kept, func(surer find.Detection) bool { return repeats(d, surer) }) {
			kept = append(kept, d)
		}
	}
	return kept
}

func repeats(d, surer find.Detection) bool {
	inside, iou := box.Inside(d.Box, surer.Box), box.IoU(d.Box, surer.Box)
	if d.Class != surer.Class {
		return iou > otherClassIoU
	}
	return iou > sameClassIoU || inside > partInside && d.Confidence < partConfidence*surer.Confidence
}
