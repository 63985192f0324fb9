package element

import (
	"context"
	"fmt"
	"image"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
)

var corner = groundtest.Thing{Box: [4]float64{0.1, 0.1, 0.3, 0.3}}

// seesOnce is a finder that sees something at its n'th look only, counted from 1.
func seesOnce(t *testing.T, n int32) string {
	var looks atomic.Int32
	return groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		if looks.Add(1) == n {
			return []groundtest.Thing{corner}
		}
		return nil
	})
}

// countsOf gives the number of objects on each frame, s if it is stale, or u if nobody had looked.
func countsOf(frames *tape[mask.Frame]) (text string) {
	for _, f := range frames.all() {
		if f.Unlooked() != "" && f.Unlooked() != mask.Silent {
			text += "u"
		} else if f.State == mask.Stale {
			text += "s"
		} else {
			text += fmt.Sprint(len(f.Objects))
		}
	}
	return text
}

func TestFindIsAnsweredOnItsFrameWhateverTheServerDoes(t *testing.T) {
	finder := groundtest.Kosmos2(t, func(_ context.Context, q groundtest.Question) []groundtest.Thing {
		switch q.Phrase {
		case "":
			return []groundtest.Thing{{Name: "a cat", Box: corner.Box}}
		case "hangs up":
			panic(http.ErrAbortHandler)
		}
		return nil
	})
	commands := writeFile(t, `{"op":"find","text":"yeti","request":"none"}
		{"op":"find","text":"hangs up","frame":1,"request":"failed"}
		{"op":"find","frame":2,"request":"any"}`)
	p := launch(t, "%s ! TRACK finder=%q finder-timeout=600000 ! %s filesrc location=%q ! m.control", video(4), finder, out("o"), commands)
	frames := linesOf(t, p, "o")
	p.Run()
	wantObjects(t, frames, "- - a cat-1 a cat-1")
	wantReplies(t, p, map[string]string{"none": "", "failed": "EOF", "any": ""})
	replies := eventsOf(t, p, command.Reply)
	wantText(t, string(replies[0].AppendJSON(nil)), `"found":0,"objects":[]`, "saw nothing")
	wantText(t, string(replies[2].AppendJSON(nil)), `"frame":2`, `"id":1,"name":"a cat-1","new":true,"class":"a cat"`, `"text":"An image of a cat"`)
	if class := frames.all()[3].Objects[0].Class; class != "a cat" {
		t.Errorf("the class is %q", class)
	}
}

func TestAFindThatTimesOutIsRefusedAndTheNextIsAsked(t *testing.T) {
	silent := groundtest.Kosmos2(t, func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
		<-ctx.Done()
		return nil
	})
	commands := writeFile(t, `{"op":"find","frame":1,"request":"first"}
		{"op":"find","frame":2,"request":"next"}`+"\n"+seedLine("a", `,"frame":2`))
	p := launch(t, "%s ! TRACK finder=%q finder-timeout=50 ! %s filesrc location=%q ! m.control", video(4), silent, out("o"), commands)
	frames := linesOf(t, p, "o")
	p.Run()
	wantObjects(t, frames, "- - a a")
	wantReplies(t, p, map[string]string{"first": "finder-timeout", "next": "finder-timeout", "a": ""})
}

func TestFollowStartsAnObjectTracesItBackAndLetsItGo(t *testing.T) {
	for _, c := range []struct {
		properties string
		look       int32
		want       string
	}{
		{"follow-hold=600", 2, "0001111110000"},
		{"follow-hold=600 look-back=100", 2, "0111111110000"},
		{"look-back=500", 4, "0001111111111"},
		{"look-back=500 follow-interval=5000", 2, "0000000111111"}, // only the last frame's look sees it
	} {
		p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat follow-interval=300 %s ! %s", video(13), seesOnce(t, c.look), c.properties, out("o"))
		frames := linesOf(t, p, "o")
		p.Run()
		if got := countsOf(frames); got != c.want || warnings(p) != "" {
			t.Errorf("%s: objects on each frame are %s, want %s; warnings: %s", c.properties, got, c.want, warnings(p))
		}
	}
}

func TestLookBackNeedsNoMoreOfUpstreamsPoolAndASeekDiscardsWhatItHolds(t *testing.T) {
	p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat look-back=1000 ! fakesink name=o",
		strings.Replace(video(-1), "num-buffers=-1", "name=v", 1), seesOnce(t, 1))
	sink := p.Element("o").Pad("sink")
	sink.OfferPool(3)
	times := record(sink, func(b gsttest.Buffer) time.Duration { return b.Times()[0] })
	p.Reach(gsttest.Paused)
	p.Seek(time.Hour)
	p.Start(gsttest.Playing)
	p.Await("frames", func() bool { return times.len() > 20 })
	p.SetState(gsttest.Null)
	for i, pts := range times.all()[1:] {
		if pts != time.Hour+time.Duration(i)*100*time.Millisecond {
			t.Fatalf("the frames are at %v", times.all())
		}
	}
}

func TestFollowRefusesAServerThatAlwaysDrawsABox(t *testing.T) {
	p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat ! %s", video(3), groundtest.SeedX(t, groundtest.Sees(corner)), out("o"))
	frames := linesOf(t, p, "o")
	p.Run()
	wantText(t, warnings(p), "draws a box for a thing that is absent")
	if got := countsOf(frames); got != "uuu" {
		t.Errorf("objects on each frame: %s", got)
	}
}

