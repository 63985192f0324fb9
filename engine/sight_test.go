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
