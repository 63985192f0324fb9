package motion

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"

	"masktrack/engine/mask"
)

var (
	frame  = image.Pt(160, 140)
	parked = image.Rect(50, 40, 110, 90)
)

// A scene is a textured object on a textured ground, as some camera sees it.
type scene struct {
	contrast, noise float64 // in levels
	quality         int     // of JPEG, or 0 for none

	shift, exposure float64
	passer          image.Rectangle // a dark thing in front
}

type picture struct{ image.Image }

func (p picture) Scale(dst []byte, width, height int, region image.Rectangle) error {
	scaled := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(scaled, scaled.Rect, p.Image, region, draw.Src, nil)
	for i := range width * height {
		copy(dst[3*i:], scaled.Pix[4*i:][:3])
	}
	return nil
}

func (s scene) film(t *testing.T, random *rand.Rand) Picture {
	img := image.NewRGBA(image.Rectangle{Max: frame})
	for i := range img.Pix {
		at := image.Pt(i/4%frame.X, i/4/frame.X)
		x, y := float64(at.X), float64(at.Y)
		level := 80 + s.contrast/8*math.Sin(x/3)*math.Cos(y/5)
		if at.Y >= parked.Min.Y && at.Y < parked.Max.Y {
			x -= s.shift
			cover := min(max(min(x+1-float64(parked.Min.X), float64(parked.Max.X)-x), 0), 1)
			level += cover * (80 + s.contrast*(1+math.Sin(x/4+y/7)/6) - level)
		}
		if at.In(s.passer) {
			level = 40
		}
		if img.Pix[i] = byte(min(max(level+s.exposure+s.noise*random.NormFloat64()+0.5, 0), 255)); i%4 == 3 {
			img.Pix[i] = 255
		}
	}
	if s.quality == 0 {
		return picture{img}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: s.quality}); err != nil {
		t.Fatal(err)
	}
	decoded, err := jpeg.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return picture{decoded}
}

// firstChange watches a scene, and returns the first of so many frames that it takes for changed, or 0.
func (s scene) firstChange(t *testing.T, frames int, alter func(s *scene, n int)) int {
	var w Watch
	random := rand.New(rand.NewPCG(5, 6))
	if err := w.Start(s.film(t, random), frame, mask.New(parked, bytes.Repeat([]byte{1}, parked.Dx()*parked.Dy()))); err != nil {
		t.Fatal(err)
	}
	for n := 1; n <= frames; n++ {
		alter(&s, n)
		if same, err := w.Unchanged(s.film(t, random), frame); err != nil {
			t.Fatal(err)
		} else if !same {
			return n
		}
	}
	return 0
}

var cameras = map[string]scene{
	"clean":                {contrast: 100},
	"noisy":                {contrast: 100, noise: 6},
	"noisy and compressed": {contrast: 100, noise: 4, quality: 60},
}

func TestNoiseAndFlickerAreNoChange(t *testing.T) {
	for name, s := range cameras {
		if n := s.firstChange(t, 100, func(s *scene, n int) { s.exposure = float64(n%9 - 4) }); n != 0 {
			t.Errorf("%s: frame %d has changed", name, n)
		}
	}
}

func TestTheFirstFrameOfAChangeIsSeen(t *testing.T) {
	for camera, s := range cameras {
		for what, alter := range map[string]func(*scene){
			"a move of two pixels":  func(s *scene) { s.shift = 2 },
			"a corner is covered":   func(s *scene) { s.passer = image.Rect(106, 86, 130, 130) },
			"something small on it": func(s *scene) { s.passer = image.Rect(70, 60, 74, 64) },
			"the light goes out":    func(s *scene) { s.exposure = -40 },
		} {
			if n := s.firstChange(t, 9, func(s *scene, n int) {
				if n == 5 {
					alter(s)
				}
			}); n != 5 {
				t.Errorf("%s, %s: seen on frame %d", camera, what, n)
			}
		}
	}
}

func TestACreepAddsUp(t *testing.T) {
	const speed = 0.1 // pixels a frame
	for s, most := range map[scene]float64{
		{contrast: 100}:           1,
		{contrast: 100, noise: 6}: 1.5,
		{contrast: 12}:            4, // hardly to be seen
		{contrast: 16, noise: 4}:  6,
	} {
		n := s.firstChange(t, 100, func(s *scene, _ int) { s.shift += speed })
		if t.Logf("%+v: seen after %.1f pixels", s, speed*float64(n)); n == 0 || speed*float64(n) > most {
			t.Fail()
		}
	}
}

func TestAChangeBesideTheObjectWaits(t *testing.T) {
	if n := cameras["noisy"].firstChange(t, 100, func(s *scene, _ int) { s.passer = image.Rect(118, 40, 140, 100) }); n != patience {
		t.Errorf("seen on frame %d", n)
	}
}

func TestOnlyAStartedWatchOnTheSameFrameSizeHolds(t *testing.T) {
	var w Watch
	p := cameras["clean"].film(t, rand.New(rand.NewPCG(1, 1)))
	holds := func(size image.Point) bool {
		same, err := w.Unchanged(p, size)
		return same && err == nil
	}
	before := holds(frame)
	err := w.Start(p, frame, mask.New(image.Rect(159, 139, 160, 140), []byte{1})) // the least there can be, in a corner
	started, resized := holds(frame), holds(frame.Mul(2))
	if w.Stop(); err != nil || before || !started || resized || holds(frame) {
		t.Errorf("it held before: %v, once started: %v, on a larger frame: %v, once stopped: %v; %v", before, started, resized, holds(frame), err)
	}
}
