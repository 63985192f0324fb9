package frames

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"masktrack/engine/internal/raster"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
)

// A Cut is a picture to make of a frame: a region, stretched to a size, as packed RGB.
type Cut struct {
	Region image.Rectangle
	Size   image.Point
	Erased []*mask.Mask // as by raster.Erase; never with Planar

	Canvas image.Point // if set, the picture has this larger size, with the region in its top left corner,
	Grey   byte        // and the rest at this level
	Planar bool        // it is a plane of floats from 0 to 1 for each colour instead
}

func (c Cut) pixels() int {
	size := cmp.Or(c.Canvas, c.Size)
	return size.X * size.Y
}

func (c Cut) bytes() int {
	if c.Planar {
		return 3 * 4 * c.pixels()
	}
	return 3 * c.pixels()
}

// mostPixels keeps the kernels' indices within 32 bits.
const mostPixels = 1 << 27

var errReleased = errors.New("the frame has been released")

// An Order is a Cut of one frame, in the form that the kernels read. It holds the frame until its Release.
type Order struct {
	Cut
	picture *Picture
	job     []byte
}

// job and taps are those of scale.cu.
type job struct {
	_              uint64 // where the picture goes, which appendTable fills in
	planes         [2]uint64
	strides        [2]int32
	sampleBytes    int32
	across, down   [2]taps
	matrix         [6]float32
	size, canvas   [2]int32
	grey, planar   int32
	erasures       int32
	erasuresOffset int32
}

type taps struct{ offset, origin, count int32 }

// NewOrder works out a Cut's filters, so that whoever runs it has only to copy them.
func NewOrder(p *Picture, c Cut) (*Order, error) {
	canvas := cmp.Or(c.Canvas, c.Size)
	if c.Size.X > canvas.X || c.Size.Y > canvas.Y || canvas.X > mostPixels/max(canvas.Y, 1) {
		return nil, fmt.Errorf("a picture of %v is larger than its canvas of %v, or than %d pixels", c.Size, canvas, mostPixels)
	}
	recipe, err := p.layout.Recipe(c.Size, c.Region)
	if err != nil {
		return nil, err
	}
	j := job{
		sampleBytes: int32(p.layout.SampleBytes()), matrix: recipe.Matrix, grey: int32(c.Grey),
		size: [2]int32{int32(c.Size.X), int32(c.Size.Y)}, canvas: [2]int32{int32(canvas.X), int32(canvas.Y)},
	}
	if c.Planar {
		j.planar = 1
	}
	data := make([]byte, unsafe.Sizeof(j))
	add := func(t scale.Taps) taps {
		offset := len(data)
		data = append(append(data, bytesOf(t.First)...), bytesOf(t.Weights)...)
		return taps{int32(offset), int32(t.Origin), int32(t.Count)}
	}
	for i := range j.planes {
		j.planes[i], j.strides[i] = uint64(p.plane(i)), int32(p.layout.Strides[i])
		j.across[i], j.down[i] = add(recipe.Across[i]), add(recipe.Down[i])
	}
	j.erasuresOffset = int32(len(data))
	for _, m := range c.Erased {
		if runs := raster.ErasedRuns(c.Size, c.Region, m); runs != nil {
			data = append(data, bytesOf(runs)...)
			j.erasures++
		}
	}
	copy(data, bytesOf([]job{j}))
	if !p.hold() {
		return nil, errReleased
	}
	return &Order{c, p, data}, nil
}

// Release must be called once, when the GPU is done with the Order or will never see it.
func (o *Order) Release() { o.picture.Release() }

// appendTable lays orders out for the kernels, with their pictures to go one after another from an address.
func appendTable(table []byte, orders []*Order, to uintptr) []byte {
	table = append(table, make([]byte, 4*len(orders))...)
	for i, o := range orders {
		table = append(table, make([]byte, -len(table)&7)...)
		start := len(table)
		table = append(table, o.job...)
		binary.NativeEndian.PutUint32(table[4*i:], uint32(start))
		binary.NativeEndian.PutUint64(table[start:], uint64(to))
		to += uintptr(o.bytes())
	}
	return table
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}
