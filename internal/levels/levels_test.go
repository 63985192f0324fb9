package levels

import "testing"

// scene has as many pixels at each of the levels, and one dead one.
func scene(used ...int) *Histogram {
	h := new(Histogram)
	h[0]++
	for _, level := range used {
		h[level] += 10_000
	}
	return h
}

func TestAnOrdinaryPictureIsLeftAsItIs(t *testing.T) {
	w := new(Stretch).Window(0, scene(20*257, 130*257))
	for level := range uint16(256) {
		if got := w.Level(level * 257); uint16(got) != level {
			t.Fatalf("level %d becomes %d", level, got)
		}
	}
}

func TestAWindowCreepsAndIsTheSameWhenAFrameComesAgain(t *testing.T) {
	var s Stretch
	var grounds []int
	for n := range int64(1000) {
		h := scene(7500, 7750, 8000)
		if n >= 10 {
			h = scene(7500, 7750, 8000, 12_000)
		}
		w := s.Window(n, h)
		if grounds = append(grounds, int(w.Level(7750))); n > 0 && max(grounds[n]-grounds[n-1], grounds[n-1]-grounds[n]) > 2 {
			t.Fatalf("on frame %d the ground goes from %d to %d", n, grounds[n-1], grounds[n])
		}
		if n < 10 && (w.Level(7500) > 20 || w.Level(8000) < 235) || n == 999 && w.High < 12_000 {
			t.Fatalf("on frame %d the window is %v", n, w)
		}
	}
	for n := 999; n >= 0; n-- {
		if got := s.Window(int64(n), scene(1)).Level(7750); int(got) != grounds[n] {
			t.Fatalf("frame %d has %d, and had %d", n, got, grounds[n])
		}
	}
}

func TestAClosedShutterDoesNotBlankWhatFollows(t *testing.T) {
	var s Stretch
	s.Window(0, scene(0))
	if w := s.Window(1, scene(7500, 8000)); w.Level(8000)-w.Level(7500) < 200 {
		t.Errorf("the window is %v", w)
	}
}
