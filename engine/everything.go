package engine

import (
	"cmp"
	"context"
	"image"
	"maps"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/internal/sam2"
	"masktrack/internal/box"
)

// A proposal is a candidate from a grid of clicks that has passed the filters. Thousands do, and few outlast the
// removal of duplicates, so a proposal keeps no pixels: those few are decoded again.
type proposal struct {
	click, candidate   int
	quality, stability float32
	box                image.Rectangle
}

// Everything finds the things in the picture as SAM 2's automatic mask generator does, the one of highest quality first.
// It clicks on a grid, keeps the candidates that pass the filters, and removes duplicates.
func (s *Still) Everything(ctx context.Context, o command.EverythingOptions) ([]Candidate, error) {
	found, _, err := everything(ctx, s, o, func(c Candidate) Candidate { return c })
	return found, err
}

// everything is Everything with what keep makes of each mask, so that all their pixels need not be held at once. It also
// says how many there are before the limit.
func everything[T any](ctx context.Context, s *Still, o command.EverythingOptions, keep func(Candidate) T) (found []T, count int, err error) {
	if err := o.Validate(); err != nil {
		return nil, 0, err
	}
	o = o.WithDefaults()
	clicks := clickGrid(o.Grid, s.view.Size())
	proposals, err := s.propose(ctx, clicks, o)
	if err == nil {
		proposals, err = suppress(ctx, proposals, *o.NMS)
	}
	if err != nil {
		return nil, 0, err
	}

	ranks := map[int][]int{} // by click
	for rank, p := range proposals[:min(len(proposals), o.Limit)] {
		ranks[p.click] = append(ranks[p.click], rank)
	}
	wanted, kept := slices.Sorted(maps.Keys(ranks)), map[int]T{}
	var again [][]sam2.Point
	for _, click := range wanted {
		again = append(again, clicks[click])
	}
	err = s.decode(ctx, again, func(i int, d decoded) {
		for _, rank := range ranks[wanted[i]] {
			p := proposals[rank]
			if m := s.mask(d.logits(p.candidate)); m != nil { // a speck may vanish in another batch's rounding
				kept[rank] = keep(Candidate{m, p.quality, p.stability})
			}
		}
	})
	if err != nil {
		return nil, 0, err
	}
	for _, rank := range slices.Sorted(maps.Keys(kept)) {
		found = append(found, kept[rank])
	}
	return found, len(proposals), nil
}

// clickGrid clicks the middle of each of side × side cells.
func clickGrid(side int, size image.Point) (clicks [][]sam2.Point) {
	middle := func(cell, pixels int) float64 { return (float64(cell) + 0.5) / float64(side) * float64(pixels) }
	for i := range side * side {
		clicks = append(clicks, []sam2.Point{{X: middle(i%side, size.X), Y: middle(i/side, size.Y), Label: sam2.On}})
	}
	return clicks
}

// propose filters each click's alternatives, the cheapest test first.
func (s *Still) propose(ctx context.Context, clicks [][]sam2.Point, o command.EverythingOptions) (proposals []proposal, err error) {
	err = s.decode(ctx, clicks, func(click int, d decoded) {
		for k := 1; k < len(d.Quality); k++ {
			if *o.Quality > 0 && d.Quality[k] <= float32(*o.Quality) {
				continue
			}
			stability := s.gauge.Stability(d.logits(k), float32(*o.StabilityOffset))
			if stability < float32(*o.Stability) {
				continue
			}
			if area, box := s.gauge.Measure(d.logits(k), 0); area >= max(o.MinArea, 1) {
				proposals = append(proposals, proposal{click, k, d.Quality[k], stability, box})
			}
		}
	})
	return proposals, err
}

// suppress ranks proposals by quality, and leaves out each whose box overlaps a better one's by more than an IoU.
func suppress(ctx context.Context, proposals []proposal, iou float64) (kept []proposal, err error) {
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.quality, a.quality) })
	for _, p := range proposals {
		if err := ctx.Err(); err != nil { // the finest grid with no filters takes seconds
			return nil, err
		}
		if !slices.ContainsFunc(kept, func(better proposal) bool { return boxIoU(p.box, better.box) > iou }) {
			kept = append(kept, p)
		}
	}
	return kept, nil
}

// boxIoU measures boxes as SAM 2's generator does, from the first pixel's centre to the last's, but never as empty.
func boxIoU(a, b image.Rectangle) float64 {
	between := func(r image.Rectangle) image.Rectangle {
		return image.Rect(r.Min.X, r.Min.Y, max(r.Max.X-1, r.Min.X+1), max(r.Max.Y-1, r.Min.Y+1))
	}
	return box.IoU(box.Of(between(a)), box.Of(between(b)))
}
