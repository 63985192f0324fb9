package onvif

import (
	"image"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"masktrack/engine/mask"
	"masktrack/internal/outline"
)

func paint(box image.Rectangle, on func(x, y int) bool) *mask.Mask {
	pix := make([]byte, box.Dx()*box.Dy())
	for i := range pix {
		if on(box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx()) {
			pix[i] = 255
		}
	}
	return mask.New(box, pix)
}

func drawn(rows ...string) *mask.Mask {
	return paint(image.Rect(0, 0, len(rows[0]), len(rows)), func(x, y int) bool { return rows[y][x] == '#' })
}

// blob is a wavy disc.
func blob(r *rand.Rand, centre image.Point, radius int) *mask.Mask {
	lobes, phase, depth := float64(2+r.IntN(5)), r.Float64()*7, r.Float64()*0.4
	reach := image.Pt(radius, radius)
	return paint(image.Rectangle{centre.Sub(reach), centre.Add(reach)}, func(x, y int) bool {
		dx, dy := float64(x-centre.X), float64(y-centre.Y)
		return math.Hypot(dx, dy) < float64(radius)*(1-depth+depth*math.Sin(lobes*math.Atan2(dy, dx)+phase))
	})
}

// touch solves for where two segments meet, in exact arithmetic and apart from the code under test.
func touch(a, b, c, d image.Point) bool {
	r, s, q := b.Sub(a), d.Sub(c), c.Sub(a)
	within := func(numerator, denominator int) bool {
		t := big.NewRat(int64(numerator), int64(denominator))
		return t.Sign() >= 0 && t.Cmp(big.NewRat(1, 1)) <= 0
	}
	if det := r.X*s.Y - r.Y*s.X; det != 0 {
		return within(q.X*s.Y-q.Y*s.X, det) && within(q.X*r.Y-q.Y*r.X, det)
	}
	from := q.X*r.X + q.Y*r.Y
	to := from + s.X*r.X + s.Y*r.Y
	return q.X*r.Y == q.Y*r.X && max(from, to) >= 0 && min(from, to) <= r.X*r.X+r.Y*r.Y
}

// checked returns a mask's polygons, having checked all that ONVIF and our limits ask of them.
func checked(t *testing.T, m *mask.Mask, v view) [][]image.Point {
	t.Helper()
	all := polygons(m, v)
	if len(all) < 1 || len(all) > maxPolygons {
		t.Fatalf("%+v has %d polygons", m, len(all))
	}
	topLeft, bottomRight := v.corner(m.Box.Min.Mul(outline.Quarters)), v.corner(m.Box.Max.Mul(outline.Quarters))
	for _, points := range all {
		n, area := len(points), 0
		for i, a := range points {
			b := points[(i+1)%n]
			area += a.X*b.Y - b.X*a.Y
			if a == b || a.X < topLeft.X || a.X > bottomRight.X || a.Y > topLeft.Y || a.Y < bottomRight.Y {
				t.Fatalf("%+v: point %d of %v is repeated, or outside the box", m, i, points)
			}
			for j := range i - 1 {
				if (i+1)%n != j && touch(a, b, points[j], points[j+1]) {
					t.Fatalf("%+v: edges %d and %d of %v meet", m, i, j, points)
				}
			}
		}
		if n < 3 || n > maxPoints || area <= 0 {
			t.Fatalf("%+v: %v has %d points and area %d", m, points, n, area)
		}
	}
	return all
}

// filled is the pixels of a box whose centres are inside any of the polygons.
func filled(all [][]image.Point, box image.Rectangle, v view) *mask.Mask {
	return paint(box, func(x, y int) bool {
		p := v.point(float64(x)+0.5, float64(y)+0.5)
		return slices.ContainsFunc(all, func(points []image.Point) (inside bool) {
			for i, a := range points {
				b := points[(i+1)%len(points)]
				if (a.Y > p.Y) != (b.Y > p.Y) && float64(p.X-a.X) < float64((p.Y-a.Y)*(b.X-a.X))/float64(b.Y-a.Y) {
					inside = !inside
				}
			}
			return inside
		})
	})
}

