package overlay

import (
	"image"
	"slices"
)

// A mosaic is the mean of each cell of one plane, over some of a grid that starts at the picture's corner. It is all
// that a hidden region is repainted from.
type mosaic struct {
	plane plane
	cell  image.Point     // its size in samples
	cells image.Rectangle // those that have been measured
	means []int64         // theirs, row by row
}

// measure takes the means of the cells that box touches. Both box and cell are in pixels.
func (m *mosaic) measure(p plane, box image.Rectangle, cell int) {
	m.plane, m.cell = p, image.Pt(cell>>p.ShiftX, cell>>p.ShiftY)
	m.cells = image.Rectangle{box.Min.Div(cell), box.Max.Add(image.Pt(cell-1, cell-1)).Div(cell)}
	count := m.cells.Dx() * m.cells.Dy()
	m.means = slices.Grow(m.means[:0], count)[:count]
	clear(m.means)
	// A cell that the picture's edge cuts is moved inside, since the mean of a sliver would show what is in it.
	width, height := min(m.cell.X, p.width), min(m.cell.Y, p.height)
	for row := m.cells.Min.Y; row < m.cells.Max.Y; row++ {
		sums, top := m.row(row), min(row*m.cell.Y, p.height-height)
		for y := top; y < top+height; y++ {
			for i := range sums {
				left := min((m.cells.Min.X+i)*m.cell.X, p.width-width)
				sums[i] += p.sum(y, span{left, left + width})
			}
		}
		for i, sum := range sums {
			area := int64(width * height)
			sums[i] = (sum + area/2) / area
		}
	}
}

// row returns the means of the measured row of cells that is nearest to one.
func (m *mosaic) row(row int) []int64 {
	return m.means[min(max(row-m.cells.Min.Y, 0), m.cells.Dy()-1)*m.cells.Dx():][:m.cells.Dx()]
}

// tile gives each sample in a span of row y its cell's mean.
func (m *mosaic) tile(y int, s span) {
	means := m.row(y / m.cell.Y)
	for column := s.left / m.cell.X; s.left < s.right; column++ {
		end := min((column+1)*m.cell.X, s.right)
		m.plane.set(y, span{s.left, end}, uint32(means[column-m.cells.Min.X]))
		s.left = end
	}
}

// smooth gives a span of row y the values of the quadratic B-spline whose control points are the means. That is close
// to a Gaussian blur, and costs two additions a sample at any size.
func (m *mosaic) smooth(y int, s span) {
	row := y / m.cell.Y
	above, level, below := m.row(row-1), m.row(row), m.row(row+1)
	down := (float64(y-row*m.cell.Y) + 0.5) / float64(m.cell.Y)
	at := func(column int) float64 {
		i := min(max(column-m.cells.Min.X, 0), len(level)-1)
		return spline(float64(above[i]), float64(level[i]), float64(below[i]), down)
	}
	column, step := s.left/m.cell.X, 1/float64(m.cell.X)
	for a, b := at(column-1), at(column); s.left < s.right; column++ {
		c, end := at(column+1), min((column+1)*m.cell.X, s.right)
		t := (float64(s.left-column*m.cell.X) + 0.5) * step
		first := spline(a, b, c, t)
		m.plane.curve(y, span{s.left, end}, first, spline(a, b, c, t+step)-first, (a-2*b+c)*step*step)
		a, b, s.left = b, c, end
	}
}

// spline returns the value at t, from 0 to 1, of the way across a cell of mean b that lies between a and c.
func spline(a, b, c, t float64) float64 { return (a+b)/2 + t*(b-a+t*(a-2*b+c)/2) }
