//go:build !nogstreamer

package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
)

var cat = groundtest.Thing{Box: [4]float64{0.1, 0.4, 0.3, 0.8}}

func classesIn(t *testing.T, path string) string {
	t.Helper()
	var frames [][]string
	for _, f := range readLines[mask.Frame](t, path) {
		var classes []string
		for _, o := range f.Objects {
			classes = append(classes, o.Class)
		}
		frames = append(frames, classes)
	}
	return fmt.Sprint(frames)
}

func TestTrackFollowsWithNoSeeds(t *testing.T) {
	d := newDesk(t)
	var looks atomic.Int32
	finder := "--finder=" + groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		if looks.Add(1) == 2 {
			return []groundtest.Thing{cat}
		}
		return nil
	})
	input := cliptest.Video(t, "a.mp4", 8, mp4)
	args := []string{input, finder, "--follow-interval=80", "--follow-hold=160", "--follow"}
	d.track(0, "1 done", append(args, "cat")...)
	if got := classesIn(t, "tracks/a.jsonl"); got != "[[] [] [cat] [cat] [cat] [cat] [] []]" || looks.Load() != 4 {
		t.Errorf("after %d looks, the classes are %s", looks.Load(), got)
	}
	d.track(0, "1 already done", append(args, "cat")...)
	d.track(0, "1 done", append(args, "dog")...)

	two := "--finder=" + groundtest.OpenAI(t, "1000", groundtest.Sees(cat, groundtest.Thing{Box: [4]float64{0.7, 0, 0.9, 0.2}}))
	d.track(1, "from frame 0, not all .* --max-objects", input, two, "--follow=cat", "--max-objects=1")
	senseless := "--finder=" + groundtest.OpenAI(t, "1000", groundtest.Sees(groundtest.Thing{Box: [4]float64{5, 5, 9, 9}}))
	d.track(1, "1 failed", input, senseless, "--follow=cat")
	d.track(1, "draws a box for a thing that is absent", input, "--finder="+groundtest.Kosmos2(t, groundtest.Sees(cat)), "--follow=cat")
	d.track(2, "only for the masktrack element", input, "--finder=upstream", "--follow=cat")
	d.track(2, "only for the built-in finder", input, finder, "--follow=cat", "--finder-tiles=2")
	d.track(2, "from 1 to 8", input, "--follow=cat", "--finder-tiles=9")
	d.track(2, "only forwards", input, finder, "--follow=cat", "--direction=both")
}

func TestTrackTracesWhatItFollowsBack(t *testing.T) {
	d := newDesk(t)
	var looks atomic.Int32
	finder := "--finder=" + groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		if looks.Add(1) > 1 {
			return []groundtest.Thing{cat}
		}
		return nil
	})
	input := cliptest.Video(t, "a.mp4", 8, mp4)
	for _, c := range []struct{ interval, back, want string }{
		{"200", "0", "[[] [] [] [] [] [cat] [cat] [cat]]"},
		{"200", "80", "[[] [] [cat] [cat] [cat] [cat] [cat] [cat]]"},
		{"9000", "40", "[[] [] [] [] [] [] [cat] [cat]]"}, // by the last frame's own look
	} {
		looks.Store(0)
		d.track(0, "8 frames", input, finder, "--follow=cat", "--follow-interval", c.interval, "--look-back", c.back, "--format=jsonl,overlay")
		if got := classesIn(t, "tracks/a.jsonl"); got != c.want {
			t.Errorf("with a look-back of %s ms, the classes are %s", c.back, got)
		}
		frames, _ := readVideo(t, "tracks/a.overlay.mp4")
		if len(frames) != 8 || !cliptest.Near(frames[1].At(cliptest.Square(1).Min.X+1, 60), cliptest.Blue) {
			t.Errorf("with a look-back of %s ms, the overlay's %d frames are not the input's", c.back, len(frames))
		}
	}
	looks.Store(0)
	d.track(1, "from frame 7, not all .* --max-objects", input, finder, "--follow=cat", "--look-back=80", "--max-objects=1")
	d.track(2, "from 0 to 10000", input, "--follow=cat", "--look-back=10001")
	d.track(2, "--look-back is for what --follow finds", input, boxSeed, "--look-back=80")
}

func TestTrackAnswersFindAndGoesBothWays(t *testing.T) {
	d := newDesk(t)
	finder := "--finder=" + groundtest.Kosmos2(t, func(_ context.Context, q groundtest.Question) []groundtest.Thing {
		if q.Phrase == "cat" {
			return []groundtest.Thing{cat}
		}
		return nil
	})
	input := cliptest.Video(t, "a.mp4", 4, mp4)
	cliptest.Write(t, input+".commands.jsonl", []byte(`{"op":"find","text":"yeti"}`+"\n"+`{"op":"find","text":"cat","frame":2}`))
	d.track(0, "line 1: the finder saw nothing", input, finder, "--direction=both")
	if got := classesIn(t, "tracks/a.jsonl"); got != "[[cat] [cat] [cat] [cat]]" {
		t.Errorf("the classes are %s", got)
	}
}
