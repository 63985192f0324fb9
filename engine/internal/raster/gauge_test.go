package raster

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
)

func TestGaugeMeasuresWhatThresholdMakes(t *testing.T) {
	random, size := rand.New(rand.NewPCG(1, 2)), image.Pt(24, 16)
	for _, frame := range []image.Point{{24, 16}, {211, 97}, {7, 5}, {1, 1}, {500, 3}} {
		gauge := NewGauge(size, frame)
		for range 50 {
			logits := make([]float32, size.X*size.Y)
			cx, cy, radius := 24*random.Float64(), 16*random.Float64(), 20*random.Float64()-2
			for i := range logits {
				logits[i] = float32(radius - math.Hypot(float64(i%size.X)-cx, float64(i/size.X)-cy) + random.NormFloat64())
			}
			areas := map[float32]float32{}
			for _, level := range []float32{-1, 0, 1} {
				shifted := make([]float32, len(logits))
				for i, x := range logits {
					shifted[i] = x - level
				}
				var wantArea int
				var wantBox image.Rectangle
				if m := Threshold(shifted, size, image.Rectangle{Max: frame}); m != nil {
					wantArea, wantBox = m.Area, m.Box
				}
				if area, box := gauge.Measure(logits, level); area != wantArea || box != wantBox {
					t.Fatalf("on %v above %v: %d pixels in %v, want %d in %v", frame, level, area, box, wantArea, wantBox)
				}
				areas[level] = float32(wantArea)
			}
			if got, want := gauge.Stability(logits, 1), areas[1]/max(areas[-1], 1); got != want {
				t.Fatalf("on %v: stability %v, want %v", frame, got, want)
			}
		}
	}
}
