package bench

import (
	"image"
	"testing"
)

func TestASeedFramesItsObject(t *testing.T) {
	f := newScene(1, Small).frame(5, 0)
	b := f.Commands[0].Box
	box := image.Rect(int(b[0]), int(b[1]), int(b[2]), int(b[3]))
	if box.Size() != Small {
		t.Fatalf("the seed is %v", box)
	}
	// The object is red and the ground is not. These are thin strips just inside and outside the box's left side.
	middle := box.Min.Add(image.Pt(0, Small.Y/2))
	for offset, want := range map[int]bool{2: true, -6: false} {
		var rgb [3]byte
		err := f.Picture.Scale(rgb[:], 1, 1, image.Rect(offset, 0, offset+4, 8).Add(middle))
		if err != nil || (rgb[0] > 200) != want {
			t.Errorf("%d pixels into the box is %v, %v", offset, rgb, err)
		}
	}
}

func TestObjectsStayApartAndInTheFrame(t *testing.T) {
	for _, size := range []image.Point{Small, Large} {
		for _, objects := range []int{1, 2, 5, 64, 4095} {
			s := scene{objects: objects, size: size}
			for n := range cycle {
				first, last := s.shape(0, n).Box, s.shape(objects-1, n).Box
				if !first.Union(last).In(image.Rect(0, 0, width, height)) || objects > 1 && first.Overlaps(s.shape(1, n).Box) {
					t.Errorf("%d objects of %v on frame %d lie from %v to %v", objects, size, n, first, last)
				}
			}
		}
	}
}
