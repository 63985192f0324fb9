package raster

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"masktrack/engine/mask"
)

// resample is the definition, with no short cuts: a triangle filter of the given reach, cut off at the edges.
func resample(in []float64, from, to image.Point, widen bool) []float64 {
	weight := func(i, j, from, to int) float64 {
		scale, reach := float64(from)/float64(to), 1.0
		if widen {
			reach = max(scale, 1)
		}
		return max(1-math.Abs(float64(j)+0.5-(float64(i)+0.5)*scale)/reach, 0)
	}
	out := make([]float64, to.X*to.Y)
	for i := range out {
		total := 0.0
		for j, v := range in {
			w := weight(i%to.X, j%from.X, from.X, to.X) * weight(i/to.X, j/from.X, from.Y, to.Y)
			out[i], total = out[i]+w*v, total+w
		}
		out[i] /= total
	}
	return out
}

// expect compares a mask with where values exceed a level, except where they all but equal it.
func expect(t *testing.T, m *mask.Mask, size image.Point, values []float64, level float64) {
	t.Helper()
	got := bytes.Repeat([]byte{9}, len(values))
	Paint(got, size.X, m)
	for i, v := range values {
		if math.Abs(v-level) > 1e-4 && (got[i] == 1) != (v > level) || got[i] > 1 {
			t.Fatalf("on %v, pixel (%d,%d) is %d with value %v", size, i%size.X, i/size.X, got[i], v)
		}
	}
}

func randomSize(random *rand.Rand, most int) image.Point {
	return image.Pt(1+random.IntN(most), 1+random.IntN(most))
}

func TestThresholdIsBilinear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		size, frame := randomSize(random, 12), randomSize(random, 40)
		logits, exact := make([]float32, size.X*size.Y), make([]float64, size.X*size.Y)
		for i := range logits {
			if logits[i] = -random.Float32(); random.IntN(20) == 0 {
				logits[i] = 30 * random.Float32() // reaches nearly to the next cell's centre
			}
			exact[i] = float64(logits[i])
		}
		expect(t, Threshold(logits, size, image.Rectangle{Max: frame}), frame, resample(exact, size, frame, false), 0)
	}
}

func TestStretchKeepsWhatIsHalfCovered(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		frame, size := randomSize(random, 30), randomSize(random, 20)
		corner := image.Pt(random.IntN(frame.X), random.IntN(frame.Y))
		box := image.Rectangle{corner, corner.Add(randomSize(random, 20))}.Intersect(image.Rectangle{Max: frame})
		pix, exact := make([]byte, box.Dx()*box.Dy()), make([]float64, frame.X*frame.Y)
		for i := range pix {
			if i == 0 || random.IntN(4) > 0 {
				pix[i], exact[(box.Min.Y+i/box.Dx())*frame.X+box.Min.X+i%box.Dx()] = 1, 1
			}
		}
		cover, most := resample(exact, frame, size, true), 0.0
		for _, c := range cover {
			most = max(most, c)
		}
		expect(t, Stretch(mask.New(box, pix), image.Rectangle{Max: frame}, size), size, cover, min(0.5, most))
	}
}

func TestStretchNeverLosesAMask(t *testing.T) {
	dot := mask.New(image.Rect(2000, 1000, 2001, 1001), []byte{1})
	if got := Stretch(dot, image.Rect(0, 0, 3840, 2160), image.Pt(256, 256)); got == nil || got.Box != image.Rect(133, 118, 134, 119) {
		t.Errorf("one pixel of a 4K frame became %+v", got)
	}
}

func TestRegionsAreOffset(t *testing.T) {
	region, size := image.Rect(100, 50, 108, 58), image.Pt(2, 2)
	m := Threshold([]float32{-1, -1, -1, 1}, size, region)
	if m.Box != image.Rect(104, 54, 108, 58) {
		t.Errorf("the last cell became %v", m.Box)
	}
	if back := Stretch(m, region, size); back.Box != image.Rect(1, 1, 2, 2) {
		t.Errorf("it came back as %v", back.Box)
	}
}
