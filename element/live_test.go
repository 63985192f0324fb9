package element

import (
	"fmt"
	"math"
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

// slow makes the miniature model take several frames' time.
const slow = "search=whole input-size=512"

type times = [2]time.Duration

func reportOf(p *gsttest.Pipeline) command.Report { return p.Element("m").Impl().(*tracker).report() }

// awaitMasks waits until a line has objects, and returns the lines so far.
func awaitMasks(p *gsttest.Pipeline, lines *tape[mask.Frame]) []mask.Frame {
	from := lines.len()
	p.Await("masks", func() bool {
		return slices.ContainsFunc(lines.all()[from:], func(f mask.Frame) bool { return len(f.Objects) > 0 })
	})
	return lines.all()
}

// wantRates checks that over some seconds each tape grows by 95% of its camera's rate. A live source that is held up
// falls behind the clock, so this fails if anything makes it wait.
func wantRates[T any](t *testing.T, seconds int, rates map[*tape[T]]int) {
	t.Helper()
	before, start := map[*tape[T]]int{}, time.Now()
	for lines := range rates {
		before[lines] = lines.len()
	}
	time.Sleep(time.Duration(seconds) * time.Second)
	for lines, rate := range rates {
		if got, due := lines.len()-before[lines], time.Since(start).Seconds()*float64(rate); float64(got) < math.Floor(0.95*due) {
			t.Errorf("a camera at %d frames a second passed %d of %.0f", rate, got, due)
		}
	}
}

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
		p.Await("three stalls", func() bool { return len(eventsOf(t, p, command.Stalled)) >= 3 })
		wantRates(t, 4, map[*tape[mask.Frame]]int{lines: 30})

		var states []string
		for _, c := range reportOf(p).Cameras {
			states = append(states, fmt.Sprint(c.Camera, ":", c.State))
		}
		slices.Sort(states)
		if want := "[blocked:blocked never:silent silent:silent well:running]"; fmt.Sprint(states) != want {
			t.Errorf("states = %v, want %s", states, want)
		}
		if l, ok := p.Latency(); !ok || l.Min < 200*time.Millisecond {
			t.Errorf("the pipeline's latency is %+v, %v", l, ok)
		}
	}()
	p.Start(gsttest.Paused) // the sinks of the silent cameras have to preroll again
	p.Reach(gsttest.Playing)
	awaitMasks(p, lines)
	p.Element("cable").Set("drop", "false")
	p.Await("two to resume", func() bool { return len(eventsOf(t, p, command.Resumed)) >= 2 })
	for _, e := range eventsOf(t, p, command.Resumed) {
		if e.Camera == "never" {
			t.Error("a camera that never sent has resumed")
		}
	}
}

func TestCamerasKeepTheirOwnRatesAndNoFrameIsRememberedTwice(t *testing.T) {
	description, rates := "TRACK search=whole", []int{5, 15, 30}
	for i, rate := range rates {
		description += fmt.Sprintf(" %s ! m.sink_%d m.src_%[2]d ! %s", liveVideo(rate), i, out(fmt.Sprint("out", i)))
	}
	p := launch(t, "%s", description)
	tapes := map[*tape[mask.Frame]]int{}
	for i, rate := range rates {
		tapes[linesOf(t, p, fmt.Sprint("out", i))] = rate
		p.Element("m").Pad(fmt.Sprint("sink_", i)).Set("seeds", "a:8,8,40,30")
	}
	p.Start(gsttest.Playing)
	for lines := range tapes {
		awaitMasks(p, lines)
	}
	wantRates(t, 4, tapes)
	p.Reach(gsttest.Paused)

	p.Await("one memory for each tracked frame", func() bool {
		report, tracked := reportOf(p), int64(0)
		for _, c := range report.Cameras {
			tracked += c.Tracked
		}
		return report.Engines[0].Memorize.Items+report.Engines[0].Prompt.Items == tracked
	})
	for _, c := range reportOf(p).Cameras {
		if c.Tracked+c.Skipped > c.Frames {
			t.Errorf("%+v", c)
		}
	}
	for lines, rate := range tapes {
		for i, f := range lines.all() {
			if f.Number != int64(i) || f.TrackedFrame > f.Number || f.UTC.IsZero() {
				t.Fatalf("at %d frames a second, line %d is %+v", rate, i, f)
			}
		}
	}
}

