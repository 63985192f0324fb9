package element

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"masktrack/element/internal/caps"
	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

func TestOneBoxGivesOneLineForEachFrame(t *testing.T) {
	p := launch(t, "%s ! TRACK precision=fp32 %s ! %s", video(4), seedBox, out("out"))
	lines := linesOf(t, p, "out")
	times := record(p.Element("out").Pad("sink"), gsttest.Buffer.Times)
	p.Run()

	wantObjects(t, lines, "a a a a")
	for i, f := range lines.all() {
		const period = 100 * time.Millisecond
		want := mask.Frame{
			Camera: "0", Number: int64(i), PTS: time.Duration(i) * period, Width: 64, Height: 48,
			State: mask.Tracked, TrackedFrame: int64(i), Objects: f.Objects,
		}
		if !reflect.DeepEqual(f, want) || f.Objects[0].ID != 1 || f.Objects[0].Mask == nil {
			t.Errorf("line %d = %+v, want %+v with a mask for object 1", i, f, want)
		}
		if got := times.all()[i]; got != [2]time.Duration{want.PTS, period} {
			t.Errorf("line %d has the times %v", i, got)
		}
	}
	if ready := eventsOf(t, p, command.Ready); len(ready) != 1 || ready[0].Device != "cpu" {
		t.Errorf("ready events = %+v", ready)
	}
	wantText(t, p.Messages(gsttest.Info)[0], "on cpu in fp32")
	if got := warnings(p); got != "" {
		t.Errorf("warnings: %s", got)
	}
}

func TestResultLinesHaveCaps(t *testing.T) {
	p := launch(t, "%s ! TRACK ! %s", video(1), out("out"))
	p.Reach(gsttest.Paused)
	wantText(t, p.Element("out").Pad("sink").Get("caps"), caps.JSON)
}

func TestPropertiesKeepTheirValues(t *testing.T) {
	p := gsttest.Launch(t, "masktrack name=m maskoverlay name=o")
	m, o := p.Element("m"), p.Element("o")
	pad := m.Request("sink_3")
	for _, c := range []struct {
		object               gsttest.Object
		name, initial, value string
	}{
		{m, "model", "sam2.1-tiny", "/some/folder"},
		{m, "allow-download", "true", "false"},
		{m, "device", "auto", "cuda:1"},
		{m, "precision", "auto", "fp16"},
		{m, "threads", "0", "3"},
		{m, "search", "auto", "whole"},
		{m, "input-size", "0", "512"},
		{m, "mode", "auto", "every-frame"},
		{m, "max-objects", "64", "5"},
		{m, "strict", "false", "true"},
		{m, "latency", "200", "50"},
		{m, "max-age", "3000", "500"},
		{m, "drop-after", "0", "60000"},
		{m, "history", "2000", "0"},
		{m, "history-size", "128", "1"},
		{m, "stall-timeout", "2000", "0"},
		{m, "stats-interval", "5000", "0"},
		{m, "fill-holes", "0", "8"},
		{m, "overlap", "true", "false"},
		{pad, "max-rate", "0", "0.5"},
		{pad, "priority", "1", "4"},
		{pad, "camera", "3", "Tür"},
		{pad, "seeds", "", "a:1,2"},
		{o, "opacity", "", "0.25"},
		{o, "outline", "", "7"},
		{o, "names", "true", "false"},
	} {
		if got := c.object.Get(c.name); c.initial != "" && got != c.initial {
			t.Errorf("%s starts as %q, want %q", c.name, got, c.initial)
		}
		c.object.Set(c.name, c.value)
		if got := c.object.Get(c.name); got != c.value {
			t.Errorf("%s = %q after setting %q", c.name, got, c.value)
		}
	}
}

func TestBadSettingsFailTheStateChange(t *testing.T) {
	for settings, want := range map[string]string{
		`sink_0::seeds="a:1,2,3"`:               "sink_0::seeds",
		`sink_0::camera=x sink_1::camera=x`:     `both camera "x"`,
		`sink_0::camera=1`:                      `both camera "1"`,
		`model=/no/such/folder`:                 "/no/such/folder",
		`model=sam2.1-tiny allow-download=0`:    "masktrack pull",
		`device=abacus`:                         "abacus",
		`precision=fp3`:                         "fp3",
		`input-size=65`:                         "65",
		`device=cpu,`:                           "empty entry",
		`sink_1::seeds="a:1,2 a:3,4"`:           "used twice",
		`sink_1::seeds="a:NaN,2" strict=false`:  "sink_1::seeds",
		`sink_1::seeds="a:1,2;b:3,4" threads=1`: "spaces only",
	} {
		t.Run(settings, func(t *testing.T) {
			p := launch(t, "%s ! TRACK %s ! fakesink %[1]s ! m. m. ! fakesink", video(1), settings)
			for _, name := range []string{"XDG_CACHE_HOME", "MASKTRACK_CACHE", "HF_HOME"} {
				t.Setenv(name, t.TempDir())
			}
			if p.SetState(gsttest.Paused) {
				t.Fatal("the state change succeeded")
			}
			wantText(t, p.Failure(), want)
		})
	}
}

func TestAModelThatCannotBeLoadedIsOneError(t *testing.T) {
	for _, source := range []string{video(-1), liveVideo(30)} {
		p := launch(t, "%s ! TRACK input-size=1024 max-objects=1000000 %s ! fakesink", source, seedBox)
		p.Start(gsttest.Playing)
		wantText(t, p.Failure(), "max-objects")
		p.SetState(gsttest.Null)
		if errs := strings.Join(p.Messages(gsttest.Error), "\n"); strings.Count(errs, "not enough memory") != 1 {
			t.Errorf("errors: %s", errs)
		}
	}
}

func TestARunWithNoSeedSaysSoOnce(t *testing.T) {
	p := launch(t, "%s ! TRACK ! %s", video(2), out("out"))
	lines := linesOf(t, p, "out")
	p.Start(gsttest.Playing)
	p.Finish()
	atTheEnd := warnings(p)
	wantText(t, atTheEnd, "nothing was seeded", "sink_0::seeds")
	p.SetState(gsttest.Null)
	wantObjects(t, lines, "- -")
	if got := warnings(p); got != atTheEnd || strings.Contains(got, "\n") {
		t.Errorf("warnings after stopping = %q", got)
	}
}

func TestASecondRunRepeatsTheFirst(t *testing.T) {
	path := writeFile(t, seedLine("b", `,"frame":1`))
	p := launch(t, "%s ! TRACK %s ! %s filesrc location=%q ! m.control m.events ! fakesink",
		video(3), seedBox, out("out"), path)
	lines := linesOf(t, p, "out")
	p.Run()
	p.Forget()
	p.Run()
	wantObjects(t, lines, "a ab ab a ab ab")
	if all := lines.all(); !reflect.DeepEqual(all[:3], all[3:]) {
		t.Errorf("the runs differ: %+v", all)
	}
}
