package mask

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// drawn makes a mask from rows in which # is on, with its corner at x, y.
func drawn(x, y int, rows ...string) *Mask {
	var pix []byte
	for _, row := range rows {
		for _, c := range []byte(row) {
			pix = append(pix, c^'.')
		}
	}
	return New(image.Rect(x, y, x+len(rows[0]), y+len(rows)), pix)
}

func randomPixels(random *rand.Rand, n int) []byte {
	pix := make([]byte, n)
	density := []float64{0.01, 0.5, 0.99}[random.IntN(3)]
	for i := range pix {
		if random.Float64() < density {
			pix[i] = byte(1 + random.IntN(255))
		}
	}
	return pix
}

func disc(box image.Rectangle) []byte {
	pix := make([]byte, box.Dx()*box.Dy())
	for i := range pix {
		if math.Hypot(2*float64(i%box.Dx())/float64(box.Dx())-1, 2*float64(i/box.Dx())/float64(box.Dy())-1) < 0.95 {
			pix[i] = 1
		}
	}
	return pix
}

func TestNew(t *testing.T) {
	got := drawn(10, 20, ".....", ".###.", "...#.")
	want := &Mask{Box: image.Rect(11, 21, 14, 23), Pix: []byte{255, 255, 255, 0, 0, 255}, Area: 4, Centroid: [2]float64{12.75, 21.75}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if drawn(1, 1, "..", "..") != nil || New(image.Rectangle{}, nil) != nil {
		t.Error("an empty mask is not nil")
	}
}

func TestNewMeasuresRandomPixels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		box := image.Rect(0, 0, 1+random.IntN(40), 1+random.IntN(12)).Add(image.Pt(random.IntN(20)-10, random.IntN(20)-10))
		pix := randomPixels(random, box.Dx()*box.Dy())
		var want Mask
		on := map[image.Point]byte{}
		for i, value := range pix {
			if p := box.Min.Add(image.Pt(i%box.Dx(), i/box.Dx())); value != 0 {
				on[p] = 255
				want.Box = want.Box.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
				want.Centroid[0] += float64(p.X) + 0.5
				want.Centroid[1] += float64(p.Y) + 0.5
			}
		}
		got := New(box, pix)
		if (got == nil) != (len(on) == 0) {
			t.Fatalf("got %+v for %d pixels", got, len(on))
		}
		if got == nil {
			continue
		}
		for i := range want.Box.Dx() * want.Box.Dy() {
			want.Pix = append(want.Pix, on[want.Box.Min.Add(image.Pt(i%want.Box.Dx(), i/want.Box.Dx()))])
		}
		n := float64(len(on))
		if math.Hypot(got.Centroid[0]-want.Centroid[0]/n, got.Centroid[1]-want.Centroid[1]/n) > 1e-9 {
			t.Fatalf("the centroid is %v, want %v / %v", got.Centroid, want.Centroid, n)
		}
		want.Area, want.Centroid = len(on), got.Centroid
		if !reflect.DeepEqual(*got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func TestIoU(t *testing.T) {
	square := drawn(0, 0, "##", "##")
	for _, test := range []struct {
		name string
		a, b *Mask
		want float64
	}{
		{"both empty", nil, nil, 1},
		{"one empty", square, nil, 0},
		{"equal", square, drawn(0, 0, "##", "##"), 1},
		{"apart", square, drawn(5, 0, "#"), 0},
		{"overlapping", square, drawn(1, 0, ".#", "#."), 0.2},
	} {
		if ab, ba := IoU(test.a, test.b), IoU(test.b, test.a); ab != test.want || ba != test.want {
			t.Errorf("%s: got %v and %v, want %v", test.name, ab, ba, test.want)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	box := image.Rect(700, 200, 1100, 900)
	source := disc(box)
	pix := make([]byte, len(source))
	for b.Loop() {
		copy(pix, source)
		New(box, pix)
	}
}
