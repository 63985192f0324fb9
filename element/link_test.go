package element

import (
	"fmt"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
)

func TestALinkCarriesTheEngineCommandsAndEventsAsValues(t *testing.T) {
	config := engine.Config{Model: enginetest.Miniature(t), Device: "cpu", Threads: 1, MaxObjects: 3, Live: true}
	held, release, err := HoldEngine(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	p := launch(t, "%s ! masktrack name=m stats-interval=0 ! %s", video(2), out("out"))
	link, err := LinkTo(p.Element("m").Pointer())
	if err != nil {
		t.Fatal(err)
	}
	var events tape[string]
	link.UseEngine(config)
	link.OnEvent(func(e command.Event) { events.add(fmt.Sprint(e.Type, ":", e.Name, e.Error)) })
	link.Command(command.Command{Op: command.Seed, Name: "bad", Origin: command.Origin{Source: "test"}})
	link.Command(command.Command{Op: command.Seed, Name: "a", Box: &[4]float64{8, 8, 40, 30}})
	lines := linesOf(t, p, "out")
	p.Run()
	wantObjects(t, lines, "a a")
	wantText(t, fmt.Sprint(events.all()), "[ready: reply:badtest: ", " reply:a appeared:a]")
	if held.Stats().Prompt.Items == 0 {
		t.Error("the element loaded an engine of its own")
	}
	if posted := p.Messages(gsttest.Event); len(posted) > 0 {
		t.Errorf("the bus had %q too", posted)
	}
}

func TestOnlyMasktrackHasALink(t *testing.T) {
	p := launch(t, "maskenc name=ours ! fakesink name=stock")
	for _, name := range []string{"ours", "stock"} {
		if _, err := LinkTo(p.Element(name).Pointer()); err == nil {
			t.Errorf("%s has a link", name)
		}
	}
	if _, err := LinkTo(nil); err == nil {
		t.Error("no element has a link")
	}
}
