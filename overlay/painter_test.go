package overlay

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"masktrack/engine/mask"
)

func maskOf(box image.Rectangle, on func(x, y int) bool) *mask.Mask {
	pix := make([]byte, box.Dx()*box.Dy())
	for i := range pix {
		if on(i%box.Dx(), i/box.Dx()) {
			pix[i] = 1
		}
	}
	return mask.New(box, pix)
}

func rectangle(x0, y0, x1, y1 int) *mask.Mask {
	return maskOf(image.Rect(x0, y0, x1, y1), func(int, int) bool { return true })
}

func ellipse(box image.Rectangle) *mask.Mask {
	return maskOf(box, func(x, y int) bool {
		return math.Hypot(float64(2*x+1)/float64(box.Dx())-1, float64(2*y+1)/float64(box.Dy())-1) < 1
	})
}

func TestDrawFillsAndOutlines(t *testing.T) {
	pic, _ := newPicture("RGB", 8, 7)
	objects := []mask.Object{{ID: 1, Mask: rectangle(1, 1, 11, 6)}, {ID: 2, Name: "hidden"}}
	new(Painter).Draw(pic, objects, Style{Opacity: 0.5, Outline: 1})
	colors := map[byte]ink{'.': {64, 64, 64}, '#': {255, 13, 13}, '+': {160, 39, 39}}
	for y, row := range []string{
		"........",
		".#######",
		".#++++++",
		".#++++++",
		".#++++++",
		".#######",
		"........",
	} {
		for x := range row {
			if got := (ink{sample(pic, 0, x, y), sample(pic, 1, x, y), sample(pic, 2, x, y)}); got != colors[row[x]] {
				t.Errorf("pixel %d,%d is %v, want %v", x, y, got, colors[row[x]])
			}
		}
	}
}

func TestBoxesAndSpotlight(t *testing.T) {
	corner := maskOf(image.Rect(1, 1, 6, 5), func(x, y int) bool { return x < 2 || y > 1 })
	objects := []mask.Object{{ID: 1, Mask: corner}, {ID: 1, Mask: rectangle(5, 3, 9, 4)}, {ID: 2}}
	levels := map[byte]uint32{'.': 64, '#': 255, '-': 16}
	for style, want := range map[Style][]string{
		{Look: Boxes, Opacity: 1, Outline: 1}:    {"........", ".#####..", ".#...#..", ".#...###", ".#####..", "........"},
		{Look: Spotlight, Opacity: 1, Dim: 0.75}: {"--------", "-..-----", "-..-----", "-.......", "-.....--", "--------"},
	} {
		pic, _ := newPicture("RGB", 8, 6)
		new(Painter).Draw(pic, objects, style)
		for y, row := range want {
			for x := range row {
				if got := sample(pic, 0, x, y); got != levels[row[x]] {
					t.Errorf("%s: pixel %d,%d is %d, want %d", style.Look, x, y, got, levels[row[x]])
				}
			}
		}
	}
}

// drawSlowly is Draw without names, decided afresh for each sample.
func drawSlowly(pic Picture, object mask.Object, style Style) {
	m := object.Mask
	on := func(x, y int) bool {
		return m != nil && image.Pt(x, y).In(m.Box) && m.Pix[(y-m.Box.Min.Y)*m.Box.Dx()+x-m.Box.Min.X] != 0
	}
	opacity := func(x, y int) float64 {
		r := style.Outline
		for dy := -r; dy <= r; dy++ {
			for dx := -r; dx <= r; dx++ {
				if dx*dx+dy*dy <= r*r && !on(x+dx, y+dy) {
					return 1
				}
			}
		}
		return style.Opacity
	}
	ink := pic.ink(objectColor(object.ID))
	for i, c := range pic.Components {
		for y := 0; y < pic.Height; y += 1 << c.ShiftY {
			for x := 0; x < pic.Width; x += 1 << c.ShiftX {
				if on(x, y) {
					a := opacity(x, y)
					setSample(pic, i, x, y, uint32(math.Round(float64(sample(pic, i, x, y))*(1-a)+float64(ink[i])*a)))
				}
			}
		}
	}
}

// Comparing all the memory also shows that alpha and row padding are left alone.
func TestDrawAgreesWithSlowDrawingInEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var painter Painter
	for _, format := range formats {
		for range 60 {
			width, height := 1+random.IntN(45), 1+random.IntN(25)
			got, gotMemory := newPicture(format, width, height)
			want, wantMemory := newPicture(format, width, height)
			for i := range gotMemory {
				gotMemory[i] = byte(random.Uint32())
				if got.Depth == 10 {
					gotMemory[i] &= byte(uint16(maxWide) << got.Padding() >> (i % 2 * 8))
				}
			}
			copy(wantMemory, gotMemory)
			box := image.Rect(0, 0, 1+random.IntN(50), 1+random.IntN(30)).Add(image.Pt(random.IntN(30)-15, random.IntN(20)-10))
			holes := 2 + random.IntN(100)
			object := mask.Object{ID: 1 + random.IntN(50), Mask: maskOf(box, func(int, int) bool { return random.IntN(holes) > 0 })}
			style := Style{Opacity: float64(random.IntN(9)) / 8, Outline: random.IntN(5)}
			painter.Draw(got, []mask.Object{object}, style)
			drawSlowly(want, object, style)
			if !bytes.Equal(gotMemory, wantMemory) {
				t.Fatalf("%s %dx%d, box %v, %+v: the pictures differ", format, width, height, box, style)
			}
		}
	}
}

func TestDrawClampsStyle(t *testing.T) {
	draw := func(style Style) []byte {
		pic, memory := newPicture("I420", 16, 16)
		new(Painter).Draw(pic, []mask.Object{{ID: 1, Mask: rectangle(2, 2, 12, 12)}}, style)
		return memory
	}
	for _, pair := range [][2]Style{
		{{Opacity: 7}, {Opacity: 1}},
		{{Opacity: -1}, {}},
		{{Opacity: math.NaN()}, {}},
		{{Opacity: 0.5, Outline: -3}, {Opacity: 0.5}},
		{{Outline: math.MaxInt}, {Opacity: 1}},
	} {
		if !slices.Equal(draw(pair[0]), draw(pair[1])) {
			t.Errorf("%+v does not draw like %+v", pair[0], pair[1])
		}
	}
}
