package pointer

import (
	"bytes"
	"encoding/json"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

var (
	size  = image.Pt(320, 240)
	epoch = time.Unix(1e9, 0)
)

func press(x, y int) Event   { return Event{Kind: Press, Button: leftButton, At: image.Pt(x, y)} }
func release(x, y int) Event { return Event{Kind: Release, Button: leftButton, At: image.Pt(x, y)} }
func move(x, y int) Event    { return Event{Kind: Move, At: image.Pt(x, y)} }
func down(key string) Event  { return Event{Kind: KeyDown, Key: key} }
func up(key string) Event    { return Event{Kind: KeyUp, Key: key} }

func button(n, x, y int) Event { return Event{Kind: Press, Button: n, At: image.Pt(x, y)} }

func (e Event) with(state State) Event {
	e.State = state
	return e
}

// scene has a ring with a small square over its corner, and a hidden object.
func scene() mask.Frame {
	ring := bytes.Repeat([]byte{1}, 100*100)
	ring[50*100+50] = 0
	return mask.Frame{Number: 7, Width: size.X, Height: size.Y, Objects: []mask.Object{
		{Name: "small", Mask: mask.New(image.Rect(100, 100, 110, 110), bytes.Repeat([]byte{1}, 100))},
		{Name: "ring", Mask: mask.New(image.Rect(100, 100, 200, 200), ring)},
		{Name: "hidden"},
	}}
}

func TestEventsBecomeCommands(t *testing.T) {
	const (
		click = `{"op":"seed","points":[[10,20]],"labels":[1],"frame":7}`
		box   = `{"op":"seed","box":[10,20,60,90],"frame":7}`
		on    = `{"op":"refine","points":[[10,20]],"labels":[1],"frame":7}`
		off   = `{"op":"refine","points":[[10,20]],"labels":[0],"frame":7}`
	)
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"click":                  {[]Event{press(10, 20), release(10, 20)}, click},
		"click that slips":       {[]Event{press(8, 19), move(12, 21), release(12, 21)}, click},
		"click on the border":    {[]Event{press(320, 20), release(320, 20), press(5, -1), release(5, -1)}, ""},
		"drag":                   {[]Event{press(10, 20), move(30, 30), release(60, 90)}, box},
		"drag up and left":       {[]Event{press(60, 90), release(10, 20)}, box},
		"drag across the border": {[]Event{press(-9, 20), release(400, 300)}, `{"op":"seed","box":[0,20,320,240],"frame":7}`},
		"drag outside":           {[]Event{press(-90, 20), release(-10, 90)}, ""},
		"drag along a line":      {[]Event{press(10, 20), release(60, 20)}, ""},
		"drag given up":          {[]Event{press(10, 20), down("Escape"), release(60, 90)}, ""},
		"right button in a drag": {[]Event{press(10, 20), button(3, 105, 105), release(60, 90)}, ""},
		"wheel in a drag":        {[]Event{press(10, 20), button(4, 105, 105), {Kind: Release, Button: 4}, release(60, 90)}, box},

		"Shift by state":   {[]Event{press(10, 20).with(Shift), release(10, 20).with(LeftHeld)}, on},
		"Control by state": {[]Event{press(10, 20).with(Control), release(10, 20)}, off},
		"Shift by key":     {[]Event{down("Shift_R"), press(10, 20), release(10, 20)}, on},
		"Control by key":   {[]Event{down("Control_L"), press(10, 20), release(10, 20)}, off},
		"key let go":       {[]Event{down("Shift_L"), up("Shift_L"), press(10, 20), release(10, 20)}, click},
		"key let go in another window": {
			[]Event{down("Control_L"), move(1, 1).with(Control), press(10, 20), release(10, 20)}, click},
		"Shift and drag": {
			[]Event{press(10, 20).with(Shift), release(60, 90)}, `{"op":"refine","box":[10,20,60,90],"frame":7}`},
		"Control and drag": {[]Event{press(10, 20).with(Control), release(60, 90)}, ""},

		"drop":                 {[]Event{button(3, 150, 151)}, `{"op":"drop","name":"ring","frame":7}`},
		"drop the smaller":     {[]Event{button(2, 105, 105)}, `{"op":"drop","name":"small","frame":7}`},
		"drop through a hole":  {[]Event{button(3, 150, 150)}, ""},
		"drop where none is":   {[]Event{button(3, 200, 150), button(3, -5, 900)}, ""},
		"drag in from a tile":  {[]Event{move(30, 30).with(LeftHeld), release(60, 90)}, ""},
		"release sent late":    {[]Event{press(10, 20), move(30, 30).with(LeftHeld), move(70, 99), release(60, 90)}, box},
		"press after lost one": {[]Event{press(200, 200), move(319, 200), press(10, 20), release(10, 20)}, click},
		"release lost, then a drag in from a tile": {[]Event{
			press(10, 20), move(319, 30).with(LeftHeld), move(300, 30), move(310, 90).with(LeftHeld), release(60, 90)}, ""},
	} {
		var mouse Mouse
		var lines []string
		for _, e := range c.events {
			if g, ok := mouse.Handle(e, size, epoch); ok {
				if cmd, ok := g.Command(scene()); ok {
					line, _ := json.Marshal(cmd)
					lines = append(lines, string(line))
				}
			}
		}
		if got := strings.Join(lines, " "); got != c.want {
			t.Errorf("%s gives %s, want %s", name, got, c.want)
		}
	}
}

func TestSlipGrowsWithThePicture(t *testing.T) {
	if g, _ := stroke(Seed, image.Pt(100, 100), image.Pt(118, 110), image.Pt(1920, 1080)); g != (Gesture{At: image.Pt(109, 105)}) {
		t.Errorf("a slip of 18 pixels at 1080p gives %+v", g)
	}
}

func TestSilentDragIsGivenUp(t *testing.T) {
	var mouse Mouse
	mouse.Handle(press(10, 20), size, epoch)
	mouse.Handle(move(319, 90), size, epoch.Add(patience))
	if _, ok := mouse.Dragging(size, epoch.Add(2*patience)); !ok {
		t.Error("a move did not keep the drag alive")
	}
	later := epoch.Add(2*patience + time.Millisecond)
	if _, ok := mouse.Dragging(size, later); ok {
		t.Error("the box is still shown")
	}
	if g, ok := mouse.Handle(release(60, 90), size, later); ok {
		t.Errorf("the release gives %+v", g)
	}
}

func TestFeedback(t *testing.T) {
	var f Feedback
	now := epoch
	step := func(wait time.Duration, events []Event, want ...Gesture) {
		t.Helper()
		for _, e := range events {
			f.Handle(e, now)
		}
		now = now.Add(wait)
		if got := f.Show(size, now); !slices.Equal(got, want) {
			t.Errorf("shown: %+v, want %+v", got, want)
		}
	}
	box := Gesture{Box: image.Rect(10, 20, 60, 90)}
	step(0, nil)
	step(0, []Event{button(3, 5, 5), press(10, 20)})
	step(0, []Event{move(40, 50)}, Gesture{Box: image.Rect(10, 20, 40, 50)})
	step(time.Minute, []Event{release(60, 90)}, box) // however late the next picture comes
	step(markLife, nil, box)
	step(time.Millisecond, nil)

	for x := range 100 {
		f.Handle(press(x, 0), now)
		f.Handle(release(x, 0), now)
	}
	if got := f.Show(size, now); len(got) != maxMarks || got[maxMarks-1].At.X != 99 {
		t.Errorf("after 100 clicks: %+v", got)
	}
}
