package engine

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func seeing(class string, boxes ...image.Rectangle) (l Look) {
	for _, b := range boxes {
		box := [4]float64{float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)}
		l.Detections = append(l.Detections, Detection{Class: class, Box: box, Confidence: 1})
	}
	return l
}

// A square walks in from the left, is first detected when it is well inside, and walks out on the right.
func TestAPasserByIsTracedBackKnownAgainAndLetGo(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), Threads: 1, Search: "near", InputSize: 320}, nil).NewCamera("a")
	view := image.Rect(0, 0, 400, 300)
	squareOn := func(n int64) image.Rectangle {
		return image.Rect(-70, 100, -10, 160).Add(image.Pt(40*int(n), 0)).Intersect(view)
	}
	frameOf := func(n int64, late bool, looks ...Look) Frame {
		return Frame{
			Number: n, Elapsed: time.Duration(n) * 200 * time.Millisecond, Late: late, Looks: looks,
			Width: view.Dx(), Height: view.Dy(), Picture: &stage{square: squareOn(n)},
		}
	}
	sighted := func(n int64) Look { return seeing("box", squareOn(n)) }

	var past []Past
	for n := range int64(3) {
		past = append(past, Past{Frame: frameOf(n, false)})
	}
	r := track(t, c, frameOf(3, false, sighted(3)))
	expectStory(t, r, "appeared box-1; [1:box-1]")
	past = append(past, Past{frameOf(3, false), r.Frame.Objects})
	must(t, c.Retrace(t.Context(), r.Started, past))
	for n, p := range past {
		square := squareOn(int64(n))
		if square.Empty() != (len(p.Objects) == 0) || !square.Empty() && (p.Objects[0].Class != "box" || mask.IoU(p.Objects[0].Mask, filled(square)) < 0.85) {
			t.Errorf("frame %d has %v, and after tracing back %+v", n, square, p.Objects)
		}
	}

	for _, n := range []int64{4, 5, 7} {
		expectStory(t, track(t, c, frameOf(n, false)), "[1:box-1]")
	}
	for _, n := range []int64{4, 6} { // answers come late, also about a frame that was passed over
		expectStory(t, track(t, c, frameOf(n, true, sighted(n))), "[]")
	}
	for n := int64(8); n < 12; n++ {
		expectStory(t, track(t, c, frameOf(n, false)), "[1:box-1]")
	}
	track(t, c, frameOf(11, true))
	dropped := slices.ContainsFunc([]int64{12, 13, 14, 15}, func(n int64) bool { return len(track(t, c, frameOf(n, false)).Frame.Objects) == 0 })
	if !dropped {
		t.Error("it is still tracked 0.6 s after it has left")
	}
	expectStory(t, track(t, c, frameOf(9, true, sighted(9))), "[]")
	if free := c.engine.slots.Free(); free != DefaultMaxObjects {
		t.Errorf("%d slots are free", free)
	}
}

func TestTheReplyToAFind(t *testing.T) {
	c := start(t, Config{MaxObjects: 2}, nil).NewCamera("a")
	find := func(n int64, limit int, boxes ...image.Rectangle) string {
		f, look := frame(t, 0, n, `{"op":"drop"}`), seeing("cat", boxes...)
		look.Text, look.Command = "Here.", &command.Command{Op: command.Find, Options: command.EverythingOptions{Limit: limit}}
		f.Looks = []Look{look}
		r := track(t, c, f)
		reply := r.Events[slices.IndexFunc(r.Events, func(e command.Event) bool { return e.Findings != nil })]
		return fmt.Sprint(reply.OK, " ", reply.Findings.Found, reply.Findings.Objects, reply.Findings.Text, reply.Findings.Note)
	}
	a, b, overhanging, outside := image.Rect(0, 0, 9, 9), image.Rect(20, 0, 29, 9), image.Rect(-5, 20, 9, 29), image.Rect(-9, 0, -1, 9)
	for _, c := range [][2]string{
		{find(0, 0), "true 0 []Here.the finder saw nothing that matches"},
		{find(1, 1, outside, overhanging, a), "true 2 [{1 cat-1 true cat 1 [0 20 9 29]}]Here."},
		{find(2, 0, a, b, overhanging), "true 3 [{2 cat-2 true cat 1 [0 0 9 9]} {3 cat-3 true cat 1 [20 0 29 9]} {0  false cat 1 [0 20 9 29]}]" +
			"Here.some are not tracked, since all 2 objects that max-objects allows are in use: drop one, or raise it"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
	f := frame(t, 0, 3)
	f.Looks = []Look{seeing("dog", a)}
	if r := track(t, c, f); !errors.Is(r.Full, ErrFull) {
		t.Errorf("with no free slot, Full is %v", r.Full)
	}
}

// A hidden object is not looked for on every frame, so it is found a little after it is back.
func TestAFollowedObjectThatReappearsIsTracedBack(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), Threads: 1, Search: "near", InputSize: 192}, nil).NewCamera("a")
	square := image.Rect(80, 60, 130, 110)
	var past []Past
	var started [][]int
	for n, shown := range []image.Rectangle{square, square, {}, square, square} {
		f := Frame{Number: int64(n), Elapsed: time.Duration(n) * 100 * time.Millisecond, Width: 200, Height: 160, Picture: &stage{square: shown}}
		if n == 0 {
			f.Looks = []Look{seeing("box", square)}
		}
		seen := f
		if n == 3 { // the model misses it
			seen.Picture = &stage{}
		}
		r := track(t, c, seen)
		past, started = append(past, Past{f, r.Frame.Objects}), append(started, r.Started)
	}
	if got := fmt.Sprint(started); got != "[[1] [] [] [] [1]]" || past[3].Objects[0].Mask != nil {
		t.Fatalf("Started on each frame is %s, and the fourth has %+v", got, past[3].Objects)
	}
	must(t, c.Retrace(t.Context(), started[4], past))
	if past[2].Objects[0].Mask != nil || mask.IoU(past[3].Objects[0].Mask, filled(square)) < 0.85 {
		t.Errorf("while it was away: %+v; once it was back: %+v", past[2].Objects, past[3].Objects)
	}
}

func TestTracingBackUncoversNothing(t *testing.T) {
	first, second := image.Rect(0, 0, 10, 10), image.Rect(20, 5, 30, 25)
	before := []mask.Object{{ID: 1, Mask: filled(first)}}
	p := Past{Objects: before}
	met := p.amend(mask.Object{ID: 1, Mask: filled(second)})
	if m := p.Objects[0].Mask; met || len(p.Objects) != 1 || m.Area != 300 || m.Box != first.Union(second) || before[0].Mask.Area != 100 {
		t.Errorf("met is %v, and the mask has %d pixels in %v", met, m.Area, m.Box)
	}
}
