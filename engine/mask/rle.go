package mask

import (
	"encoding/binary"
	"fmt"
	"image"
	"iter"
	"math/bits"
	"slices"
)

// maxPixels bounds what a few bytes of RLE can make a reader allocate. It is four 8K frames.
const maxPixels = 1 << 27

// MaxFramePixels bounds what one result line can make a reader allocate: the pixels in all its masks' boxes.
const MaxFramePixels = 1 << 30

// An RLE is a whole frame's mask in COCO's run-length encoding.
type RLE struct {
	Width, Height int
	Counts        []uint32 // the lengths of alternate off and on runs, down each column from the left
}

// RLE encodes the mask for a frame of the given size, exactly as pycocotools does.
// Pixels outside the frame are left out, and a nil mask is empty.
func (m *Mask) RLE(width, height int) RLE {
	var edges []uint32
	if m != nil {
		edges = m.edges(width, height)
	}
	counts := make([]uint32, 0, len(edges)+1)
	var start uint32
	for i := 0; i < len(edges); i++ {
		if i+1 < len(edges) && edges[i] == edges[i+1] {
			i++ // a run goes on from the foot of one column to the head of the next
			continue
		}
		counts = append(counts, edges[i]-start)
		start = edges[i]
	}
	if total := uint32(width * height); start < total {
		counts = append(counts, total-start)
	}
	return RLE{Width: width, Height: height, Counts: counts}
}

// edges returns, in order, the column-major positions at which each column's runs begin and end.
// Comparing whole rows and sorting the few differences is much faster than walking down the columns.
func (m *Mask) edges(width, height int) []uint32 {
	area := m.Box.Intersect(image.Rect(0, 0, width, height))
	edges := make([]uint32, 0, 4*area.Dx())
	blank := make([]byte, area.Dx())
	above := blank
	for y := area.Min.Y; y <= area.Max.Y; y++ {
		row := blank
		if y < area.Max.Y {
			row = m.row(area, y)
		}
		for x := nextDifference(above, row, 0); x < len(row); x = nextDifference(above, row, x+1) {
			edges = append(edges, uint32((area.Min.X+x)*height+y))
		}
		above = row
	}
	slices.Sort(edges)
	return edges
}

// nextDifference returns the first index from x on at which a and b differ, or their length.
func nextDifference(a, b []byte, x int) int {
	for ; x+8 <= len(a); x += 8 {
		if diff := binary.LittleEndian.Uint64(a[x:]) ^ binary.LittleEndian.Uint64(b[x:]); diff != 0 {
			return x + bits.TrailingZeros64(diff)/8
		}
	}
	for x < len(a) && a[x] == b[x] {
		x++
	}
	return x
}

// Validate reports whether the size is that of a picture and the counts add up to it. It decodes nothing.
func (r RLE) Validate() error {
	if r.Width < 1 || r.Height < 1 {
		return fmt.Errorf("mask size [%d,%d] must be a positive height and width", r.Height, r.Width)
	}
	if r.Width > maxPixels/r.Height {
		return fmt.Errorf("mask size [%d,%d] is over the limit of %d pixels", r.Height, r.Width, maxPixels)
	}
	var sum uint64
	for _, count := range r.Counts {
		sum += uint64(count)
	}
	if total := r.Width * r.Height; sum != uint64(total) {
		return fmt.Errorf("mask counts add up to %d, but size [%d,%d] has %d pixels", sum, r.Height, r.Width, total)
	}
	return nil
}

// Mask decodes r. The mask is nil when no pixel is set.
func (r RLE) Mask() (*Mask, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	box := r.box()
	stride := box.Dx()
	pix := make([]byte, stride*box.Dy())
	for strip := range r.strips() {
		strip = strip.Sub(box.Min)
		for y := strip.Min.Y; y < strip.Max.Y; y++ {
			pix[y*stride+strip.Min.X] = 255
		}
	}
	return New(box, pix), nil
}

// box is the tightest round the set pixels of a valid RLE.
func (r RLE) box() (box image.Rectangle) {
	at := 0
	for i, count := range r.Counts {
		if last := at + int(count) - 1; i%2 == 1 && count > 0 {
			run := image.Rect(at/r.Height, 0, last/r.Height+1, r.Height)
			if run.Dx() == 1 {
				run.Min.Y, run.Max.Y = at%r.Height, last%r.Height+1
			}
			box = box.Union(run)
		}
		at += int(count)
	}
	return box
}

// strips yields the set pixels as rectangles one column wide.
func (r RLE) strips() iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		at := 0
		for i, count := range r.Counts {
			end := at + int(count)
			for i%2 == 1 && at < end {
				x, y := at/r.Height, at%r.Height
				length := min(end-at, r.Height-y)
				if !yield(image.Rect(x, y, x+1, y+length)) {
					return
				}
				at += length
			}
			at = end
		}
	}
}
