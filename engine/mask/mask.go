package mask

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
)

// A Mask is the set of a frame's pixels that one object covers. It is never empty, and never changed once made.
type Mask struct {
	Box      image.Rectangle // the tightest box round the set pixels
	Pix      []byte          // the box's pixels row by row with no padding: 255 on the object, 0 off it
	Area     int             // the number of set pixels
	Centroid [2]float64      // the mean x and y of their centres
}

// New makes a Mask from the pixels of box, row by row, in which any value but 0 is on the object.
// It takes ownership of pix, and returns nil when no pixel is set. It panics if pix is too short for box.
func New(box image.Rectangle, pix []byte) *Mask {
	if box.Empty() {
		return nil
	}
	width, height := box.Dx(), box.Dy()
	if len(pix) < width*height {
		panic(fmt.Sprintf("mask: box %v has %d pixels, but got %d", box, width*height, len(pix)))
	}
	var tight image.Rectangle
	var area, sumX, sumY int
	for y := range height {
		row := normalizeRow(pix[y*width:][:width])
		tight = tight.Union(image.Rect(row.left, y, row.right, y+1))
		area += row.count
		sumX += row.sumX
		sumY += row.count * y
	}
	if area == 0 {
		return nil
	}
	return &Mask{
		Box:  tight.Add(box.Min),
		Pix:  crop(pix, width, tight),
		Area: area,
		Centroid: [2]float64{
			float64(box.Min.X) + float64(sumX)/float64(area) + 0.5,
			float64(box.Min.Y) + float64(sumY)/float64(area) + 0.5,
		},
	}
}

// rowStats describes the set pixels of one row.
type rowStats struct {
	left, right int // their extent, with right exclusive
	count, sumX int
}

// normalizeRow turns every non-zero pixel into 255 and measures the row, eight pixels at a time.
func normalizeRow(row []byte) rowStats {
	const (
		lowBits   = 0x7f7f7f7f7f7f7f7f
		countUp   = 0x0101010101010101 // multiplying by it sums the bytes into the top one
		offsetsUp = 0x0001020304050607 // the same, with each byte weighted by its offset
	)
	var count, sumX, x int
	end := 0 // no pixel from here on is set
	for ; x+8 <= len(row); x += 8 {
		word := binary.LittleEndian.Uint64(row[x:])
		if word == 0 {
			continue
		}
		ones := ((word&lowBits + lowBits) | word) &^ lowBits >> 7 // 1 in each non-zero byte
		binary.LittleEndian.PutUint64(row[x:], ones*255)
		end = x + 8
		n := int(ones * countUp >> 56)
		count += n
		sumX += n*x + int(ones*offsetsUp>>56)
	}
	for ; x < len(row); x++ {
		if row[x] == 0 {
			continue
		}
		row[x] = 255
		end = x + 1
		count++
		sumX += x
	}
	if count == 0 {
		return rowStats{}
	}
	return rowStats{bytes.IndexByte(row, 255), bytes.LastIndexByte(row[:end], 255) + 1, count, sumX}
}

// crop packs the rows of box together. It reuses pix, unless that would keep a much larger array alive.
func crop(pix []byte, stride int, box image.Rectangle) []byte {
	width, size := box.Dx(), box.Dx()*box.Dy()
	packed := pix[:size:size]
	if size < cap(pix)/2 {
		packed = make([]byte, size)
	}
	for y := range box.Dy() {
		copy(packed[y*width:], pix[(box.Min.Y+y)*stride+box.Min.X:][:width])
	}
	return packed
}

// row returns row y of area, which must lie inside the mask's box.
func (m *Mask) row(area image.Rectangle, y int) []byte {
	return m.Pix[(y-m.Box.Min.Y)*m.Box.Dx()+area.Min.X-m.Box.Min.X:][:area.Dx()]
}

// IoU returns the intersection over union of two masks. A nil mask is empty, and two empty masks agree fully.
func IoU(a, b *Mask) float64 {
	if a == b {
		return 1
	}
	if a == nil || b == nil {
		return 0
	}
	overlap := a.Box.Intersect(b.Box)
	shared := 0
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		other := b.row(overlap, y)
		for x, pixel := range a.row(overlap, y) {
			shared += int(pixel & other[x] & 1)
		}
	}
	return float64(shared) / float64(a.Area+b.Area-shared)
}

// Union is the pixels that are in either mask. Neither may be nil.
func Union(a, b *Mask) *Mask {
	box := a.Box.Union(b.Box)
	pix := make([]byte, box.Dx()*box.Dy())
	for _, m := range []*Mask{a, b} {
		for i, on := range m.Pix {
			p := m.Box.Min.Sub(box.Min).Add(image.Pt(i%m.Box.Dx(), i/m.Box.Dx()))
			pix[p.Y*box.Dx()+p.X] |= on
		}
	}
	return New(box, pix)
}
