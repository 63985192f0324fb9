package zones

import (
	"image"
	"math/rand/v2"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestCrossings(t *testing.T) {
	dither := []int{312, 300, 288, 300, 312, 300, 288, 300, 312, 300}
	for name, play := range map[string]func(*scene){
		"there and back":           func(s *scene) { s.walk(350, 300).want("crossed:in").walk(250, 300).want("crossed:out") },
		"dithers and goes on":      func(s *scene) { s.walk(dither...).want("").walk(350, 300).want("crossed:in") },
		"dithers and turns back":   func(s *scene) { s.walk(dither...).walk(250, 300).end().want("") },
		"dithers to the end":       func(s *scene) { s.walk(dither...).end().want("crossed:in") },
		"steps back onto it":       func(s *scene) { s.walk(350, 300).walk(dither...).walk(350, 300).want("crossed:in") },
		"stops just over it":       func(s *scene) { s.walk(310, 300).stand(49).want("").stand(1).want("crossed:in") },
		"is dropped just over it":  func(s *scene) { s.walk(303, 300).show(1).want("crossed:in") },
		"is hidden just over it":   func(s *scene) { s.walk(303, 300).hide(60).want("crossed:in").show(1).want("") },
		"touches it":               func(s *scene) { s.walk(300, 300).end().want("") },
		"goes round an end":        func(s *scene) { s.walk(250, 410, 350, 410, 350, 300).want("").walk(250, 300).want("crossed:out") },
		"comes back round an end":  func(s *scene) { s.walk(290, 395, 305, 395, 305, 405, 290, 405, 250, 300).end().want("") },
		"crosses while hidden":     func(s *scene) { s.hide(20).at(350, 300).want("crossed:in") },
		"passes an end, hidden":    func(s *scene) { s.walk(250, 450).hide(20).at(350, 450).end().want("") },
		"crosses on stale frames":  func(s *scene) { s.stale(20).at(350, 300).want("crossed:in") },
		"jumps at a seek":          func(s *scene) { s.Break(); s.at(350, 300).stand(3).end().want("") },
		"jumps as results restart": func(s *scene) { s.stand(5).frames = 0; s.at(350, 300).stand(3).end().want("") },
		"slips for one frame":      func(s *scene) { s.at(350, 300).at(250, 300).stand(3).end().want("") },
		"is very fast":             func(s *scene) { s.at(350, 300).at(450, 300).want("crossed:in") },
		"is parked on it": func(s *scene) {
			for range 5 {
				s.walk(302, 300).stand(100).walk(298, 300).stand(100)
			}
			s.want("")
		},
	} {
		t.Run(name, func(t *testing.T) { play(newScene(t, Source{Lines: door}).at(250, 300)) })
	}
}

func TestInIsToTheRightHand(t *testing.T) {
	newScene(t, Source{Lines: "l:100,300,500,300"}).at(300, 250).walk(300, 350).want("crossed:in").wantCounts("l 1 0")
	newScene(t, Source{Lines: "l:500,300,100,300"}).at(300, 250).walk(300, 350).want("crossed:out").wantCounts("l 0 1")
}

func TestTheMarginGoesByTheObjectsSize(t *testing.T) {
	for side, want := range map[int]string{10: "crossed:in crossed:out crossed:in", 100: "crossed:in"} {
		s := newScene(t, Source{Lines: door})
		for _, x := range []int{200, 315, 285, 400} {
			s.show(3, shaped(image.Rect(x-side/2, 300-side, x+side/2, 300)))
		}
		s.want(want)
	}
}

func TestTheGroundIsNotMovedBy(t *testing.T) {
	whole := image.Rect(285, 190, 315, 270)
	for name, parts := range map[string][]image.Rectangle{
		"a speck below":  {whole, image.Rect(300, 296, 306, 302)},
		"a thread below": {whole, image.Rect(300, 270, 301, 305)},
	} {
		t.Run(name, func(t *testing.T) {
			newScene(t, Source{Lines: "l:100,280,500,280"}).at(300, 270).show(60, shaped(parts...)).stand(3).end().want("")
		})
	}
	t.Run("an arm", func(t *testing.T) {
		pointing := shaped(image.Rect(275, 220, 305, 300), image.Rect(305, 235, 370, 241))
		newScene(t, Source{Lines: door}).at(290, 300).show(60, pointing).stand(3).end().want("")
	})
	t.Run("legs that are hidden for a moment", func(t *testing.T) {
		s := newScene(t, Source{Lines: "l:100,260,500,260"}).at(200, 270).stand(40)
		for x := 200; x < 350; x += 10 {
			s.show(1, shaped(image.Rect(x-15, 190, x+15, max(270-(x-200), 225))))
		}
		s.at(350, 270).stand(3).end().want("")
	})
	t.Run("bending down", func(t *testing.T) {
		newScene(t, Source{Lines: "l:100,280,500,280"}).at(300, 270).stand(40).show(60, shaped(image.Rect(280, 230, 320, 270))).end().want("")
	})
}

func TestWhatGetsShorterAsItGoesAwayIsNotHeldBack(t *testing.T) {
	s := newScene(t, Source{Lines: "l:100,200,500,200"})
	for side := 120; side >= 40; side -= 5 {
		s.show(1, shaped(image.Rect(300-side, 2*side+70, 300+side, 3*side+70)))
	}
	s.show(1).want("crossed:out")

	s = newScene(t, Source{Lines: "l:100,40,500,40"}).at(300, 80).stand(40)
	for y := 70; y > 0; y -= 10 {
		s.show(1, shaped(image.Rect(285, 0, 315, y)))
	}
	s.want("crossed:out")
}

func TestALineCanGoByTheCentre(t *testing.T) {
	for anchor, want := range map[Anchor]string{Ground: "", Mask: "crossed:in"} {
		newScene(t, Source{Lines: "l:100,250,500,250", Defaults: Shape{Anchor: anchor}}).at(300, 260).walk(300, 340).want(want)
	}
}

// However someone wanders, the counts say on which side and in which zone they have ended.
func TestCountsAgreeWithWhereAWandererEnds(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newScene(t, Source{Zones: "right:300,0,640,0,640,480,300,480", Lines: "l:300,480,300,0"}).at(250, 300)
		for range 60 {
			s.walk(260+random.IntN(80), 280+random.IntN(40))
			[]func(int) *scene{s.hide, s.stale, s.stand}[random.IntN(3)](random.IntN(70) * random.IntN(2))
		}
		over := int64(seed % 2)
		counts := s.walk(250+100*int(over), 300).stand(2).Counts()
		if z, l := counts.Zones[0], counts.Lines[0]; l.In-l.Out != over || z.Entered-z.Left != over || int64(z.Occupancy) != over {
			t.Errorf("seed %d: %+v", seed, counts)
		}
		var last command.Direction
		for _, e := range s.events {
			if e.Type == command.Crossed {
				if e.Passage.Direction == last {
					t.Fatalf("seed %d: two crossings in a row go %s", seed, last)
				}
				last = e.Passage.Direction
			}
		}
	}
}

func TestHeldMasksAreFollowed(t *testing.T) {
	s := newScene(t, Source{Zones: square, Lines: door})
	s.alter = func(f *mask.Frame) { f.State, f.TrackedFrame = mask.Held, f.Number/5*5 }
	for x := 110; x < 500; x += 50 {
		s.show(5, standing(x, 300))
	}
	s.want("entered crossed:in left:moved")
}
