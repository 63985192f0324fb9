package associate

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

const (
	second = time.Second
	hold   = 3 * second
)

var frame = image.Pt(1000, 600)

// at is the box of a person who stands there.
func at(x int) image.Rectangle { return image.Rect(x, 200, x+40, 300) }

func solid(box image.Rectangle) *mask.Mask {
	return mask.New(box, bytes.Repeat([]byte{1}, box.Dx()*box.Dy()))
}

// tracked is an object that follow has started, or with no class one that a user has.
func tracked(class string, box image.Rectangle) Object {
	return Object{Record: new(Start(class != "", 0)), Class: class, Box: box, Visible: true, Shape: solid(box)}
}

func people(boxes ...image.Rectangle) (detections []Detection) {
	for _, box := range boxes {
		detections = append(detections, Detection{"person", box})
	}
	return detections
}

// look gives the verdicts in short, and then the objects that have lapsed.
func look(now time.Duration, detections []Detection, objects ...Object) string {
	verdicts, lapsed := Look{Detections: detections, Time: now, Hold: hold, Regular: true}.Match(objects)
	var words []string
	for _, v := range verdicts {
		words = append(words, map[Action]string{
			New: "new", Known: fmt.Sprint("is", v.Object), Correct: fmt.Sprint("correct", v.Object), Surplus: "surplus",
		}[v.Action])
	}
	for _, i := range lapsed {
		words = append(words, fmt.Sprint("drop", i))
	}
	return strings.Join(words, " ")
}

