package element

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func reportOf(p *gsttest.Pipeline) command.Report {
	link, _ := LinkTo(p.Element("m").Pointer())
	return link.Stats()
}

// awaitMasks waits until a line has objects, and returns the lines so far.
func awaitMasks(p *gsttest.Pipeline, lines *tape[mask.Frame]) []mask.Frame {
	from := lines.len()
	p.Await("masks", func() bool {
		return slices.ContainsFunc(lines.all()[from:], func(f mask.Frame) bool { return len(f.Objects) > 0 })
	})
	return lines.all()
}

// statesOf lists the cameras and their states, in the order of their names.
func statesOf(p *gsttest.Pipeline) string {
	var states []string
	for _, c := range reportOf(p).Cameras {
		states = append(states, fmt.Sprint(c.Camera, ":", c.State))
	}
	slices.Sort(states)
	return strings.Join(states, " ")
}

const threeSick = "blocked:blocked never:silent silent:silent well:running"

func TestThreeSickCamerasDoNotHurtTheFourth(t *testing.T) {
	p := launch(t, `TRACK stall-timeout=500 sink_0::camera=never sink_1::camera=silent sink_2::camera=blocked sink_3::camera=well `+
		`sink_1::seeds=a:9,9 sink_2::seeds=a:9,9 sink_3::seeds=a:9,9 `+
		`appsrc is-live=true format=time ! m.sink_0 m.src_0 ! x264enc ! fakesink sync=true `+
		`%s ! valve name=cable ! m.sink_1 m.src_1 ! fakesink sync=true `+
		`%[1]s ! m.sink_2 m.src_2 ! fakesink name=stuck sync=true `+
		`%[1]s ! m.sink_3 m.src_3 ! %s sync=true`, liveVideo(30), out("well"))
	lines, unblock := linesOf(t, p, "well"), make(chan struct{})
	var passed int
	p.Element("stuck").Pad("sink").OnBuffer(func(gsttest.Buffer) {
		if passed++; passed == 10 {
			<-unblock
		}
	})
	func() {
		defer close(unblock)
		p.Start(gsttest.Playing)
		awaitMasks(p, lines)
		p.Element("cable").Set("drop", "true")
		p.Await("three stalls", func() bool { return statesOf(p) == threeSick })
		before := lines.len()
		p.Await("a second of the fourth's video", func() bool { return lines.len() > before+30 && statesOf(p) == threeSick })
		if l, ok := p.Latency(); !ok || l.Min < 200*time.Millisecond {
			t.Errorf("the pipeline's latency is %+v, %v", l, ok)
		}
	}()
	p.Start(gsttest.Paused) // the sinks of the silent cameras have to preroll again
	p.Reach(gsttest.Playing)
	awaitMasks(p, lines)
	p.Element("cable").Set("drop", "false")
	resumed := func(camera string) bool {
		return slices.ContainsFunc(eventsOf(t, p, command.Resumed), func(e command.Event) bool { return e.Camera == camera })
	}
	p.Await("two to resume", func() bool {
		return resumed("silent") && resumed("blocked") && statesOf(p) == "blocked:running never:silent silent:running well:running"
	})
	if resumed("never") {
		t.Error("a camera that never sent has resumed")
	}
}

func TestLiveVideoDoesNotWaitForTheModelToLoad(t *testing.T) {
	p := launch(t, "%s ! TRACK %s ! %s m.events ! fakesink name=events", liveVideo(30), seedBox, out("out"))
	lines, events := linesOf(t, p, "out"), recordJSON[command.Event](t, p.Element("events").Pad("sink"))
	loading := enginetest.HoldLoading(t)
	p.Start(gsttest.Playing)
	p.Await("video", func() bool { return loading.Holding() && lines.len() >= 10 })
	for _, f := range lines.all() {
		if f.State != mask.Stale || f.TrackedFrame != -1 {
			t.Errorf("while it loaded, a line was %+v", f)
		}
	}
	loading.Open()
	awaitMasks(p, lines)
	if reply := eventsOf(t, p, command.Reply)[0]; !reply.OK || *reply.Frame != 0 {
		t.Errorf("the seed was for the first frame: %+v", reply)
	}
	p.Await("events", func() bool {
		return slices.ContainsFunc(events.all(), func(e command.Event) bool { return e.Type == command.Reply })
	})
}

func TestLatencyAndAllocationDeclareTheWait(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		source, settings string
		added            time.Duration
		buffers          int
	}{
		{liveVideo(10), "", 200 * ms, 4},
		{liveVideo(30), "mode=realtime latency=500", 500 * ms, 17},
		{liveVideo(10), "mode=every-frame", 0, 2},
		{video(-1), "", 0, 2},
	} {
		p := launch(t, "%s ! queue name=up ! TRACK %s ! fakesink sync=true", c.source, c.settings)
		var least tape[int]
		p.Element("up").Pad("src").OnAllocation(func(n, _ int) { least.add(n) })
		p.Reach(gsttest.Playing)
		want, _ := p.Element("up").Pad("src").Latency()
		if want.Min += c.added; want.Max != gstc.NoTime {
			want.Max += c.added
		}
		if got, ok := p.Element("m").Pad("src_0").Latency(); !ok || got != want || least.all()[0] != c.buffers {
			t.Errorf("%+v: latency %+v, want %+v; and %v buffers", c, got, want, least.all())
		}
		p.SetState(gsttest.Null)
	}
}

