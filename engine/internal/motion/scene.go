package motion

import "image"

// sceneCells is the most cells along a Scene's longer side. The smallest person whom a detector sees fills several.
const sceneCells = 320

// A Scene holds how a part of the frame looked at some time. The zero Scene holds nothing.
type Scene struct {
	region image.Rectangle
	grid
}

// Start takes note of a region of a picture.
func (s *Scene) Start(p Picture, region image.Rectangle) error {
	cell := max(leastSide, (max(region.Dx(), region.Dy())+sceneCells-1)/sceneCells)
	s.region = image.Rectangle{}
	s.resize((region.Dx()+cell-1)/cell, (region.Dy()+cell-1)/cell)
	if err := p.Scale(s.was, s.width, s.height, region); err != nil {
		return err
	}
	s.region = region
	s.measureEdges()
	return nil
}

// Like reports whether a later Scene shows the same region, and nothing in it has changed.
func (s *Scene) Like(later *Scene) bool {
	return !s.region.Empty() && s.region == later.region && !s.differs(later.was, func(int) bool { return true })
}
