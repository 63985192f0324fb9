package overlay

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"masktrack/engine/mask"
)

var covers = []Cover{Blur, Pixelate, Blackout}

func resultOn(pic Picture, masks ...*mask.Mask) mask.Frame {
	result := mask.Frame{Width: pic.Width, Height: pic.Height, State: mask.Tracked, Objects: []mask.Object{{ID: 99}}}
	for i, m := range masks {
		result.Objects = append(result.Objects, mask.Object{ID: i + 1, Mask: m})
	}
	return result
}

// eachSample visits every sample at the first of its pixels.
func eachSample(pic Picture, visit func(i, x, y int)) {
	for i, c := range pic.Components {
		for y := 0; y < pic.Height; y += 1 << c.ShiftY {
			for x := 0; x < pic.Width; x += 1 << c.ShiftX {
				visit(i, x, y)
			}
		}
	}
}

func distanceTo(m *mask.Mask, x, y int) float64 {
	least := math.MaxInt
	for i, on := range m.Pix {
		if dx, dy := m.Box.Min.X+i%m.Box.Dx()-x, m.Box.Min.Y+i/m.Box.Dx()-y; on != 0 {
			least = min(least, dx*dx+dy*dy)
		}
	}
	return math.Sqrt(float64(least))
}

// Every sample starts at one of two extremes, in a chequer, so that no cover can leave one as it was by chance.
func TestHideCoversEverySampleWithinTheMarginInEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var painter Painter
	for _, format := range formats {
		for round := range 18 {
			width, height := 5+random.IntN(90), 5+random.IntN(40)
			pic, memory := newPicture(format, width, height)
			level := func(i, x, y int) uint32 {
				return uint32(1+(x>>pic.Components[i].ShiftX+y>>pic.Components[i].ShiftY)%2*253) << (pic.Depth - 8)
			}
			eachSample(pic, func(i, x, y int) { setSample(pic, i, x, y, level(i, x, y)) })
			box := image.Rect(0, 0, 1+random.IntN(12), 1+random.IntN(12)).Add(image.Pt(random.IntN(width), random.IntN(height)))
			m := maskOf(box, func(x, y int) bool { return x+y == 0 || random.IntN(6) == 0 })
			privacy := Privacy{Cover: covers[round%3], Detail: 6, Margin: []float64{0, 3, 10, 80}[round%4]}
			painter.Hide(pic, resultOn(pic, m), privacy)

			radius := privacy.Margin * float64(max(width, height)) / 100
			for y := range height {
				for x := range width {
					distance := distanceTo(m, x, y)
					for i := range pic.Components {
						changed := sample(pic, i, x, y) != level(i, x, y)
						if distance <= radius && !changed || distance > 1.15*radius+4 && changed {
							t.Fatalf("%s %dx%d, %+v: component %d at %d,%d, %.1f from the mask, changed: %v",
								format, width, height, privacy, i, x, y, distance, changed)
						}
					}
				}
			}
			eachSample(pic, func(i, x, y int) { setSample(pic, i, x, y, 0) })
			blank, want := newPicture(format, width, height)
			eachSample(blank, func(i, x, y int) { setSample(blank, i, x, y, 0) })
			if !bytes.Equal(memory, want) {
				t.Fatalf("%s, %+v: alpha or padding changed", format, privacy)
			}
		}
	}
}

// Two pictures with the same cell means come out the same, so nothing finer can be got back, at any size of object.
func TestHideKeepsOnlyTheMeansOfAFewCells(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, format := range []string{"I420", "NV12", "P010_10LE", "I420_10LE", "I422_10LE", "Y444_10LE", "UYVY", "RGB", "xBGR"} {
		for length, cell := range map[int]int{1: 8, 48: 8, 49: 12, 100: 24, 192: 32} {
			for _, cover := range []Cover{Blur, Pixelate} {
				a, _ := newPicture(format, 192, 96)
				b, _ := newPicture(format, 192, 96)
				eachSample(a, func(i, x, y int) {
					value, c := random.Uint32N(1<<a.Depth), a.Components[i]
					setSample(a, i, x, y, value)
					setSample(b, i, x+cell-1<<c.ShiftX-2*(x%cell), y+cell-1<<c.ShiftY-2*(y%cell), value) // each cell turned round
				})
				m := rectangle(0, 0, length, (length+1)/2)
				privacy := DefaultPrivacy()
				privacy.Cover = cover
				new(Painter).Hide(a, resultOn(a, m), privacy)
				new(Painter).Hide(b, resultOn(b, m), privacy)
				eachSample(a, func(i, x, y int) {
					if image.Pt(x, y).In(m.Box) && sample(a, i, x, y) != sample(b, i, x, y) {
						t.Fatalf("%s, %s of length %d: component %d differs at %d,%d", format, cover, length, i, x, y)
					}
				})
			}
		}
	}
}

