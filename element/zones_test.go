package element

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// madeUp's object stands at x = 10 + n on frame n, and its margin is 8. So it enters the gate on frame 5, is over the
// door on frame 19, and is out of the gate on frame 24.
const gateAndDoor = `zones="gate:15,0,25,0,25,48,15,48" lines="door:20,48,20,0"`

// counting builds a pipeline with a maskzones named z, on n of madeUp's frames.
func counting(t *testing.T, n int, properties, rest string) *gsttest.Pipeline {
	return launch(t, "%s ! maskcombine name=c stall-timeout=0 ! maskzones name=z %s ! %s filesrc location=%s ! c.lines",
		video(n), properties, rest, writeFile(t, strings.Join(madeUpLines(n), "")))
}

func happenings(events []command.Event) (text string) {
	for _, e := range events {
		if e.Passage != nil {
			text += fmt.Sprint(e.Type, ":", e.Passage.Zone, ":", *e.Frame, " ")
		}
	}
	return strings.TrimSpace(text)
}

func TestZonesSendEventsAndCounts(t *testing.T) {
	p := counting(t, 30, gateAndDoor+" loiter=500", out("out")+" z.events ! fakesink name=events")
	lines, events := linesOf(t, p, "out"), recordJSON[command.Event](t, p.Element("events").Pad("sink"))
	p.Start(gsttest.Playing)
	p.Finish()
	if got := happenings(events.all()); got != "entered:gate:5 loitering:gate:10 crossed:door:19 left:gate:24" {
		t.Errorf("the events are %q", got)
	}
	left := eventsOf(t, p, command.Left)
	if len(left) != 1 || left[0].Name != awkwardName || *left[0].Passage.Duration != time.Second {
		t.Errorf("the bus has %+v", left)
	}
	if z := lines.all()[5].Zones[0]; z.Occupancy != 1 || !slices.Equal(z.Inside, []int{1}) || lines.all()[4].Zones[0].Occupancy != 0 {
		t.Errorf("on frame 5 the zone is %+v", z)
	}
	if end := events.last(); end.Type != command.Counted || end.Camera != "door" || !reflect.DeepEqual(*end.Counts, lines.last().Counts) {
		t.Errorf("the last event is %s", end.AppendJSON(nil))
	}
	wantText(t, strings.ReplaceAll(p.Element("z").Get("stats"), `\`, ""), "entered=(gint64)1, left=(gint64)1", "in=(gint64)1, out=(gint64)0")
}

func TestCountsSurviveRTPScalingAndAnotherMaskzones(t *testing.T) {
	p := counting(t, 20, gateAndDoor, "maskenc ! rtpmaskpay mtu=200 ! rtpmaskdepay ! fakesink name=out")
	sent := textsOf(p, "out", "sink")
	p.Run()
	p = launch(t, "%s ! maskcombine name=c stall-timeout=0 max-age=0 ! videoscale ! video/x-raw,width=128,height=96 ! "+
		"maskzones lines=late:0.5,1,0.5,0 ! %s filesrc location=%s ! c.lines", video(21), out("out"), writeFile(t, strings.Join(sent.all(), "")))
	lines := linesOf(t, p, "out")
	p.Run()
	const want = "{[{gate [[30 0] [50 0] [50 96] [30 96]] 1 [1] 1 0}] [{door [[40 96] [40 0]] 1 0} {late [[64 96] [64 0]] 0 0}]}"
	if f := lines.last(); f.State != mask.Stale || fmt.Sprint(f.Counts) != want {
		t.Errorf("the last line is %s", lineOf(f))
	}
}

func TestZonesTakeAnyMemory(t *testing.T) {
	p := carrying(t, known, `capssetter replace=true caps="video/x-raw(memory:CUDAMemory),format=NV12,width=64,height=48" ! `+
		"maskzones "+gateAndDoor+" ! "+out("out"))
	p.Run()
	if got := happenings(slices.Concat(eventsOf(t, p, command.Entered), eventsOf(t, p, command.Left))); got != "entered:gate:7 left:gate:7" {
		t.Errorf("the events are %q", got)
	}
}

func TestZonesChangeWhilePlaying(t *testing.T) {
	p := counting(t, 12, gateAndDoor, out("out"))
	z := p.Element("z")
	lines := linesOf(t, p, "out")
	z.Pad("sink").OnBuffer(func(gsttest.Buffer) {
		switch lines.len() {
		case 7:
			z.Set("zones", "gate:1,2")
		case 9:
			z.Set("zones", "gate:15,0,25,0,25,48,15,48 all:0,0,1,0,1,1,0,1")
		}
	})
	p.Run()
	if got := happenings(eventsOf(t, p, command.Entered)); got != "entered:gate:5 entered:all:9" {
		t.Errorf("the events are %q", got)
	}
	wantText(t, warnings(p), `zone "gate": a zone has from 3`, "stay as they were")
}

func TestZonesRefuseWhatCannotWork(t *testing.T) {
	for description, want := range map[string]string{
		"TRACK ! maskzones zones=gate:1,2,3":       `zone "gate:1,2,3": write`,
		"TRACK ! maskzones config=absent.json":     "absent.json",
		"TRACK ! maskzones lines=far:100,0,100,48": `"far" lies outside the picture, which is 64x48`,
		"maskzones " + gateAndDoor:                 "put masktrack upstream",
	} {
		p := launch(t, "%s ! %s ! fakesink", video(1), description)
		p.SetState(gsttest.Playing)
		wantText(t, p.Failure(), want)
	}
}

func TestZonesWarnOfAClassThatNothingHas(t *testing.T) {
	p := counting(t, 10, gateAndDoor+" objects=persn", "fakesink")
	p.Run()
	if wantText(t, warnings(p), `"gate" counts "persn", which no object has matched`); len(eventsOf(t, p, command.Entered)) > 0 {
		t.Error("an object of another class entered")
	}
}

func TestTheOverlayDrawsZones(t *testing.T) {
	picture := func(properties string) []byte {
		p := counting(t, 1, gateAndDoor, "maskoverlay objects=id:9 "+properties+" ! fakesink name=out")
		before, after := textsOf(p, "z", "sink"), textsOf(p, "out", "sink")
		if p.Run(); before.last() == after.last() {
			return nil
		}
		return []byte(after.last())
	}
	if picture("") == nil || picture("zones=false") != nil || bytes.Equal(picture("style=blackout"), picture("style=blackout zones=false")) {
		t.Error("zones are not drawn just when they are asked for")
	}
}

func TestAZonesLinkHearsEventsWithTheirFrames(t *testing.T) {
	p := counting(t, 20, "", "fakesink")
	link, err := LinkToZones(p.Element("z").Pointer())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := LinkToZones(p.Element("c").Pointer()); err == nil {
		t.Error("maskcombine has a link")
	}
	if err := link.SetLayout(zones.Layout{Lines: []zones.Shape{{Name: "door", Points: [][2]float64{{20, 48}, {20, 0}}}}}); err != nil {
		t.Fatal(err)
	}
	if err := link.Restore(zones.State{Lines: map[string]zones.LineState{"door": {In: 41}}}); err != nil {
		t.Fatal(err)
	}
	var heard tape[string]
	link.OnEvents(func(events []command.Event, buffer unsafe.Pointer) {
		if f, err := ReadMeta(buffer); err == nil {
			heard.add(fmt.Sprint(happenings(events), " on ", f.Number, f.Lines[0].In))
		}
	})
	p.Start(gsttest.Playing)
	p.Finish()
	wantText(t, fmt.Sprint(heard.all(), link.Save().Lines, link.Counts().Lines[0].In, p.Messages(gsttest.Event)), "[crossed:door:19 on 19 42] map[door:{42 0}] 42 []")
}

func TestASeekCrossesNoLine(t *testing.T) {
	p := counting(t, 30, `lines="door:20,48,20,0"`, out("out")+" z.events ! fakesink")
	lines := linesOf(t, p, "out")
	p.Reach(gsttest.Paused)
	p.Seek(2500 * time.Millisecond)
	p.Start(gsttest.Playing)
	p.Finish()
	if all := lines.all(); all[0].Number != 0 || all[1].Number != 25 || all[1].State != mask.Tracked || lines.last().Lines[0].In != 0 {
		t.Errorf("the lines are %s%s…%s", lineOf(all[0]), lineOf(all[1]), lineOf(lines.last()))
	}
}
