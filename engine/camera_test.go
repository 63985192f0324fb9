package engine

import (
	"errors"
	"image"
	"math"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestLifeOfObjects(t *testing.T) {
	c := start(t, Config{MaxObjects: 3}, nil).NewCamera("door")
	unnamed := `{"op":"seed","points":[[30,30]]}`
	for n, step := range []struct {
		commands []string
		want     string
	}{
		{nil, "[]"},
		{[]string{seedBox("object-2", anyBox), unnamed}, "reply object-2; reply object-3; appeared object-2; appeared object-3; [1:object-2 2:object-3]"},
		{[]string{seedBox("object-2", anyBox)}, "reply object-2; [1:object-2 2:object-3]"},
		{
			[]string{seedBox("a", anyBox), seedBox("b", anyBox), seedBox("a", anyBox)},
			"reply a; refused test line 2: all 3 objects that max-objects allows are in use: drop one, or raise it; reply a; appeared a; [1:object-2 2:object-3 3:a]",
		},
		{
			[]string{`{"op":"drop","name":"b"}`, `{"op":"drop","name":"a"}`, seedBox("a", anyBox)},
			`refused test line 1: camera "door" has no object named "b"; reply a; dropped a; reply a; appeared a; [1:object-2 2:object-3 4:a]`,
		},
		{
			[]string{seedBox("a", image.Rect(200, 0, 300, 50))},
			"refused test line 1: box [200,0,300,50] is outside the 160x120 frame; [1:object-2 2:object-3 4:a]",
		},
		{[]string{`{"op":"drop"}`}, "reply; dropped object-2; dropped object-3; dropped a; []"},
		{[]string{`{"op":"drop"}`, seedBox("c", anyBox), `{"op":"drop"}`}, "reply; reply c; reply; dropped c; []"},
		{[]string{seedBox("c", anyBox)}, "reply c; appeared c; [6:c]"},
	} {
		r := track(t, c, frame(t, 0, int64(n), step.commands...))
		expectStory(t, r, step.want)
		if f := r.Frame; f.Camera != "door" || f.State != mask.Tracked || f.Number != int64(n) || f.TrackedFrame != f.Number {
			t.Errorf("frame %d is described as %+v", n, f)
		}
		for _, e := range r.Events {
			if e.Camera != "door" || *e.Frame != int64(n) {
				t.Errorf("frame %d has the event %+v", n, e)
			}
		}
	}
}

type brokenPicture struct{}

func (brokenPicture) Scale([]byte, int, int, image.Rectangle) error { return errors.New("unreadable") }

func TestACameraWithNoObjectsCostsNothing(t *testing.T) {
	e := start(t, Config{}, nil)
	f := frame(t, 0, 0, seedBox("a", image.Rect(200, 0, 300, 50)))
	f.Picture = brokenPicture{}
	track(t, e.NewCamera("idle"), f)
	if e.Stats() != (Stats{}) {
		t.Errorf("the model did %+v", e.Stats())
	}
}

func TestAFrameThatFailsStillAnswers(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("a")
	f := frame(t, 0, 0, seedBox("a", anyBox))
	f.Picture = brokenPicture{}
	r, err := c.Track(t.Context(), f)
	if err == nil || r.Frame.State != mask.Stale {
		t.Errorf("got state %s, %v", r.Frame.State, err)
	}
	expectStory(t, r, "reply a; []")
	expectStory(t, track(t, c, frame(t, 0, 1, seedBox("b", anyBox))), "dropped a; reply b; appeared b; [2:b]")

	r, err = c.Track(t.Context(), Frame{Number: 2, Commands: f.Commands})
	if err == nil {
		t.Error("a frame with no picture was tracked")
	}
	expectStory(t, r, "refused test line 1: frame 2 was not tracked: the frame has no picture, or its size 0x0 is empty; []")
}

func TestCommandsMadeInGoAreChecked(t *testing.T) {
	f := frame(t, 0, 0)
	f.Commands = []command.Command{
		{Op: command.Seed, Box: &[4]float64{0, 0, math.NaN(), 5}},
		{Op: command.Seed, Points: make([]command.Point, command.MaxPoints+1)},
		{Op: "explode"},
		{Op: command.Seed, Box: &[4]float64{1, 1, 50, 50}, Points: make([]command.Point, command.MaxPoints)},
	}
	r := track(t, start(t, Config{}, nil).NewCamera("a"), f)
	for i, e := range r.Events[:4] {
		if e.Type != command.Reply || e.OK != (i == 3) {
			t.Errorf("command %d got %+v", i, e)
		}
	}
}

func TestADrawnMaskIsItsOwnFramesResult(t *testing.T) {
	c, drawn := start(t, Config{}, nil).NewCamera("a"), filled(image.Rect(3, 5, 40, 6))
	f := frame(t, 0, 0)
	f.Commands = []command.Command{{Op: command.Seed, Mask: new(drawn.RLE(width, height))}}
	if o := track(t, c, f).Frame.Objects[0]; mask.IoU(o.Mask, drawn) != 1 || o.Score != 1 || o.Quality != 1 {
		t.Errorf("got %+v", o)
	}
	if o := track(t, c, frame(t, 0, 1)).Frame.Objects[0]; mask.IoU(o.Mask, drawn) == 1 {
		t.Error("the drawn mask was repeated on the next frame")
	}
}

// A slot's earlier life, whether another object's or its own, must not show.
func TestSeedingStartsAfresh(t *testing.T) {
	e := start(t, Config{MaxObjects: 1}, nil)
	follow := func(c *Camera, from, to int64) (last *mask.Mask) {
		track(t, c, frame(t, 0, from, seedBox("a", anyBox.Add(image.Pt(int(from), 0)))))
		for n := from + 1; n <= to; n++ {
			last = track(t, c, frame(t, 0, n)).Frame.Objects[0].Mask
		}
		return last
	}
	first := e.NewCamera("first")
	want := follow(first, 20, 23)
	follow(first, 0, 19)
	again := follow(first, 20, 23)
	first.Close()
	other := follow(e.NewCamera("second"), 20, 23)
	if want == nil || mask.IoU(again, want) != 1 || mask.IoU(other, want) != 1 {
		t.Errorf("IoU %v after a second seed, and %v in a reused slot", mask.IoU(again, want), mask.IoU(other, want))
	}
}