func TestCoversKeepTheColours(t *testing.T) {
	for _, format := range formats {
		for cover, want := range map[Cover]map[int]uint32{ // by x, for a step from 40 to 200 at 48, in cells of 16
			Pixelate: {0: 40, 46: 40, 48: 200, 94: 200},
			Blur:     {0: 40, 30: 40, 40: 63, 48: 126, 56: 183, 64: 200, 94: 200},
		} {
			pic, _ := newPicture(format, 96, 21)
			eachSample(pic, func(i, x, y int) { setSample(pic, i, x, y, uint32(40+x/48*160+i)) })
			new(Painter).Hide(pic, mask.Frame{}, Privacy{Cover: cover, Detail: 6})
			for x, level := range want {
				for i, c := range pic.Components {
					if got := int(sample(pic, i, x, 20)) - i; max(got-int(level), int(level)-got) > 1+3*int(c.ShiftX) {
						t.Errorf("%s, %s: component %d at %d is %d, want %d", format, cover, i, x, got, level)
					}
				}
			}
		}
	}
}

func TestFineCellsDoNotShowALargeNeighbour(t *testing.T) {
	hidden := func(shift int) []byte {
		pic, memory := newPicture("GRAY8", 192, 96)
		eachSample(pic, func(_, x, y int) { setSample(pic, 0, x, y, uint32((x/8+shift)%2*200)) })
		new(Painter).Hide(pic, resultOn(pic, rectangle(40, 40, 60, 60), rectangle(0, 0, 192, 96)), DefaultPrivacy())
		return memory
	}
	if !bytes.Equal(hidden(0), hidden(1)) {
		t.Error("stripes on the large object show under the small one")
	}
}

func TestCellsGrowWithAHeldMask(t *testing.T) {
	pic, _ := newPicture("GRAY8", 192, 96)
	eachSample(pic, func(_, x, y int) { setSample(pic, 0, x, y, uint32(x/8%2*200)) })
	result := resultOn(pic, rectangle(95, 47, 97, 49))
	result.State, result.Age = mask.Held, 450*time.Millisecond
	new(Painter).Hide(pic, result, DefaultPrivacy())
	for x := 56; x < 136; x++ {
		if got := sample(pic, 0, x, 48); got != 100 {
			t.Fatalf("stripes show round what was a speck: %d is %d", x, got)
		}
	}
}

func TestHideFailsClosed(t *testing.T) {
	block, picture := image.Rect(90, 40, 110, 60), image.Rect(0, 0, 200, 100)
	held := func(age time.Duration) func(*mask.Frame) {
		return func(f *mask.Frame) { f.State, f.Age = mask.Held, age }
	}
	for name, test := range map[string]struct {
		change       func(*mask.Frame)
		closed, open image.Rectangle
	}{
		"tracked":           {func(*mask.Frame) {}, block.Inset(-2), block.Inset(-2)},
		"a mask of ones":    {func(f *mask.Frame) { f.Objects[1].Mask.Pix = bytes.Repeat([]byte{1}, 400) }, block.Inset(-2), block.Inset(-2)},
		"no objects":        {func(f *mask.Frame) { f.Objects = nil }, image.Rectangle{}, image.Rectangle{}},
		"held for 80 ms":    {held(80 * time.Millisecond), block.Inset(-10), block.Inset(-10)},
		"held for 240 ms":   {held(240 * time.Millisecond), block.Inset(-26), block.Inset(-26)},
		"held for ever":     {held(math.MaxInt64), picture, picture},
		"held, with no age": {held(0), picture, block.Inset(-2)},
		"stale":             {func(f *mask.Frame) { f.State = mask.Stale }, picture, image.Rectangle{}},
		"an unknown state":  {func(f *mask.Frame) { f.State = "guessed" }, picture, image.Rectangle{}},
		"another size":      {func(f *mask.Frame) { f.Width++ }, picture, image.Rectangle{}},
		"no result":         {func(f *mask.Frame) { *f = mask.Frame{} }, picture, image.Rectangle{}},
	} {
		for open, want := range map[bool]image.Rectangle{false: test.closed, true: test.open} {
			pic, _ := newPicture("GRAY8", 200, 100)
			result, privacy := resultOn(pic, rectangle(90, 40, 110, 60)), DefaultPrivacy()
			test.change(&result)
			privacy.Cover, privacy.FailOpen = Blackout, open
			new(Painter).Hide(pic, result, privacy)
			var got image.Rectangle
			eachSample(pic, func(_, x, y int) {
				if sample(pic, 0, x, y) == 16 {
					got = got.Union(image.Rect(x, y, x+1, y+1))
				}
			})
			if got != want {
				t.Errorf("%s, with FailOpen %v: hid %v, want %v", name, open, got, want)
			}
		}
	}
}