func TestAModelThatIsFarTooSlowIsSharedFairlyAndDelaysNothing(t *testing.T) {
	seconds := 8
	if enginetest.Long() {
		seconds = 60
	}
	var crowd []string
	for i := range 50 {
		crowd = append(crowd, fmt.Sprintf("o%d:8,8,40,30", i))
	}
	description := fmt.Sprintf("TRACK search=whole input-size=384 latency=100 max-age=60000 sink_0::seeds=a:9,9 sink_1::seeds=a:9,9 "+
		"sink_2::seeds=a:9,9 sink_2::priority=2 sink_3::seeds=%q", strings.Join(crowd, " "))
	for i := range 4 {
		description += fmt.Sprintf(" %s ! m.sink_%d m.src_%[2]d ! fakesink", liveVideo(50), i)
	}
	p := launch(t, "%s", description)
	tapes := map[*tape[times]]int{}
	for i := range 4 {
		tapes[record(p.Element("m").Pad(fmt.Sprint("src_", i)), gsttest.Buffer.Times)] = 50
	}
	p.Start(gsttest.Playing)
	p.Await("every object", func() bool {
		return !slices.ContainsFunc(reportOf(p).Cameras, func(c command.CameraReport) bool { return c.Tracked < 2 })
	})
	before := reportOf(p)
	wantRates(t, seconds, tapes)
	after := reportOf(p)

	var tracked [4]float64
	for i, c := range after.Cameras {
		frames, skipped := c.Frames-before.Cameras[i].Frames, c.Skipped-before.Cameras[i].Skipped
		tracked[i] = float64(c.Tracked - before.Cameras[i].Tracked)
		t.Logf("camera %s: %d frames, %.0f tracked, %d skipped, delay %.0f ms, masks %.0f ms old", c.Camera, frames, tracked[i], skipped, c.Delay, c.MaskAge)
		if c.Delay > 120 || len(c.Objects) != []int{1, 1, 1, 50}[i] || c.Tracked+c.Skipped > c.Frames {
			t.Errorf("camera %s has %d objects at the end, and its delay should be the latency at most", c.Camera, len(c.Objects))
		}
		if i == 0 && (5*tracked[i] > float64(frames) || float64(skipped)+tracked[i] < 0.9*float64(frames)) {
			t.Errorf("want a model at least five times too slow, and its skips counted")
		}
	}
	// By the scheduler's costs, a frame with 50 objects is worth 29 with one.
	near := func(got, want, slack float64) bool { return math.Abs(got-want) <= 0.1*want+slack }
	if !near(tracked[1], tracked[0], 2) || !near(tracked[2], 2*tracked[0], 2) || !near(29*tracked[3], tracked[0], 29) {
		t.Errorf("tracked frames %v, want them as 29:29:58:1", tracked)
	}
}

func TestLiveVideoDoesNotWaitForTheModelToLoad(t *testing.T) {
	p := gsttest.Launch(t, "%s ! masktrack name=m device=cpu model=%s search=near input-size=192 %s ! %s m.events ! fakesink name=events",
		liveVideo(30), enginetest.RealModel(t), seedBox, out("out"))
	lines, events := linesOf(t, p, "out"), recordJSON[command.Event](t, p.Element("events").Pad("sink"))
	p.Start(gsttest.Playing)
	p.Await("the model", func() bool { return len(eventsOf(t, p, command.Ready)) > 0 })
	early := lines.all()
	if len(early) < 3 || early[2].State != mask.Stale || early[2].TrackedFrame != -1 {
		t.Errorf("while it loaded, the lines were %+v", early)
	}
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

func TestASmallPoolKeepsItsRate(t *testing.T) {
	p := launch(t, "%s ! TRACK %s latency=1000 %s ! fakesink name=sink enable-last-sample=false", liveVideo(60), slow, seedBox)
	p.Element("sink").Pad("sink").OfferPool(2)
	frames := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Times)
	p.Start(gsttest.Playing)
	p.Await("the object", func() bool { return len(eventsOf(t, p, command.Appeared)) > 0 })
	wantRates(t, 2, map[*tape[times]]int{frames: 60})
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
	p.Await("settled rates", func() bool {
		events := eventsOf(t, p, command.Stats)
		if len(events) < 15 {
			return false
		}
		last = *events[len(events)-1].Report
		c := last.Cameras[0]
		return math.Abs(c.InputRate-30) < 2 && math.Abs(c.TrackedRate-5) < 1 && math.Abs(c.SkippedRate-25) < 3
	})
	c, e := last.Cameras[0], last.Engines[0]
	if c.Camera != "door" || c.State != command.Running || !c.Realtime || c.Engine != 0 || c.Delay <= 0 || c.MaskAge < 50 ||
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
