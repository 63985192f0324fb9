package zones

import (
	"image"
	"testing"
	"time"

	"masktrack/engine/mask"
)

func TestVisits(t *testing.T) {
	for name, play := range map[string]func(*scene){
		"walks out":              func(s *scene) { s.walk(450, 300).want("left:moved").wantSpent(2 * time.Second) },
		"dithers on the edge":    func(s *scene) { s.walk(188, 300, 212, 300, 188, 300, 212, 300).want("").wantCounts("gate 1 1 0") },
		"goes out and comes in":  func(s *scene) { s.walk(170, 300, 250, 300).want("left:moved entered").wantCounts("gate 1 2 1") },
		"stops just outside":     func(s *scene) { s.walk(190, 300).stand(49).want("").stand(1).want("left:moved") },
		"is parked on the edge":  func(s *scene) { s.walk(198, 300).stand(200).walk(201, 300, 198, 300).want("") },
		"is hidden for a while":  func(s *scene) { s.hide(50).stand(1).hide(50).stand(1).want("") },
		"is hidden for long":     func(s *scene) { s.hide(51).want("left:hidden").wantSpent(600 * time.Millisecond) },
		"returns after that":     func(s *scene) { s.hide(100).stand(1).want("left:hidden entered") },
		"is on stale frames":     func(s *scene) { s.stale(200).hide(1).stand(1).want("").wantCounts("gate 1 1 0") },
		"is hidden after a gap":  func(s *scene) { s.frames += 200; s.hide(2).stand(1).want("") },
		"is dropped":             func(s *scene) { s.show(1).want("left:dropped").wantCounts("gate 0 1 1") },
		"is there at the end":    func(s *scene) { s.end().want("left:ended").end().want("").wantCounts("gate 0 1 1") },
		"is there after a seek":  func(s *scene) { s.Break(); s.stand(3).want("") },
		"is gone after a seek":   func(s *scene) { s.Break(); s.at(50, 300).want("left:moved") },
		"slips for one frame":    func(s *scene) { s.at(100, 300).at(250, 300).stand(3).want("") },
		"loiters, and that once": func(s *scene) { s.stand(294).want("").stand(400).want("loitering").wantSpent(30 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			play(newScene(t, Source{Zones: square}).at(150, 300).walk(250, 300).want("entered"))
		})
	}
}

func TestTimesCanBeSet(t *testing.T) {
	newScene(t, Source{Zones: square, Defaults: Shape{Loiter: new(0), Hold: new(0)}}).at(250, 300).stand(400).hide(1).want("entered left:hidden")
	newScene(t, Source{Zones: square, Defaults: Shape{Loiter: new(500)}}).at(250, 300).stand(5).want("entered loitering")
}

func TestAConcaveZoneHasNothingInItsNotch(t *testing.T) {
	s := newScene(t, Source{Zones: "u:100,100,200,100,200,350,400,350,400,100,500,100,500,450,100,450"})
	s.at(300, 90).walk(300, 300).want("").walk(150, 300, 450, 300).want("entered left:moved entered")
}

func TestAZoneMayReachThePicturesEdge(t *testing.T) {
	newScene(t, Source{Zones: "all:0,0,1,0,1,1,0,1"}).at(625, 480).want("entered")
}

func TestANarrowZoneIsNotMissed(t *testing.T) {
	const strip = "strip:302,200,308,200,308,400,302,400"
	newScene(t, Source{Zones: strip}).at(255, 300).walk(355, 300).want("entered left:moved")
	s := newScene(t, Source{Zones: strip}).at(255, 300)
	s.frames += 9
	s.at(355, 300).want("entered left:moved").hide(10).at(255, 300).want("")
}

func TestOverlap(t *testing.T) {
	source := Source{Zones: square, Defaults: Shape{Anchor: Mask}}
	newScene(t, Source{Zones: square}).at(300, 450).want("")
	newScene(t, source).at(300, 480).want("").walk(300, 470).want("entered")
	newScene(t, source).at(150, 300).walk(190, 300, 175, 300, 190, 300).want("entered").walk(160, 300).want("left:moved")
	newScene(t, source).show(3, shaped(image.Rect(100, 220, 130, 300), image.Rect(250, 250, 253, 253))).want("")
	source.Zones = "knob:300,300,304,300,304,304,300,304"
	newScene(t, source).show(1, shaped(image.Rect(100, 100, 500, 400))).want("entered")
}

func TestOnlyTheChosenAreCounted(t *testing.T) {
	s := newScene(t, Source{Zones: square, Lines: door, Defaults: Shape{Objects: "person", Except: "guard"}})
	for x := 250; x <= 350; x += 10 {
		ann, dog, guard := standing(x, 300), standing(x, 320), standing(x, 340)
		dog.ID, dog.Class, guard.ID, guard.Name = 2, "dog", 3, "guard"
		s.show(1, ann, dog, guard)
	}
	s.want("entered crossed:in")
	renamed := standing(350, 300)
	renamed.Name = "bea"
	s.show(1, renamed).want("")
	renamed.Name = "guard"
	if s.show(1, renamed).want("left:changed"); s.last().Name != "guard" {
		t.Errorf("the event names %q", s.last().Name)
	}
}

func TestTimeIsToldWithoutTimestamps(t *testing.T) {
	for want, alter := range map[time.Duration]func(*mask.Frame){
		400 * time.Millisecond: func(f *mask.Frame) { f.PTS = mask.NoPTS },
		10 * time.Second:       func(f *mask.Frame) { f.PTS, f.UTC = 0, time.Unix(f.Number, 0) },
		940 * time.Millisecond: func(f *mask.Frame) { f.PTS %= 600 * time.Millisecond },
	} {
		s := newScene(t, Source{Zones: square})
		s.alter = alter
		s.at(250, 300).stand(10).end().wantSpent(want)
	}
}
