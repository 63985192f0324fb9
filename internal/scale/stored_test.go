package scale

import (
	"bytes"
	"image"
	"testing"
)

func TestAStoredPictureIsACopyUntilItIsReleased(t *testing.T) {
	pix, rgb := bytes.Repeat([]byte{128}, 8*4*3/2), make([]byte, 3)
	p := Store(NV12(pix, 8, 4))
	clear(pix)
	if err := p.Scale(rgb, 1, 1, image.Rect(0, 0, 8, 4)); err != nil || rgb[0] != 130 || p.Size() != image.Pt(8, 4) || p.Bytes() != len(pix) {
		t.Errorf("a copy of %v in %d bytes is %v: %v", p.Size(), p.Bytes(), rgb, err)
	}
	if p.Release(); p.Scale(rgb, 1, 1, image.Rect(0, 0, 8, 4)) == nil {
		t.Error("a released picture could show another's pixels")
	}
}

func TestStoringUsesReleasedMemoryAgain(t *testing.T) {
	const frames = 100
	source, blocks := NV12(make([]byte, 8*4*3/2), 8, 4), map[*byte]bool{}
	for range frames {
		p := Store(source)
		blocks[&p.Components[0].Pix[0]] = true
		p.Release()
	}
	if len(blocks) > frames/2 { // under the race detector, a pool drops a quarter of what it is given
		t.Errorf("%d frames took %d blocks", frames, len(blocks))
	}
}
