package outline

import (
	"image"
	"math/rand/v2"
	"testing"

	"masktrack/engine/mask"
)

// covers reports whether a point is inside a polygon by the even-odd rule. It must lie on no edge.
func covers(polygon []image.Point, x, y float64) (inside bool) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if (float64(a.Y) > y) != (float64(b.Y) > y) && x-float64(a.X) < (y-float64(a.Y))*float64(b.X-a.X)/float64(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}

func TestJoinedContoursCoverJustTheMask(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		box := image.Rect(0, 0, 1+r.IntN(20), 1+r.IntN(20)).Add(image.Pt(r.IntN(50), r.IntN(50)))
		pix, density := make([]byte, box.Dx()*box.Dy()), r.Float64()
		for i := range pix {
			if i == 0 || r.Float64() < density {
				pix[i] = 255
			}
		}
		m := mask.New(box, pix)
		for within, offset := range map[bool]float64{false: 2.1, true: 0.5} { // in quarters
			var rings [][]image.Point
			for _, c := range Trace(m, Options{Most: len(pix), Holes: true, Within: within}) {
				rings = append(rings, c.Corners)
			}
			polygon := Join(rings)
			for i, on := range m.Pix {
				p := m.Box.Min.Add(image.Pt(i%m.Box.Dx(), i/m.Box.Dx())).Mul(Quarters)
				if covers(polygon, float64(p.X)+offset+1e-4, float64(p.Y)+offset) != (on != 0) {
					t.Fatalf("within=%v: %v is wrong at %v, for %+v", within, polygon, p.Div(Quarters), m)
				}
			}
		}
	}
}
