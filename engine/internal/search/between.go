package search

import (
	"image"
	"slices"
)

// Between is At, but on a frame that the model passed over the box lies between those before and after.
func (p *Path) Between(frame int64, size image.Point) (box image.Rectangle, visible bool) {
	i := slices.IndexFunc(p.stops, func(s stop) bool { return s.frame >= frame })
	if i <= 0 || !p.stops[i-1].visible || !p.stops[i].visible {
		return p.At(frame, size)
	}
	first, last := p.stops[i-1].frame, p.stops[i].frame
	from, _ := p.At(first, size)
	to, _ := p.At(last, size)
	mix := func(a, b image.Point) image.Point {
		return a.Add(b.Sub(a).Mul(int(frame - first)).Div(int(last - first)))
	}
	return image.Rectangle{Min: mix(from.Min, to.Min), Max: mix(from.Max, to.Max)}, true
}
