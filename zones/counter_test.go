package zones

import (
	"encoding/json"
	"fmt"
	"image"
	"reflect"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestAnEventsLine(t *testing.T) {
	s := newScene(t, Source{Zones: square, Lines: door}).at(250, 300).walk(320, 300).show(1)
	const subject = `"id":1,"name":"ann","zone":`
	for i, want := range []string{
		`{"type":"entered","camera":"yard","frame":0,` + subject + `"gate","class":"person","box":[235,220,265,300],"pts":0,"utc":null}`,
		`{"type":"crossed","camera":"yard","frame":7,` + subject + `"door","class":"person","box":[305,220,335,300],"pts":700000000,"utc":null,"direction":"in"}`,
		`{"type":"left","camera":"yard","frame":8,` + subject + `"gate","class":"person","box":[305,220,335,300],"pts":800000000,"utc":null,"duration":700000000,"cause":"dropped"}`,
	} {
		line := s.events[i].AppendJSON(nil)
		var back command.Event
		if err := json.Unmarshal(line, &back); string(line) != want || err != nil || !reflect.DeepEqual(back, s.events[i]) {
			t.Errorf("the line is %s, and is read as %+v, %v", line, back, err)
		}
	}
}

func TestShapesAndObjectsStretchWithThePicture(t *testing.T) {
	for _, source := range []Source{{Zones: square, Lines: door}, {Zones: "gate:0.3125,0.4,0.625,0.4,0.625,0.9,0.3125,0.9", Lines: "door:0.46875,0.9,0.46875,0.4"}} {
		s := newScene(t, source).at(280, 300).want("entered")
		s.size = image.Pt(1280, 960)
		s.stand(3).lay(source)
		s.stand(3).want("").walk(450, 300).want("crossed:in left:moved")
		if x := s.Counts().Lines[0].Points[0][0]; x != 600 {
			t.Errorf("the line is at %v", x)
		}
	}
}

func TestChangingTheLayout(t *testing.T) {
	const yard = " yard:0,0,640,0,640,480,0,480"
	s := newScene(t, Source{Zones: square, Lines: door}).at(250, 300).walk(350, 300).want("entered crossed:in")
	s.lay(Source{Zones: square + yard, Lines: "door:380,400,380,200"})
	s.stand(60).want("entered").wantCounts("gate 1 1 0, yard 1 1 0, door 1 0")
	s.lay(Source{Zones: strings.Replace(square, "gate", "porch", 1) + yard})
	s.stand(1).want("").wantCounts("porch 1 1 0, yard 1 1 0")
	if s.SetLayout(Layout{Zones: []Shape{{Name: "bad"}}}) == nil {
		t.Error("a zone needs no points")
	}
	s.lay(Source{Zones: "yard:0,0,100,0,100,100"})
	s.stand(1).want("left:changed left:moved").wantCounts("yard 0 1 1")
	s.Reset("yard")
	s.wantCounts("yard 0 0 0")
}

func TestCarryingOnFromASavedState(t *testing.T) {
	source := Source{Zones: square, Lines: door}
	text, err := json.Marshal(newScene(t, source).at(250, 300).walk(350, 300).stand(300).want("entered crossed:in loitering").Save())
	if err != nil {
		t.Fatal(err)
	}
	for name, play := range map[string]func(*scene){
		"is still there": func(s *scene) {
			s.stale(100).show(10).at(350, 300).stand(9).want("").end().wantSpent(42900 * time.Millisecond)
		},
		"is elsewhere":  func(s *scene) { s.at(100, 300).want("left:moved").wantCounts("gate 0 1 1, door 1 0") },
		"never returns": func(s *scene) { s.show(50).want("").show(2).want("left:hidden").wantSpent(31 * time.Second) },
		"has no frame":  func(s *scene) { s.end().want("left:ended") },
	} {
		t.Run(name, func(t *testing.T) {
			var state State
			if err := json.Unmarshal(text, &state); err != nil {
				t.Fatal(err)
			}
			s := newScene(t, source)
			s.Restore(state)
			s.wantCounts("gate 1 1 0, door 1 0")
			if play(s); s.last().Name != "ann" || s.last().Passage.Class != "person" {
				t.Errorf("the last event is %s", s.last().AppendJSON(nil))
			}
		})
	}
}

func TestNothingIsKeptOfObjectsThatAreGone(t *testing.T) {
	s := newScene(t, Source{Zones: square, Lines: door})
	for id := 2; id < 2000; id++ {
		passer := standing(290, 300)
		passer.ID = id
		s.show(1, standing(250, 300), passer)
	}
	if len(s.bodies) != 2 || len(s.zones[0].visits) != 2 || len(s.lines[0].approaches) != 2 || len(s.bodies[1].builds) > 21 || s.bodies[1].object.Mask != nil {
		t.Errorf("it keeps %d objects, and of one %+v", len(s.bodies), s.bodies[1])
	}
}

func TestAShapeOffThePictureIsAMisfit(t *testing.T) {
	s := newScene(t, Source{Zones: square, Lines: "far:700,10,900,400"})
	if err := s.show(1).Misfit(); fmt.Sprint(err) != `"far" lies outside the picture, which is 640x480` {
		t.Error(err)
	}
	if s.lay(Source{Lines: "near:600,10,900,400"}); s.Misfit() != nil {
		t.Error(s.Misfit())
	}
}

func TestCountsTravelInResultLines(t *testing.T) {
	f := mask.Frame{Width: 640, Height: 480, State: mask.Tracked}
	f.Counts = newScene(t, Source{Zones: "gate:0,0,400,0,0,400", Lines: door}).at(250, 300).walk(350, 300).Counts()
	line := string(f.AppendJSON(nil))
	const want = `"objects":[],"zones":[{"name":"gate","points":[[0,0],[400,0],[0,400]],"occupancy":0,"inside":[],"entered":0,"left":0}],` +
		`"lines":[{"name":"door","points":[[300,400],[300,200]],"in":1,"out":0}]}`
	var back mask.Frame
	if err := back.UnmarshalJSON([]byte(line)); !strings.HasSuffix(line, want) || err != nil || !reflect.DeepEqual(back, f) {
		t.Errorf("the line is %s, and is read as %+v, %v", line, back, err)
	}
	if err := back.UnmarshalJSON([]byte(strings.Replace(line, "[300,400],", "", 1))); fmt.Sprint(err) != `line "door" does not have 2 points` {
		t.Error(err)
	}
}
