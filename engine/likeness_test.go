package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/internal/runner"
)

const seedSquare = `{"op":"seed","name":"a","box":[10,12,46,48]}`

// lessons tracks an object on frames that are a second apart, and returns its likenesses by frame.
func lessons(t *testing.T, c *Camera, frames int64) map[int64][]byte {
	c.SetOptions(Options{Likenesses: true})
	learned := map[int64][]byte{}
	for n := range frames {
		f := frame(t, 0, n)
		if n == 0 {
			f = frame(t, 0, n, seedSquare)
		}
		f.Elapsed = time.Duration(n) * time.Second
		for _, e := range track(t, c, f).Events {
			if e.Type == command.Learned {
				learned[n] = e.Likeness
			}
		}
	}
	return learned
}

func restored(t *testing.T, likeness []byte) Frame {
	f := frame(t, 0, 0, seedSquare)
	f.Commands[0].Restored, f.Commands[0].Likeness = true, likeness
	return f
}

func TestALikenessRestoresWhatTheBankHeld(t *testing.T) {
	e := start(t, Config{}, nil)
	from := e.NewCamera("a")
	learned := lessons(t, from, 1)
	if len(learned) != 1 {
		t.Fatalf("a seed gave %d likenesses", len(learned))
	}
	to := start(t, Config{}, batched).NewCamera("a")
	track(t, to.engine.NewCamera("other"), frame(t, 1, 0, seedSquare)) // so that the slot is another
	next := frame(t, 0, 1)
	track(t, from, next)
	var l likeness
	must(t, json.Unmarshal(learned[0], &l))
	restore := func(c colours) (found bool) {
		l.Colours = c
		data, err := json.Marshal(l)
		must(t, err)
		f := restored(t, data)
		f.Picture = next.Picture
		return track(t, to, f).Frame.Objects[0].Mask != nil
	}
	own, err := coloursOf(next.Picture, from.objects[0].mask) // the miniature's masks wander
	must(t, err)
	if restore(colours{}) || !restore(own) {
		t.Fatal("it is not known by its colours")
	}
	want, got := from.objects[0].found.Logits, to.objects[0].found.Logits
	var off, size float64
	for i := range want {
		off, size = off+math.Abs(float64(got[i]-want[i])), size+math.Abs(float64(want[i]))
	}
	if off > size/100 || to.objects[0].adrift() {
		t.Errorf("its logits are off by %.2f%%", 100*off/size)
	}
}

func TestAnObjectThatCannotBeKnownIsHiddenUntilItIsPointedAt(t *testing.T) {
	e := start(t, Config{}, nil)
	good := lessons(t, e.NewCamera("a"), 1)[0]
	spoil := func(how func(*likeness, *runner.Trace)) []byte {
		var l likeness
		must(t, json.Unmarshal(good, &l))
		how(&l, &l.Traces[0])
		data, err := json.Marshal(l)
		must(t, err)
		return data
	}
	for name, data := range map[string][]byte{
		"none":          nil,
		"cut short":     good[:len(good)/2],
		"another model": spoil(func(l *likeness, _ *runner.Trace) { l.Model++ }),
		"no traces":     spoil(func(l *likeness, _ *runner.Trace) { l.Traces = nil }),
		"too few":       spoil(func(_ *likeness, t *runner.Trace) { t.Values = t.Values[1:] }),
		"too large":     spoil(func(_ *likeness, t *runner.Trace) { t.Grid.Width, t.Values = 2*t.Grid.Width, bytes.Repeat(t.Values, 2) }),
		"overflowing":   spoil(func(_ *likeness, t *runner.Trace) { t.Scales[0] = math.MaxFloat32 }),
	} {
		c := e.NewCamera(name)
		c.SetOptions(Options{NoOverlap: true})
		r := track(t, c, restored(t, data))
		if o := r.Frame.Objects[0]; o.Mask != nil || o.Score > 0.5 || !r.Events[0].OK {
			t.Errorf("%s: got %+v", name, r)
		}
		// A detection in its old place is someone else.
		f := frame(t, 0, 1)
		f.Looks = []Look{{Sighting: Sighting{Detections: []Detection{{Box: [4]float64{10, 12, 46, 48}, Confidence: 1}}}}}
		if r := track(t, c, f); len(r.Frame.Objects) != 2 || r.Frame.Objects[0].Mask != nil {
			t.Errorf("%s: after a look it has %+v", name, r.Frame.Objects)
		}
		r = track(t, c, frame(t, 0, 2, `{"op":"refine","name":"a","points":[[20,20]],"labels":[0]}`, `{"op":"refine","name":"a","points":[[20,20]]}`))
		if r.Events[0].OK || !r.Events[1].OK || r.Frame.Objects[0].Mask == nil {
			t.Errorf("%s: after a click off it and one on it: %+v", name, r)
		}
		c.Close()
	}
}

func TestLikenessesAreSeldomAndOnlyOnRequest(t *testing.T) {
	e := start(t, Config{}, nil)
	if r := track(t, e.NewCamera("a"), frame(t, 0, 0, seedSquare)); slices.ContainsFunc(r.Events, func(e command.Event) bool { return e.Type == command.Learned }) {
		t.Errorf("unasked: %+v", r.Events)
	}
	if got := fmt.Sprint(slices.Sorted(maps.Keys(lessons(t, e.NewCamera("b"), 34)))); got != "[0 2 32]" {
		t.Errorf("they came on frames %s", got)
	}
}
