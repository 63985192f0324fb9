package overlay

import (
	"fmt"
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
	"masktrack/overlay/internal/label"
)

var (
	vacantColor   = white
	occupiedColor = rgb{1, 0.75, 0}
	lineColor     = rgb{0.2, 0.85, 1}
)

// DrawCounts outlines each zone, in amber while it is occupied, and draws each line with an arrow that points in.
// A tag gives each one's name and counts. Whatever lies outside the picture is clipped.
func (p *Painter) DrawCounts(pic Picture, counts mask.Counts) {
	for _, z := range counts.Zones {
		pic.path(append(slices.Clip(z.Points), z.Points[0]), zoneColor(z))
	}
	for _, l := range counts.Lines {
		pic.path(l.Points, lineColor)
		pic.path(arrow(l.Points[0], l.Points[1], float64(5*pic.strokeWidth())), lineColor)
	}
	p.countTags.picture++
	for _, z := range counts.Zones {
		p.drawCount(pic, z.Points, zoneColor(z), z.Name, fmt.Sprintf("%d inside, %d entered", z.Occupancy, z.Entered))
	}
	for _, l := range counts.Lines {
		p.drawCount(pic, l.Points, lineColor, l.Name, fmt.Sprintf("%d in, %d out", l.In, l.Out))
	}
}

func zoneColor(z mask.Zone) rgb {
	if z.Occupancy > 0 {
		return occupiedColor
	}
	return vacantColor
}

// drawCount puts a tag over the topmost point. The name is set apart from the figures, so that it is rendered only
// once, and neither its length nor its direction of writing upsets them.
func (p *Painter) drawCount(pic Picture, points [][2]float64, color rgb, name, figures string) {
	top := points[0]
	for _, at := range points {
		if at[1] < top[1] {
			top = at
		}
	}
	render := func(text string) *image.Alpha {
		return p.countTags.get(label.Label{Name: text, Size: pic.textSize(), MaxWidth: pic.Width / 2}, !p.Live)
	}
	first, second := render(name), render(figures)
	size := image.Pt(first.Rect.Dx()&^1+second.Rect.Dx(), max(first.Rect.Dy(), second.Rect.Dy()))
	at := placeTag(size, image.Pt(int(top[0]), int(top[1])), pic.bounds())
	pic.tag(at, first, color)
	pic.tag(at.Add(image.Pt(first.Rect.Dx()&^1, 0)), second, color)
}

// arrow is a path from the middle of a line towards the right hand of someone who goes along it.
func arrow(from, to [2]float64, head float64) [][2]float64 {
	sin, cos := math.Sincos(math.Atan2(to[1]-from[1], to[0]-from[0]))
	at := func(along, across float64) [2]float64 {
		return [2]float64{(from[0]+to[0])/2 + head*(along*cos-across*sin), (from[1]+to[1])/2 + head*(along*sin+across*cos)}
	}
	return [][2]float64{at(0, 0), at(0, 2), at(-0.6, 1.2), at(0, 2), at(0.6, 1.2)}
}

// path joins points with lines that are edged with black, to show on any ground.
func (p *Picture) path(points [][2]float64, color rgb) {
	half := float64(p.strokeWidth()) / 2
	for i, to := range points[1:] {
		p.stroke(points[i], to, half+1, black)
	}
	for i, to := range points[1:] {
		p.stroke(points[i], to, half, color)
	}
}

// stroke paints what a square pen covers on its way from a to b. The pen reaches half to each side.
func (p *Picture) stroke(a, b [2]float64, half float64, color rgb) {
	if a[1] > b[1] {
		a, b = b, a
	}
	ink := p.ink(color)
	for y := max(int(math.Round(a[1]-half)), 0); y < min(int(math.Round(b[1]+half)), p.Height); y++ {
		left, right := a[0], b[0]
		if height := b[1] - a[1]; height > 0 {
			x := func(y float64) float64 { return a[0] + (b[0]-a[0])*min(max((y-a[1])/height, 0), 1) }
			left, right = x(float64(y)+0.5-half), x(float64(y)+0.5+half)
		}
		p.blendSpan(y, span{int(math.Round(min(left, right) - half)), int(math.Round(max(left, right) + half))}, ink, opaque)
	}
}