func TestOneLook(t *testing.T) {
	person := func(box image.Rectangle) Object { return tracked("person", box) }
	hidden := func(box image.Rectangle, since time.Duration) Object {
		o := person(box)
		o.Visible, o.Shape, o.hidden = false, nil, spell{9, since}
		return o
	}
	near := person(image.Rect(100, 100, 300, 500)) // with an arm out, above a far person
	for y := 50; y < 400; y++ {
		clear(near.Shape.Pix[y*200+100:][:100])
	}
	fixed := hidden(at(100), 0)
	fixed.Fixed = true
	for _, c := range []struct {
		name       string
		detections []Detection
		objects    []Object
		want       string
	}{
		{"an arrival", people(at(500), at(104)), []Object{person(at(100))}, "new is0"},
		{"a user's object", people(at(104)), []Object{tracked("", at(100))}, "is0"},
		{"neighbours", people(at(118), at(102)), []Object{person(at(100)), person(at(120))}, "is1 is0"},
		{"the same box twice", people(at(100), at(101)), nil, "new surplus"},
		{"two words for it", []Detection{{"man", at(100)}, {"person", at(101)}}, []Object{person(at(101))}, "surplus is0"},
		{"a torso", people(at(100), image.Rect(100, 210, 140, 250)), []Object{person(at(100))}, "is0 surplus"},
		{"a face", []Detection{{"face", image.Rect(110, 200, 130, 220)}}, []Object{person(at(100))}, "new"},
		{"the face of a user's object", []Detection{{"face", image.Rect(110, 200, 130, 220)}}, []Object{tracked("", at(100))}, "new"},
		{"a user's object and its torso", people(at(100), image.Rect(100, 210, 140, 250)), []Object{tracked("", at(100))}, "is0 surplus"},
		{"a group", people(at(100), at(140), at(100).Union(at(140))), []Object{person(at(100)), person(at(140))}, "is0 is1 surplus"},
		{"a rider on a user's horse", people(at(100)), []Object{tracked("", image.Rect(60, 260, 200, 360))}, "new"},
		{"far, inside a near one's box", people(near.Box, at(230)), []Object{near}, "is0 new"},
		{"near, round a far one", people(near.Box), []Object{person(at(230))}, "new"},
		{"lost by the model", people(at(110)), []Object{hidden(at(100), 0)}, "correct0"},
		{"hidden behind another", people(at(100)), []Object{hidden(at(100), 0), person(at(108))}, "is1"},
		{"lost long ago", people(at(100)), []Object{hidden(at(100), -hold)}, "new"},
		{"prompted since", people(at(100)), []Object{fixed}, "is0"},
	} {
		if got := look(second, c.detections, c.objects...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLooksOverTime(t *testing.T) {
	legs, pair := image.Rect(100, 270, 140, 300), at(100).Union(at(145))
	for _, c := range []struct {
		name    string
		period  time.Duration
		looks   [][]Detection
		objects []Object
		want    string
	}{
		{"a lasting disagreement", second, slices.Repeat([][]Detection{people(at(100))}, 2), []Object{tracked("person", legs)}, "is0,correct0"},
		{"a brief one", second / 25, slices.Repeat([][]Detection{people(at(100))}, 3), []Object{tracked("person", legs)}, "is0,is0,is0"},
		{"one that passes", second, [][]Detection{people(at(100)), people(legs), people(at(100))}, []Object{tracked("person", legs)}, "is0,is0,is0"},
		{"a pair seen as one", 2 * second, slices.Repeat([][]Detection{people(pair)}, 3),
			[]Object{tracked("person", at(100)), tracked("person", at(145))}, "is0,is0,is0"},
		{"unconfirmed", second, [][]Detection{nil, people(at(100)), nil, nil, nil}, []Object{tracked("person", at(100))}, ",is0,,,drop0"},
		{"rare looks", 10 * hold, [][]Detection{nil, nil}, []Object{tracked("person", at(100))}, ",drop0"},
		{"a user's", 10 * hold, [][]Detection{nil, nil, nil}, []Object{tracked("", at(100))}, ",,"},
	} {
		var got []string
		for i, detections := range c.looks {
			got = append(got, look(time.Duration(i+1)*c.period, detections, c.objects...))
		}
		if got := strings.Join(got, ","); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestUnsureBoxesKeepOnlyWhatWasSureTwiceAndStartNothing(t *testing.T) {
	for _, c := range []struct {
		name   string
		sure   int // looks, after the one that started it
		unsure []Detection
		want   int // the look that lets it go
	}{
		{"a person who is half hidden", 1, people(at(104)), 0},
		{"a post", 0, people(at(104)), 3},
		{"a box elsewhere", 1, people(at(300)), 4},
		{"a box of another class", 1, []Detection{{"dog", at(100)}}, 4},
	} {
		objects, got := []Object{tracked("person", at(100))}, 0
		for i := 1; i < 10 && got == 0; i++ {
			l := Look{Unsure: c.unsure, Time: time.Duration(i) * second, Hold: hold, Regular: true}
			if i <= c.sure {
				l.Detections = people(at(100))
			}
			verdicts, lapsed := l.Match(objects)
			if len(verdicts) != len(l.Detections) {
				t.Errorf("%s: verdicts %v", c.name, verdicts)
			}
			if len(lapsed) > 0 {
				got = i
			}
		}
		if got != c.want {
			t.Errorf("%s: let go at look %d, want %d", c.name, got, c.want)
		}
	}
}

func TestWhenAnObjectHasGone(t *testing.T) {
	var none image.Rectangle
	sliver, hidden := image.Rect(0, 200, 8, 300), slices.Repeat([]image.Rectangle{none}, 40)
	for _, c := range []struct {
		name     string
		followed bool
		boxes    []image.Rectangle // a tenth of a second apart
		want     int
	}{
		{"walks out", true, []image.Rectangle{at(30), at(0), sliver, none}, 3},
		{"walks out, and the model takes another", true, []image.Rectangle{at(30), sliver, at(200)}, 2},
		{"turns back", true, []image.Rectangle{at(30), sliver, at(0), at(30)}, -1},
		{"blinks at the edge", true, []image.Rectangle{at(0), none, at(0)}, -1},
		{"vanishes at the edge", true, append([]image.Rectangle{at(0)}, hidden...), 6},
		{"vanishes a step from the edge", true, append([]image.Rectangle{at(18)}, hidden...), 6},
		{"is large, and goes behind something", true, append([]image.Rectangle{image.Rect(60, 60, 400, 400)}, hidden...), 31},
		{"goes behind something", true, append([]image.Rectangle{at(500)}, hidden...), 31},
		{"a user's", false, append([]image.Rectangle{at(30), sliver}, hidden...), -1},
	} {
		r, got := Start(c.followed, 0), -1
		for i, box := range c.boxes {
			var m *mask.Mask
			if !box.Empty() {
				m = solid(box)
			}
			now := time.Duration(i) * second / 10
			if r.Observe(m, frame, now); got < 0 && r.Gone(now, hold) {
				got = i
			}
		}
		if got != c.want {
			t.Errorf("%s: gone on frame %d, want %d", c.name, got, c.want)
		}
	}
}

func TestOfTwoMergedTracksTheOneThatCameOverGoes(t *testing.T) {
	objects := []Object{
		tracked("person", at(100)), tracked("person", at(102)),
		tracked("person", at(300)), tracked("", at(300)), tracked("", at(300)),
		tracked("person", at(500)), tracked("person", at(520)),
	}
	objects[0].Observe(nil, frame, 0)
	objects[0].Observe(objects[0].Shape, frame, second)
	var got string
	for _, now := range []time.Duration{second, second + patience/2, second + patience} {
		got += fmt.Sprint(Merged(objects, now))
	}
	if got != "[][][0 2]" {
		t.Errorf("surplus on each frame: %s", got)
	}
}
