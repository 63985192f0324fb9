package scale

import (
	"bytes"
	"image"
	"testing"
)

func TestAStoreKeepsCopiesInTheMemoryOfThoseReleased(t *testing.T) {
	var store Store
	pix, rgb := bytes.Repeat([]byte{128}, 8*4*3/2), make([]byte, 3)
	first := store.Keep(NV12(pix, 8, 4))
	clear(pix)
	if err := first.Scale(rgb, 1, 1, image.Rect(0, 0, 8, 4)); err != nil || rgb[0] != 130 || first.Size() != image.Pt(8, 4) || first.Bytes() != len(pix) {
		t.Errorf("a copy of %v in %d bytes is %v: %v", first.Size(), first.Bytes(), rgb, err)
	}
	memory := &first.memory[0]
	first.Release()
	if second := store.Keep(NV12(pix, 8, 4)); &second.memory[0] != memory {
		t.Error("the memory was not used again")
	}
	if first.Scale(rgb, 1, 1, image.Rect(0, 0, 8, 4)) == nil {
		t.Error("a released picture shows another's pixels")
	}
}
