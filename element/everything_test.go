package element

import (
	"testing"

	"masktrack/engine/command"
)

func TestEverythingHoldsItsFrameAndStartsObjects(t *testing.T) {
	file := writeFile(t, `{"op":"everything","frame":1,"grid":4,"quality":0,"stability":0,"nms":1,"track":2}`)
	p := launch(t, "%s ! TRACK ! %s filesrc location=%q ! m.control", video(3), out("out"), file)
	lines := linesOf(t, p, "out")
	p.Run()
	wantObjects(t, lines, "- object-1object-2 object-1object-2")
	replies := eventsOf(t, p, command.Reply)
	if len(replies) != 1 || replies[0].Findings == nil || len(replies[0].Findings.Masks) != 2 || replies[0].Findings.Masks[1].ID != 2 {
		t.Errorf("the replies are %+v", replies)
	}
}
