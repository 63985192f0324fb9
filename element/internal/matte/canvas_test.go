package matte

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"masktrack/engine/mask"
)

func block(id int, box image.Rectangle) mask.Object {
	return mask.Object{ID: id, Mask: mask.New(box, slices.Repeat([]byte{255}, box.Dx()*box.Dy()))}
}

func TestNoIDTakesAReservedLevel(t *testing.T) {
	for _, c := range []Canvas{{}, {Order: binary.BigEndian}} {
		for _, id := range []int{-1, 0, 1, 254, 255, 256, 508, 509, 65534, 65535, 65536, math.MaxInt32} {
			if level := c.Level(id); level < 1 || level >= c.Peak() || 0 < id && id < c.Peak() && level != id {
				t.Errorf("up to %d, id %d has level %d", c.Peak(), id, level)
			}
		}
	}
}

func TestTheSmallestAndThenTheNewestWinsAnOverlap(t *testing.T) {
	objects := []mask.Object{block(2, image.Rect(2, 0, 4, 1)), block(1, image.Rect(1, 0, 3, 1)), block(3, image.Rect(0, 0, 5, 1))}
	c := Canvas{Pix: slices.Repeat([]byte{9}, 6), Stride: 6}
	if c.Draw(objects, true); !slices.Equal(c.Pix, []byte{3, 1, 2, 2, 3, 0}) {
		t.Errorf("got %v", c.Pix)
	}
}

func BenchmarkDraw(b *testing.B) {
	objects := []mask.Object{block(1, image.Rect(700, 200, 1100, 900))}
	c := Canvas{Pix: make([]byte, 1920*1080), Stride: 1920}
	for b.Loop() {
		c.Draw(objects, true)
	}
}
