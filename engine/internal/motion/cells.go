package motion

import (
	"image"
	"math"
	"slices"
)

// Size is how many cells the Scene has across and down.
func (s *Scene) Size() image.Point { return image.Pt(s.width, s.height) }

// Patched is a copy of s, with the cells that keep names taken from an older Scene of the same size.
func (s *Scene) Patched(older *Scene, keep []bool) *Scene {
	out := &Scene{region: s.region, grid: grid{width: s.width, height: s.height, was: slices.Clone(s.was), slack: slices.Clone(s.slack)}}
	for cell, kept := range keep {
		if kept {
			copy(out.was[3*cell:][:3], older.was[3*cell:])
			copy(out.slack[3*cell:][:3], older.slack[3*cell:])
		}
	}
	return out
}

// mostChange bounds the change that Changes takes for noise. When the whole picture moves, everything looks like noise.
const mostChange = 20

// Changes tells for each cell whether it differs in another Scene of the same size.
func (s *Scene) Changes(other *Scene) []bool {
	changed := make([]bool, s.width*s.height)
	for colour := range 3 {
		exposure, limit := s.noise(other.was, colour)
		limit = min(limit, mostChange)
		for cell := range changed {
			i := 3*cell + colour
			if abs(int(other.was[i])-int(s.was[i])-exposure) > limit+int(s.slack[i]) {
				changed[cell] = true
			}
		}
	}
	return changed
}

// noise measures how one colour of all a later picture has shifted, and how far a cell may differ besides.
func (g *grid) noise(now []byte, colour int) (exposure, limit int) {
	var cells histogram
	for i := colour; i < len(now); i += 3 {
		cells.add(int(now[i]) - int(g.was[i]))
	}
	return min(max(int(math.Round(cells.quantile(0.5))), -mostExposure), mostExposure), int(min(max(noises*cells.deviation(), leastCell), mostCell))
}
