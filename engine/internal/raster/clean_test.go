package raster

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/mask"
)

func drawing(left, top int, rows ...string) *mask.Mask {
	return mask.New(image.Rect(left, top, left+len(rows[0]), top+len(rows)), []byte(strings.ReplaceAll(strings.Join(rows, ""), ".", "\x00")))
}

func TestHolesUpToTheLimitAreFilled(t *testing.T) {
	m := drawing(3, 5,
		"#######.#",
		"#.##..#.#",
		"####.####",
		"#########")
	before := bytes.Clone(m.Pix)
	for largest, want := range map[int]int{-1: 0, 0: 0, 1: 1, 2: 1, 3: 4, 1000: 4} {
		if got := FillHoles(m, largest).Area - m.Area; got != want {
			t.Errorf("up to %d: filled %d pixels, want %d", largest, got, want)
		}
	}
	if !bytes.Equal(m.Pix, before) || FillHoles(nil, 5) != nil {
		t.Error("the mask was changed, or made of nothing")
	}
}

func TestFillHolesAgreesWithAFlood(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		box := image.Rect(0, 0, 1+random.IntN(20), 1+random.IntN(20))
		pix, largest := make([]byte, box.Dx()*box.Dy()), 1+random.IntN(12)
		for i := range pix {
			pix[i] = byte(random.IntN(5) / 2)
		}
		pix[0] = 1
		m := mask.New(box, pix)
		want := bytes.Clone(m.Pix)
		for i := range want {
			patch, open := []image.Point{m.Box.Min.Add(image.Pt(i%m.Box.Dx(), i/m.Box.Dx()))}, false
			for n := 0; n < len(patch) && m.Pix[i] == 0; n++ {
				for _, step := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
					if p := patch[n].Add(step); !p.In(m.Box) {
						open = true
					} else if m.Pix[offset(m, p.X, p.Y)] == 0 && !slices.Contains(patch, p) {
						patch = append(patch, p)
					}
				}
			}
			if !open && len(patch) <= largest {
				want[i] = 255
			}
		}
		if got := FillHoles(m, largest); got.Box != m.Box || !bytes.Equal(got.Pix, want) {
			t.Fatalf("up to %d in %v of %v:\n got %v\nwant %v", largest, m.Box, m.Pix, got.Pix, want)
		}
	}
}

func TestTheHighestLogitTakesAPixel(t *testing.T) {
	claim := func(left int, logits ...float32) Claim {
		c := Claim{Logits: logits, Size: image.Pt(len(logits), 1), Region: image.Rect(left, 7, left+len(logits), 8)}
		c.Mask = Threshold(c.Logits, c.Size, c.Region)
		return c
	}
	apart := claim(20, 1)
	claims := []Claim{claim(0, 1, 5, 3, 1, 9), {}, claim(1, 2, 3, 4, 4, 4), claim(2, 1, 1), {Mask: drawing(4, 7, "#")}, apart}
	want := []*mask.Mask{drawing(0, 7, "###"), nil, drawing(3, 7, "#.#"), nil, drawing(4, 7, "#"), apart.Mask}
	got := Separate(claims)
	for i := range want {
		if mask.IoU(got[i], want[i]) != 1 {
			t.Errorf("mask %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	if got[5] != apart.Mask || claims[0].Mask.Area != 5 || bytes.IndexByte(claims[0].Mask.Pix, 0) >= 0 {
		t.Error("a mask was copied without need, or changed")
	}
}
