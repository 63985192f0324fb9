package outline

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// tried bounds how many of a ring's corners are tried as a bridge's end.
const tried = 256

// A bridge leads from a corner of one ring to a corner of another.
type bridge struct{ from, ring, to int }

// Join makes one polygon of several, for formats that have neither holes nor pieces. Each ring is reached from the nearest
// of those before it, there and back along one line, which encloses nothing.
func Join(rings [][]image.Point) []image.Point {
	bridges := make([][]bridge, len(rings)) // by the ring that they leave
	for i := 1; i < len(rings); i++ {
		parent, best, shortest := 0, bridge{}, int64(math.MaxInt64)
		for k, earlier := range rings[:i] {
			if from, to, squared := nearest(earlier, rings[i]); squared < shortest {
				parent, best, shortest = k, bridge{from, i, to}, squared
			}
		}
		bridges[parent] = append(bridges[parent], best)
	}
	var points []image.Point
	var goRound func(ring, start int)
	goRound = func(ring, start int) {
		corners, ahead := rings[ring], bridges[ring]
		along := func(b bridge) int { return (b.from - start + len(corners)) % len(corners) }
		slices.SortStableFunc(ahead, func(a, b bridge) int { return cmp.Compare(along(a), along(b)) })
		for i := range corners {
			corner := corners[(start+i)%len(corners)]
			for points = append(points, corner); len(ahead) > 0 && along(ahead[0]) == i; ahead = ahead[1:] {
				goRound(ahead[0].ring, ahead[0].to)
				points = append(points, rings[ahead[0].ring][ahead[0].to], corner)
			}
		}
	}
	goRound(0, 0)
	return points
}

// nearest returns a corner of each ring, and the square of their distance.
func nearest(a, b []image.Point) (inA, inB int, squared int64) {
	squared = math.MaxInt64
	for i := 0; i < len(a); i += len(a)/tried + 1 {
		for k := 0; k < len(b); k += len(b)/tried + 1 {
			if gap := a[i].Sub(b[k]); dot(gap, gap) < squared {
				inA, inB, squared = i, k, dot(gap, gap)
			}
		}
	}
	return inA, inB, squared
}