func TestLiveFollowIsUnsureUntilItsFirstAnswerHasAMask(t *testing.T) {
	answer := make(chan struct{})
	finder := groundtest.OpenAI(t, "1000", func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
		select {
		case <-answer:
		case <-ctx.Done():
		}
		return []groundtest.Thing{corner}
	})
	p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat history=0 latency=20 ! %s", liveVideo(50), finder, out("o"))
	frames := linesOf(t, p, "o")
	p.Start(gsttest.Playing)
	p.Await("the model", func() bool { return len(eventsOf(t, p, command.Ready)) > 0 })
	before := frames.len()
	p.Await("video", func() bool { return frames.len() > before+10 })
	close(answer)
	p.Await("the cat", func() bool { return strings.Contains(countsOf(frames), "1") })
	for _, f := range frames.all() {
		if len(f.Objects)+len(f.Unsure) == 0 {
			t.Errorf("frame %d seems empty", f.Number)
		}
	}
}

func TestUpstreamDetectionsStartObjects(t *testing.T) {
	for properties, want := range map[string]string{
		"":                                "- - face-1van-2 face-1van-2",
		"sink_0::follow=Van":              "- - van-1 van-1",
		"confidence=0.6":                  "- - face-1 face-1",
		"look-back=50 sink_0::follow=van": "- van-1 van-1 van-1",
	} {
		p := launch(t, "%s ! TRACK finder=upstream %s ! %s", video(4), properties, out("o"))
		frames, n := linesOf(t, p, "o"), 0
		p.Element("m").Pad("sink_0").OnBuffer(func(b gsttest.Buffer) {
			if n++; n == 3 {
				detect(b)
			}
		})
		p.Run()
		wantObjects(t, frames, want)
	}
}

func TestMetaOfAnalyticsUpstreamStartsObjects(t *testing.T) {
	if !withAnalytics() {
		t.Skip("this GStreamer has no GstAnalytics; TestTheMetasOnANewerGStreamer runs the test on one that has")
	}
	for properties, want := range map[string]string{
		"":                   "- dog-1van-2 dog-1van-2 dog-1van-2",
		"sink_0::follow=Dog": "- dog-1 dog-1 dog-1",
		"confidence=0.6":     "- dog-1 dog-1 dog-1",
		"confidence=0.9":     "- - - -",
	} {
		p := launch(t, "%s ! identity name=detector ! videoconvert ! video/x-raw,format=RGB ! TRACK finder=upstream %s ! %s", video(4), properties, out("o"))
		frames, n := linesOf(t, p, "o"), 0
		p.Element("detector").Pad("src").OnBuffer(func(b gsttest.Buffer) {
			if n++; n == 2 {
				b.AddAnalytics(gstc.NewQuark("detector"), []gstc.Analysis{{Label: gstc.NewQuark("van"), Confidence: 0.5, Box: image.Rect(2, 2, 12, 6)}})
				b.AddClassified(image.Rect(40, 20, 50, 30))
			}
		})
		p.Run()
		wantObjects(t, frames, want)
	}
}

func TestNoFreeSlotIsOneWarning(t *testing.T) {
	p := launch(t, "%s ! TRACK finder=upstream max-objects=1 ! fakesink", video(20))
	p.Element("m").Pad("sink_0").OnBuffer(func(b gsttest.Buffer) {
		b.AddRegion(gstc.NewQuark("a"), image.Rect(0, 0, 9, 9), 0, 0)
		b.AddRegion(gstc.NewQuark("b"), image.Rect(20, 20, 29, 29), 0, 0)
	})
	p.Run()
	if got := p.Messages(gsttest.Warning); len(got) != 1 || !strings.Contains(got[0], "max-objects") {
		t.Errorf("warnings: %q", got)
	}
}

func TestAFinderThatFailsIsOneWarningAndNoFrameSeemsEmpty(t *testing.T) {
	finder := groundtest.OpenAI(t, "1000", groundtest.Sees(groundtest.Thing{Box: [4]float64{5, 5, 9, 9}}))
	p := launch(t, "%s ! TRACK finder=%q sink_0::follow=cat follow-interval=200 ! %s", video(6), finder, out("o"))
	frames := linesOf(t, p, "o")
	p.Run()
	if got := p.Messages(gsttest.Warning); len(got) != 1 || countsOf(frames) != "uuuuuu" {
		t.Errorf("frames %s, and warnings %q", countsOf(frames), got)
	}
}

func TestAMalformedFinderOrFollowStopsTheStart(t *testing.T) {
	var many []string
	for n := range command.MaxPhrases + 1 {
		many = append(many, fmt.Sprint(n))
	}
	for properties, want := range map[string]string{
		"finder=upstream finder-tiles=2": "only for the built-in", fmt.Sprintf("finder=%q finder-tiles=2", seesOnce(t, 1)): "only for the built-in",
		"finder=yolo": `finder "yolo" is unknown`, fmt.Sprintf("sink_0::follow=%q", strings.Join(many, ",")): "sink_0::follow has more than",
	} {
		p := launch(t, "%s ! TRACK %s ! fakesink", video(1), properties)
		p.SetState(gsttest.Playing)
		wantText(t, p.Failure(), want)
	}
}
