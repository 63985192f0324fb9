package element

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/sender"
	"masktrack/engine/command"
)

func TestTheEventsPadSaysWhatTheBusSays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	commands := strings.Repeat("bad\n", 2000) + seedLine("a", `,"camera":1,"frame":5`) +
		`{"op":"drop","camera":1,"frame":7}` + "\n" + seedLine("late", `,"camera":1,"frame":99`)
	p := launch(t, "%s ! TRACK ! fakesink %s ! m. m. ! fakesink filesrc location=%q ! m.control "+
		"m.events ! filesink location=%q", video(1), video(9), writeFile(t, commands), path)
	p.Reach(gsttest.Paused)
	p.Run()
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if bus := strings.Join(p.Messages(gsttest.Event), "\n") + "\n"; string(written) != bus {
		t.Errorf("the file has %d bytes and the bus had %d", len(written), len(bus))
	}
	wantText(t, string(written), `"ready"`, `"appeared"`, `"dropped"`, `"late"`)
}

func TestAQuietEventsPadLetsThePipelinePause(t *testing.T) {
	p := launch(t, "%s ! TRACK ! fakesink sync=true m.events ! fakesink name=events sync=true", video(-1))
	events := recordJSON[command.Event](t, p.Element("events").Pad("sink"))
	for range 50 { // some of them faster than the sink's thread wakes
		p.Reach(gsttest.Playing)
		p.Reach(gsttest.Paused)
	}
	p.Await("an event", func() bool { return events.len() > 0 })
	if got := events.all(); len(got) != 1 || got[0].Type != command.Ready {
		t.Errorf("events = %+v, want only ready", got)
	}
}

func TestABlockedEventsReaderStallsNothing(t *testing.T) {
	rig := newHandFed(t, "m.events ! fakesink name=events")
	unblock := make(chan struct{})
	sizes := record(rig.Element("events").Pad("sink"), func(b gsttest.Buffer) int {
		<-unblock
		return len(b.Bytes())
	})
	long := strings.Repeat(`\u0001`, command.MaxNameBytes/8) // each reply repeats these three
	flood := strings.Repeat(fmt.Sprintf(`{"op":"drop","camera":"%s","name":"%[1]s","request":"%[1]s"}`+"\n", long), 1000)
	for overflowed := false; !overflowed; {
		rig.Forget()
		rig.Element("m").Emit("command", flood)
		overflowed = strings.Contains(warnings(rig.Pipeline), "events are being left out")
		rig.step()
	}
	close(unblock)
	rig.Element("in").End()
	rig.Finish()
	total := 0
	for _, size := range sizes.all() {
		total += size
	}
	if slack := 1 << 14; total < sender.MaxBytes-slack || total > sender.MaxBytes+slack {
		t.Errorf("%d bytes were kept for the reader, want about %d", total, sender.MaxBytes)
	}
}

func TestTheEventsPadCanBeAddedWhilePlaying(t *testing.T) {
	rig := newHandFed(t, "")
	m := rig.Element("m")
	pad := m.Request("events")
	m.Emit("command", seedLine("a", ""))
	rig.step()

	sink := rig.Add("fakesink")
	events := recordJSON[command.Event](t, sink.Pad("sink"))
	pad.Link(sink.Pad("sink"))
	sink.SetState(gsttest.Playing)
	rig.Await("three events", func() bool { return events.len() == 3 })
	if got := events.all(); got[0].Type != command.Ready || got[1].Type != command.Reply {
		t.Errorf("events = %+v", got)
	}
	m.Release(pad)
	rig.step()
}

func TestEventsStartAgainAfterASeekFromTheEnd(t *testing.T) {
	p := launch(t, "%s ! TRACK ! fakesink m.events ! fakesink name=events", clip(t, 9))
	events := recordJSON[command.Event](t, p.Element("events").Pad("sink"))
	p.Start(gsttest.Playing)
	p.Finish()
	p.Reach(gsttest.Paused)
	p.Forget()
	p.Seek(0)
	p.Element("m").Emit("command", seedLine("a", `,"pts":800000000`))
	p.Run()
	var types []command.EventType
	for _, event := range events.all() {
		types = append(types, event.Type)
	}
	if want := "[ready ready reply appeared]"; fmt.Sprint(types) != want {
		t.Errorf("events = %v, want %s", types, want)
	}
}

func TestTheEventsFileKeepsAllWhenACameraStartsAgain(t *testing.T) {
	for name, between := range map[string]string{
		"direct":     "",
		"slow queue": "queue ! identity sleep-time=100000 !",
		"tee":        "tee name=both ! queue ! fakesink both. ! queue !",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "events.jsonl")
			p := launch(t, "%s ! TRACK %s ! fakesink name=video m.events ! %s filesink location=%q", clip(t, 9), seedBox, between, path)
			var ends tape[string]
			p.Element("m").Pad("events").OnDownstreamEvent(func(name string) {
				if name == "eos" {
					ends.add(name)
				}
			})
			p.Start(gsttest.Playing)
			p.Await("the events to end", func() bool { return ends.len() > 0 })
			p.Seek(0)
			p.Element("m").Emit("command", `{"op":"drop","name":"nobody","request":"again"}`)
			p.Await("the events to end again", func() bool { return ends.len() > 1 })
			p.Await("the file to have the second ready", func() bool {
				written, _ := os.ReadFile(path)
				return strings.Count(string(written), `"ready"`) == 2
			})
			written, _ := os.ReadFile(path)
			first, _, _ := strings.Cut(string(written), "\n")
			wantText(t, first, `"ready"`)
			wantText(t, string(written), `"reply"`, `"appeared"`)
		})
	}
}