// Each step is held until more frames have left than the pool has. If the frame in the model kept its buffer for the
// latency, that would take minutes.
func TestASmallPoolKeepsItsRate(t *testing.T) {
	p := launch(t, "%s ! TRACK latency=10000 %s ! fakesink name=sink enable-last-sample=false", liveVideo(120), seedBox)
	p.Element("sink").Pad("sink").OfferPool(2)
	memory := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Memory)
	p.Start(gsttest.Playing)
	p.Await("the object", func() bool { return len(eventsOf(t, p, command.Appeared)) > 0 })
	model, steps, before := enginetest.HoldSteps(t), 0, memory.len()
	p.Await("video during 40 steps", func() bool {
		if !model.Holding() {
			before = memory.len()
		} else if memory.len() > before+2 {
			model.Pass()
			steps, before = steps+1, memory.len()
		}
		return steps == 40
	})
	if distinct := slices.Compact(slices.Sorted(slices.Values(memory.all()))); len(distinct) > 2 {
		t.Errorf("the frames came in %d blocks of memory, so not from the pool", len(distinct))
	}
}

func TestUTCIsTheCamerasOwnWhereItGivesOne(t *testing.T) {
	rig := newLiveRig(t, "")
	before := time.Now().Add(-time.Minute)
	rig.step()
	rig.Stamp(rig.picture.Buffer, "timestamp/x-other", time.Hour)
	rig.Stamp(rig.picture.Buffer, "timestamp/x-ntp", 3_900_000_000*time.Second+time.Millisecond)
	rig.step()
	lines := rig.lines.all()
	if got := lines[0].UTC; got.Before(before) || got.After(time.Now()) {
		t.Errorf("with no reference timestamp, utc is %v", got)
	}
	if got := lines[1].UTC.Format(time.RFC3339Nano); got != "2023-08-02T21:20:00.001Z" {
		t.Errorf("with one, utc is %v", got)
	}
}

func TestStatsComeAsAPropertyAndAsAnEvent(t *testing.T) {
	p := launch(t, `%s ! TRACK stats-interval=200 sink_0::camera=door sink_0::max-rate=5 %s ! fakesink`, liveVideo(30), seedBox)
	wantText(t, p.Element("m").Get("stats"), "cameras")
	p.Start(gsttest.Playing)
	var last command.Report
	p.Await("stats that cover some steps", func() bool {
		events := eventsOf(t, p, command.Stats)
		if len(events) > 0 {
			last = *events[len(events)-1].Report
		}
		return len(last.Engines) > 0 && last.Engines[0].Track.Batch > 0 && last.Cameras[0].MaskAge > 0
	})
	c, e := last.Cameras[0], last.Engines[0]
	if c.Camera != "door" || c.State != command.Running || !c.Realtime || c.Engine != 0 || c.Delay <= 0 ||
		!slices.Equal(c.Objects, []command.ObjectReport{{ID: 1, Name: "a", Visible: true}}) ||
		e.Device != "cpu" || e.Cameras != 1 || e.Track.Batch != 1 || e.Track.StepTime <= 0 {
		t.Errorf("stats = %+v", last)
	}
	wantText(t, strings.ReplaceAll(p.Element("m").Get("stats"), `\`, ""),
		"camera=(string)door", "state=(string)running", "input_rate=(double)", "name=(string)a", "batch=(double)1")
}

func TestElementsInSeparatePipelinesShareEngines(t *testing.T) {
	model := enginetest.Miniature(t)
	start := func(device string, cameras int) *gsttest.Pipeline {
		description := fmt.Sprintf("masktrack name=m model=%q threads=1 device=%q", model, device)
		for i := range cameras {
			description += fmt.Sprintf(" %s ! m.sink_%d m.src_%[2]d ! fakesink", liveVideo(30), i)
		}
		p := gsttest.Launch(t, "%s", description)
		p.Start(gsttest.Playing)
		p.Await("a place for each camera", func() bool {
			return !slices.ContainsFunc(reportOf(p).Cameras, func(c command.CameraReport) bool { return c.Engine < 0 })
		})
		return p
	}
	one, two := start("cpu", 2), start("cpu,cpu", 4)
	if e := reportOf(two).Engines; len(e) != 2 || e[0].Cameras != 3 || e[1].Cameras != 3 || len(eventsOf(t, two, command.Ready)) != 2 {
		t.Errorf("six cameras are spread as %+v", e)
	}
	one.Element("m").Emit("command", seedLine("a", `,"camera":0`))
	two.Await("the other pipeline's work", func() bool { return reportOf(two).Engines[0].Track.Items > 0 })

	one.SetState(gsttest.Null)
	for i := range 4 {
		two.Element("m").Emit("command", seedLine("a", fmt.Sprint(`,"camera":`, i)))
	}
	two.Await("four objects", func() bool { return len(eventsOf(t, two, command.Appeared)) == 4 })
}