func TestPolygonsOfSmallShapes(t *testing.T) {
	for name, test := range map[string]struct {
		mask, want *mask.Mask
		points     []int
	}{
		"a pixel":          {drawn("#"), drawn("#"), []int{4}},
		"a line":           {drawn("########"), drawn("########"), []int{4}},
		"an L":             {drawn("#..", "#..", "###"), drawn("#..", "#..", "###"), []int{6}},
		"a hole is filled": {drawn("###", "#.#", "###"), drawn("###", "###", "###"), []int{4}},
		"corners only":     {drawn("#..", ".##"), drawn("#..", ".##"), []int{4, 4}},
		"the largest four": {drawn("##.#.##.###.##"), drawn("##...##.###.##"), []int{4, 4, 4, 4}},
	} {
		v := view{20, 10}
		all := checked(t, test.mask, v)
		var points []int
		for _, polygon := range all {
			points = append(points, len(polygon))
		}
		if got := filled(all, test.mask.Box, v); mask.IoU(got, test.want) != 1 || !slices.Equal(points, test.points) {
			t.Errorf("%s: %v covers %v", name, all, got)
		}
	}
}

func TestPolygonsFollowTheirMasks(t *testing.T) {
	r, v := rand.New(rand.NewPCG(1, 2)), view{1920, 1080}
	for range 30 {
		m := blob(r, image.Pt(300+r.IntN(1300), 300+r.IntN(400)), 60+r.IntN(60))
		if iou := mask.IoU(m, filled(checked(t, m, v), m.Box, v)); iou < 0.95 {
			t.Errorf("the polygons of the blob in %v have an IoU of %.3f", m.Box, iou)
		}
	}
}

func TestPolygonsAreSoundWhateverTheMask(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 600 {
		v := view{100 + r.IntN(8000), 100 + r.IntN(4000)}
		box := image.Rect(0, 0, 1+r.IntN(100), 1+r.IntN(100))
		box = box.Add(image.Pt(r.IntN(v.width-99), r.IntN(v.height-99)))
		density, pitch := r.Float64(), 2+r.IntN(6)
		m := paint(box, []func(x, y int) bool{
			func(int, int) bool { return r.Float64() < density },
			func(x, y int) bool { return x%pitch == 0 || y == box.Min.Y+x/pitch%2*(box.Dy()-1) }, // a snake
			func(x, y int) bool { // a spiral
				dx, dy := float64(x-box.Min.X-box.Dx()/2), float64(y-box.Min.Y-box.Dy()/2)
				return math.Sin(math.Hypot(dx, dy)*4/float64(pitch)+math.Atan2(dy, dx)) > density-0.5
			},
		}[i%3])
		if m != nil {
			checked(t, m, v)
		}
	}
}

func FuzzPolygons(f *testing.F) {
	f.Add([]byte{0b11110011, 0b11110111, 0b00111001}, uint8(4), uint16(0))
	f.Fuzz(func(t *testing.T, bits []byte, width uint8, margin uint16) {
		w := int(width) + 1
		h := len(bits) * 8 / w
		if m := paint(image.Rect(0, 0, w, min(h, 1000)), func(x, y int) bool { i := y*w + x; return bits[i/8]>>(i%8)&1 != 0 }); m != nil {
			checked(t, m, view{w + int(margin), min(h, 1000) + int(margin)})
		}
	})
}

// BenchmarkScene has the result line as its peer.
func BenchmarkScene(b *testing.B) {
	frame := mask.Frame{Width: 1920, Height: 1080, Objects: []mask.Object{
		{ID: 1, Name: "courier", Mask: blob(rand.New(rand.NewPCG(1, 2)), image.Pt(900, 500), 250)},
	}}
	var scene Scene
	for name, write := range map[string]func([]byte) []byte{
		"onvif": func(dst []byte) []byte { return scene.Append(dst, frame) }, "json": frame.AppendJSON,
	} {
		b.Run(name, func(b *testing.B) {
			var text []byte
			for b.Loop() {
				text = write(text[:0])
			}
			b.ReportMetric(float64(len(text)), "bytes")
		})
	}
}
