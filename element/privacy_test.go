package element

import (
	"bytes"
	"context"
	"image"
	"slices"
	"testing"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/engine/enginetest/groundtest"
)

// ball is a white ball that crosses a dark blue picture of 160×120.
const ball = "videotestsrc num-buffers=12 pattern=ball background-color=0xff000080 ! video/x-raw,format=I420,width=160,height=120,framerate=10/1"

// showing counts the ball's pixels in a frame.
func showing(frame []byte) int {
	return len(slices.DeleteFunc(slices.Clone(frame[:160*120]), func(luma byte) bool { return luma < 200 }))
}

// seesNothing is a finder that counts its looks.
func seesNothing(t *testing.T, looks *tape[int]) string {
	return groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		looks.add(1)
		return nil
	})
}

func TestAHidingStyleDownstreamBringsLooksWheneverMuchHasChanged(t *testing.T) {
	for _, c := range []struct {
		properties, style string
		more              bool
	}{{"", "blur", true}, {"", "tint", false}, {"privacy=on", "tint", true}, {"privacy=off", "blur", false}} {
		var looks tape[int]
		p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat follow-interval=5000 %s ! tee ! queue ! maskoverlay style=%s ! fakesink",
			ball, seesNothing(t, &looks), c.properties, c.style)
		if p.Run(); looks.len() > 2 != c.more {
			t.Errorf("%+v: %d looks", c, looks.len())
		}
	}
}

func TestWhatMovesShowsNeitherBetweenLooksNorInAReplay(t *testing.T) {
	var looks tape[int]
	lines := writeFile(t, "")
	p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat follow-interval=5000 ! maskenc ! filesink location=%q", ball, seesNothing(t, &looks), lines)
	p.Run()
	p = launch(t, "%s ! maskcombine name=c ! maskoverlay style=blackout ! fakesink name=o filesrc location=%q ! c.lines", ball, lines)
	frames := record(p.Element("o").Pad("sink"), gsttest.Buffer.Bytes)
	p.Run()
	all := frames.all()
	for i, frame := range all[2:] { // the look took the first ball for the ground, and the second overlaps it
		if n := showing(frame); n > 0 || bytes.Count(frame[:160*120], []byte{16}) > 160*120/2 {
			t.Errorf("frame %d shows %d of the ball's pixels, or is mostly black", i+2, n)
		}
	}
	if len(all) != 12 || showing(all[0]) == 0 {
		t.Errorf("%d frames, or no ball on the first", len(all))
	}
}

func TestACrowdBeyondMaxObjectsIsHiddenAlsoWithStrict(t *testing.T) {
	crowd := []image.Rectangle{image.Rect(2, 2, 12, 22), image.Rect(24, 20, 34, 40), image.Rect(50, 10, 60, 30)}
	p := launch(t, "videotestsrc num-buffers=3 pattern=white ! video/x-raw,format=I420,width=64,height=48 ! "+
		"TRACK finder=upstream max-objects=1 strict=true ! maskoverlay style=blackout ! fakesink name=o")
	p.Element("m").Pad("sink_0").OnBuffer(func(b gsttest.Buffer) {
		for _, box := range crowd {
			b.AddRegion(gstc.NewQuark("person"), box, 0, 0)
		}
	})
	frames := record(p.Element("o").Pad("sink"), gsttest.Buffer.Bytes)
	p.Run()
	for n, frame := range frames.all() {
		for i, luma := range frame[:64*48] {
			if at := image.Pt(i%64, i/64); luma != 16 && slices.ContainsFunc(crowd[1:], at.In) {
				t.Fatalf("frame %d shows %v", n, at)
			}
		}
	}
	if wantText(t, warnings(p), "max-objects"); frames.len() != 3 {
		t.Errorf("%d frames", frames.len())
	}
}
