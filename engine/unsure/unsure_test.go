package unsure

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"masktrack/engine/internal/find"
	"masktrack/engine/mask"
	"masktrack/internal/box"
)

var size = image.Pt(640, 360)

// A yard is a striped ground under sensor noise, with dark figures on it.
type yard []image.Rectangle

var random = rand.New(rand.NewPCG(3, 4))

func (y yard) Scale(dst []byte, width, height int, region image.Rectangle) error {
	for i := range dst {
		p := image.Pt(i/3%width*region.Dx()/width, i/3/width*region.Dy()/height)
		if dst[i] = byte(120 + p.X/32%2*40 + random.IntN(7)); slices.ContainsFunc(y, p.In) {
			dst[i] -= 90
		}
	}
	return nil
}

func glance(tb testing.TB, figures ...image.Rectangle) *Glance {
	g, err := Take(yard(figures), size)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// at is a figure that stands there.
func at(x int) image.Rectangle { return image.Rect(x, 100, x+20, 160) }

func object(id int, b image.Rectangle) mask.Object {
	return mask.Object{ID: id, Class: "person", Mask: mask.New(b, bytes.Repeat([]byte{1}, b.Dx()*b.Dy()))}
}

func boxes(all ...image.Rectangle) (out []find.Detection) {
	for _, b := range all {
		out = append(out, find.Detection{Class: "person", Box: box.Of(b)})
	}
	return out
}

func expect(t *testing.T, when string, got []mask.Unsure, want ...any) {
	t.Helper()
	var flat []any
	for _, u := range got {
		flat = append(flat, u.Cause, u.Box)
	}
	if !slices.Equal(flat, want) {
		t.Errorf("%s: got %v, want %v", when, flat, want)
	}
}

func TestANewcomerIsHiddenUntilAMaskOrALookAccountsForThem(t *testing.T) {
	w := Watch{}.Looked(glance(t), find.Answer{})
	expect(t, "with only noise", w.Places(glance(t), nil, nil))
	expect(t, "as they step in", w.Places(glance(t, at(-16)), nil, nil), mask.Changed, image.Rect(0, 100, 4, 160))
	expect(t, "with a mask", w.Places(glance(t, at(100)), []mask.Object{object(1, at(100))}, nil))
	expect(t, "with a mask that is behind", w.Places(glance(t, at(200)), []mask.Object{object(1, at(100))}, nil), mask.Changed, at(200))
	if share := w.Changed(glance(t, at(200)), nil); share != 20*60/(640*360.) {
		t.Errorf("a share of %v has changed", share)
	}
	w = w.Looked(glance(t, at(200)), find.Answer{})
	expect(t, "when a look finds it to be nobody", w.Places(glance(t, at(200)), nil, nil))
	if (Watch{}).Covers(size) || !w.Covers(size) || w.Covers(size.Mul(2)) {
		t.Error("want a Watch to cover only the size that was looked at")
	}
}

func TestEveryBoxIsHiddenUnlessAMaskIsTheWholeOfIt(t *testing.T) {
	coat, behind := image.Rect(300, 115, 320, 160), at(102)
	g := glance(t, at(100), at(200), at(300), at(400))
	w := Watch{}.Looked(glance(t), find.Answer{}).Looked(g, find.Answer{Detections: boxes(at(100), behind, at(200), at(300)), Unsure: boxes(at(400))})
	if got := w.Places(g, nil, nil); len(got) != 5 {
		t.Errorf("before the frame is tracked: %v", got)
	}
	objects := []mask.Object{object(1, at(100)), object(2, coat)}
	w = w.Tracked(g, objects)
	others := []any{mask.Seen, behind, mask.Seen, at(200), mask.Seen, at(300), mask.Seen, at(400)}
	expect(t, "one behind another, one with no slot, a coat, and one half seen", w.Places(g, objects, nil), others...)
	expect(t, "with no masks", w.Places(g, nil, nil), append(append([]any{mask.Seen, at(100)}, others...), mask.Changed, image.Rect(100, 100, 102, 160))...)
}

func TestGroundThatWasBehindSomeoneIsClearOnlyIfItWasSeenBefore(t *testing.T) {
	walk := func(w Watch) []mask.Unsure {
		g := glance(t, at(100))
		w = w.Looked(g, find.Answer{Detections: boxes(at(100))}).Tracked(g, []mask.Object{object(1, at(100))})
		return w.Places(glance(t, at(200)), []mask.Object{object(1, at(200))}, nil)
	}
	expect(t, "seen before", walk(Watch{}.Looked(glance(t), find.Answer{})))
	expect(t, "never seen", walk(Watch{}), mask.Changed, at(100).Inset(-4))
}

func TestSomeoneWhomALookMissesIsNotTakenForTheGround(t *testing.T) {
	g := glance(t, at(100))
	w := Watch{}.Looked(glance(t), find.Answer{}).Looked(g, find.Answer{}).Tracked(g, []mask.Object{object(1, at(100))})
	expect(t, "once their object is let go", w.Places(g, nil, nil), mask.Changed, at(100))
}

func TestWhatAMaskLeavesOutOfItsBoxStaysHidden(t *testing.T) {
	head := image.Rect(100, 100, 110, 112)
	body := object(1, at(100))
	for y := range head.Dy() {
		clear(body.Mask.Pix[y*20:][:head.Dx()])
	}
	g, objects := glance(t, at(100)), []mask.Object{body}
	for when, before := range map[string]*Glance{"new": glance(t), "missed by the look before": g} {
		w := Watch{}.Looked(before, find.Answer{}).Looked(g, find.Answer{Detections: boxes(at(100))}).Tracked(g, objects)
		expect(t, when, w.Places(g, objects, nil), mask.Changed, image.Rect(100, 100, 106, 108))
	}
}

func TestAnOldMaskVouchesOnlyForWhatHasNotChanged(t *testing.T) {
	w, car := Watch{}.Looked(glance(t), find.Answer{}), []mask.Object{object(1, at(100).Inset(-30))}
	expect(t, "someone walks into it", w.Places(glance(t, at(100)), car, glance(t)), mask.Changed, at(100))
	expect(t, "nothing moves", w.Places(glance(t, at(100)), car, glance(t, at(100))))
}

func TestALostObjectStaysHiddenUntilItIsFoundOrDropped(t *testing.T) {
	var w Whereabouts
	lost := func(seconds time.Duration, state mask.State, objects ...mask.Object) []mask.Unsure {
		return w.Lost(mask.Frame{Width: size.X, Height: size.Y, State: state, Objects: objects}, seconds*time.Second)
	}
	expect(t, "in view", lost(0, mask.Tracked, object(1, at(100))))
	expect(t, "lost", lost(1, mask.Tracked, mask.Object{ID: 1}), mask.Lost, at(100).Inset(-10))
	expect(t, "for long", lost(60, mask.Held, mask.Object{ID: 1}), mask.Lost, at(100).Inset(-20))
	expect(t, "found", lost(61, mask.Tracked, object(1, at(0))))
	expect(t, "at the edge", lost(62, mask.Tracked, mask.Object{ID: 1}), mask.Lost, image.Rect(0, 90, 30, 170))
	expect(t, "dropped", lost(63, mask.Tracked))
}

func TestTooManyPlacesAreStillHidden(t *testing.T) {
	got := Limited(append(slices.Repeat([]mask.Unsure{{Box: at(0)}}, 2*mask.MaxUnsure), mask.Unsure{Box: at(500)}))
	if len(got) != mask.MaxUnsure || got[len(got)-1].Box != at(0).Union(at(500)) {
		t.Errorf("%d places, the last %v", len(got), got[len(got)-1])
	}
}

func BenchmarkPlaces(b *testing.B) {
	w, g, objects := Watch{}.Looked(glance(b), find.Answer{}), glance(b, at(100), at(300)), []mask.Object{object(1, at(100))}
	for b.Loop() {
		w.Places(g, objects, nil)
	}
}
