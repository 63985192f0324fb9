package search

import (
	"image"
	"testing"
)

func TestOnlyANewcomerMustBeConvincing(t *testing.T) {
	box := image.Rect(100, 100, 160, 160)
	moved := func(by int) image.Rectangle { return box.Add(image.Pt(by, 0)) }
	// An attempt is where a mask was found, if any, and how sure the model was.
	type attempt struct {
		box      image.Rectangle
		presence float32
	}
	then := func(attempts ...attempt) []attempt { return append([]attempt{{box, 8}, {box, 6}}, attempts...) }
	longAfter := func(attempts ...attempt) []attempt { return append(attempts, make([]attempt, patience)...) }
	for _, c := range []struct {
		what   string
		policy *Policy
		before []attempt
		found  image.Rectangle
		needs  float32
	}{
		{"a small step", standard, then(), moved(20), 0},
		{"a long one, like the last", standard, then(attempt{moved(80), 7}), moved(160), 0},
		{"a leap", standard, then(), moved(80), 4.5},
		{"a mask that has mostly left", standard, then(), box.Union(moved(200)), 4.5},
		{"a quick return", standard, then(attempt{}), box, 4.5},
		{"of a plain object", standard, []attempt{{box, 12}, {}}, box, 5},
		{"of a faint one", standard, []attempt{{box, 2}, {}}, box, 0},
		{"of one that was never tracked", standard, []attempt{{}}, box, 0},
		{"a late return", standard, longAfter(then()...), box, 1},
		{"with a look-alike about", standard, longAfter(then(attempt{}, attempt{moved(200), 2.5})...), box, 3.5},
		{"with a good one", standard, longAfter(then(attempt{moved(200), 4})...), box, 4.5},
		{"after a glimpse of it", standard, append(longAfter(then()...), attempt{box, 0.5}), box, 1},
		{"with none about this time", standard, longAfter(then(attempt{moved(200), 4}, attempt{box, 7})...), box, 1},
		{"a return to the published model", Whole(512), then(attempt{}), box, 0},
	} {
		var w Wariness
		trail := seen(sd, box)
		for _, l := range c.before {
			found := solid(l.box)
			if found != nil && c.policy.Weigh(&w, trail, found, l.presence, sd) > 0 {
				found = nil
			}
			trail.Record(found, 0.9, sd)
		}
		if got := c.policy.Weigh(&w, trail, solid(c.found), 0, sd); got != c.needs {
			t.Errorf("%s needs %v, want %v", c.what, got, c.needs)
		}
	}
}

func TestWhatIsQuestioned(t *testing.T) {
	box := image.Rect(100, 100, 160, 160)
	away := box.Add(image.Pt(200, 0))
	for _, c := range []struct {
		what     string
		policy   *Policy
		hidden   int
		found    image.Rectangle
		presence float32
		want     bool
	}{
		{"a step", standard, 0, box.Add(image.Pt(20, 0)), 7, false},
		{"nothing", standard, 0, image.Rectangle{}, 7, false},
		{"a little growth", standard, 0, box.Inset(-5), 7, false},
		{"a mask that takes in a neighbour", standard, 0, box.Union(box.Add(image.Pt(50, 0))), 7, true},
		{"a leap", standard, 0, away, 7, true},
		{"a return", standard, 1, box, 7, true},
		{"a near miss", standard, 1, away, 3, true},
		{"a faint thing", standard, 1, away, 1.5, false},
		{"a faint thing that would pass by now", standard, patience, away, 1.5, true},
		{"a leap in the published model", Whole(512), 0, away, 7, false},
	} {
		w, trail := Wariness{usual: 7}, seen(sd, box)
		for range c.hidden {
			trail.Record(nil, 0, sd)
		}
		if got := c.policy.Doubts(&w, trail, solid(c.found), c.presence, sd); got != c.want {
			t.Errorf("%s: %v", c.what, got)
		}
	}
}

func TestAPathKnowsTheRecentPast(t *testing.T) {
	var p Path
	at := func(frame int64) image.Rectangle { return image.Rect(0, 7, 50, 60).Add(image.Pt(int(frame%700), 0)) }
	for frame := int64(0); frame <= 3000; frame += 3 {
		p.Add(frame, solid(at(frame)), seen(sd, at(frame)))
	}
	p.Add(2990, nil, seen(sd, at(5)))
	for frame, want := range map[int64]int64{0: 303, 1501: 1500, 1502: 1503, 2988: 2988, 2990: 5, 3000: 5} {
		if box, visible := p.At(frame, sd); box != at(want) || visible != (want != 5) {
			t.Errorf("on frame %d it is at %v, visible %v; want %v", frame, box, visible, at(want))
		}
	}
	if box, _ := p.At(1500, sd.Mul(2)); box != (image.Rectangle{at(1500).Min.Mul(2), at(1500).Max.Mul(2)}) {
		t.Errorf("on a larger frame it is at %v", box)
	}
}
