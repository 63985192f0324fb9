package detect

import (
	"cmp"
	"image"
	"math"
	"slices"

	"masktrack/engine/internal/find"
	"masktrack/internal/box"
)

const (
	tileOverlap = 0.25 // the share of a tile's side that its neighbour has too
	cutWithin   = 0.01 // the share of a tile's longer side within which a box touches its edge

	pieceInside = 0.7 // the share of a piece that must be in a whole box, to be a piece of that
	piecesAgree = 0.5 // the IoU of two boxes of one thing, in the part of the frame that both their views show
	sameBoxIoU  = 0.7 // from which an unsure box adds nothing to a surer one
	maxGlimpses = 4096
)

// tilesFor is the default grid: none up to about 1,000 pixels, where a model sees the frame at its own size or larger, and
// at most 3×3, which is ten views.
func tilesFor(size image.Point) int { return min(max(size.X, size.Y)/1025+1, 3) }

// views gives the whole frame, and then a grid of n×n tiles, if n is more than 1. For 0 it goes by the frame's size.
func views(size image.Point, n int) []image.Rectangle {
	all := []image.Rectangle{{Max: size}}
	if n = cmp.Or(n, tilesFor(size)); n < 2 {
		return all
	}
	span := func(length, i int) (from, to int) {
		side := int(math.Ceil(float64(length) / (float64(n) - float64(n-1)*tileOverlap)))
		from = i * (length - side) / (n - 1)
		return from, from + side
	}
	for i := range n * n {
		left, right := span(size.X, i%n)
		top, bottom := span(size.Y, i/n)
		all = append(all, image.Rect(left, top, right, bottom))
	}
	return all
}

// A glimpse is a detection in one view.
type glimpse struct {
	find.Detection
	sure float32 // the least confidence that its model would ask of the phrase, if this were the surest box
	view [4]float64
	cut  bool // by an edge of the view that is not the frame's, so it may be only a piece of its thing
}

func glimpsed(d find.Detection, view image.Rectangle, frame image.Point) glimpse {
	g := glimpse{Detection: d, view: box.Of(view)}
	margin := cutWithin * float64(max(view.Dx(), view.Dy()))
	for i, edge := range [4]float64{0, 0, float64(frame.X), float64(frame.Y)} {
		g.cut = g.cut || g.view[i] != edge && math.Abs(d.Box[i]-g.view[i]) <= margin
	}
	return g
}

// gather makes one list of what all the views show, the surest first. The least confidence is chosen for the whole
// frame, since an empty tile's surest box is a poor one.
func gather(all []glimpse, least float32) (a find.Answer) {
	slices.SortStableFunc(all, func(a, b glimpse) int { return cmp.Compare(b.Confidence, a.Confidence) })
	needed := map[string]float32{}
	var things, pieces []glimpse
	all = all[:min(len(all), maxGlimpses)]
	for _, g := range all {
		if _, known := needed[g.Class]; !known {
			needed[g.Class] = cmp.Or(least, g.sure)
		}
		switch {
		case g.Confidence < needed[g.Class]:
		case g.cut:
			pieces = append(pieces, g)
		default:
			things = append(things, g)
		}
	}
	sure := slices.Concat(things, pieces)
	for _, piece := range pieces {
		things = fit(things, piece)
	}
	var found []find.Detection
	for _, g := range things {
		if !slices.ContainsFunc(things, func(other glimpse) bool { return g.partOf(other, sure) }) {
			found = append(found, g.Detection)
		}
	}
	a.Detections = distinct(found)
	for _, g := range all { // also sure ones that were left out, since one person may stand in another's box
		again := func(d find.Detection) bool { return d.Class == g.Class && box.IoU(d.Box, g.Box) > sameBoxIoU }
		if !slices.ContainsFunc(a.Detections, again) && !slices.ContainsFunc(a.Unsure, again) {
			a.Unsure = append(a.Unsure, g.Detection)
		}
	}
	return a
}

// fit adds a piece to the things, joined with the rest of it. Where some view has that thing whole, it adds nothing.
func fit(things []glimpse, piece glimpse) []glimpse {
	if slices.ContainsFunc(things, piece.within) {
		return things
	}
	for i := slices.IndexFunc(things, piece.meets); i >= 0; i = slices.IndexFunc(things, piece.meets) {
		other := things[i]
		piece.Box, piece.view = box.Hull(piece.Box, other.Box), box.Hull(piece.view, other.view)
		piece.Confidence = max(piece.Confidence, other.Confidence)
		things = slices.Delete(things, i, i+1)
	}
	return append(things, piece)
}

// partOf reports whether g's view has seen only a part of what another has whole. If it has seen the whole as well, then g
// is someone in front.
func (g glimpse) partOf(whole glimpse, all []glimpse) bool {
	if !g.within(whole) || box.IoU(g.Box, whole.Box) > sameClassIoU || box.Area(g.Box) >= box.Area(whole.Box) {
		return false
	}
	return !slices.ContainsFunc(all, func(twin glimpse) bool {
		return twin.view == g.view && twin.Class == g.Class && box.IoU(twin.Box, box.Common(whole.Box, g.view)) > sameClassIoU && twin.Box != g.Box
	})
}

func (g glimpse) within(whole glimpse) bool {
	return g.Class == whole.Class && !whole.cut && whole.view != g.view && box.Inside(g.Box, whole.Box) > pieceInside
}

func (g glimpse) meets(other glimpse) bool {
	both := box.Common(g.view, other.view)
	iou := box.IoU(box.Common(g.Box, both), box.Common(other.Box, both))
	return g.Class == other.Class && iou > piecesAgree
}
