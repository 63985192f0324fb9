package element

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
)

// mouse gives a pad a mouse event with no modifier state, as some sinks do.
func mouse(pad gsttest.Object, what string, button, x, y int) {
	pad.Navigate(fmt.Sprintf("event=mouse-%s, button=%d, pointer_x=%d.0, pointer_y=%d.0", what, button, x, y))
}

func click(pad gsttest.Object, x, y int) {
	mouse(pad, "button-press", 1, x, y)
	mouse(pad, "button-release", 1, x, y)
}

// awaitReply waits for the nth reply, counting from 1, which must be a success.
func awaitReply(t *testing.T, p *gsttest.Pipeline, n int) command.Event {
	t.Helper()
	p.Await(fmt.Sprint("reply ", n), func() bool { return len(eventsOf(t, p, command.Reply)) >= n })
	reply := eventsOf(t, p, command.Reply)[n-1]
	if !reply.OK {
		t.Fatalf("reply %d: %s", n, reply.Error)
	}
	return reply
}

func TestNavigationProperty(t *testing.T) {
	for _, on := range []bool{true, false} {
		p := launch(t, "appsrc name=in format=time caps=video/x-raw,format=GRAY8,width=64,height=48,framerate=10/1"+
			" ! TRACK navigation=%v ! maskoverlay opacity=0 outline=0 names=false ! fakesink name=out", on)
		in, out := p.Element("in"), p.Element("out").Pad("sink")
		black := gsttest.NewBuffer(t, make([]byte, 64*48))
		drawnOn := record(out, func(b gsttest.Buffer) bool { return !bytes.Equal(b.Bytes(), black.Bytes()) })
		var upstream tape[string]
		in.Pad("src").OnUpstreamEvent(upstream.add)
		p.Start(gsttest.Playing)
		next := func() {
			n := drawnOn.len()
			in.Push(black)
			p.Await("a frame", func() bool { return drawnOn.len() > n })
		}

		next()
		click(out, 30, 20)
		if on {
			awaitReply(t, p, 1)
		}
		next()
		in.End()
		p.Finish()
		if replies := eventsOf(t, p, command.Reply); (len(replies) == 1) != on || !slices.Equal(drawnOn.all(), []bool{false, on}) {
			t.Errorf("navigation=%v: the replies are %+v, and the frames drawn on %v", on, replies, drawnOn.all())
		}
		if n := len(slices.DeleteFunc(upstream.all(), func(name string) bool { return name != "navigation" })); n != 2 {
			t.Errorf("navigation=%v: %d of 2 events travelled on upstream", on, n)
		}
	}
}

func TestModifiersFromKeyEvents(t *testing.T) {
	p := launch(t, "%s ! TRACK %s ! fakesink name=out", video(-1), seedBox)
	out := p.Element("out").Pad("sink")
	p.Reach(gsttest.Paused)
	out.Navigate("event=key-press, key=Shift_L")
	click(out, 20, 20)
	out.Navigate("event=key-release, key=Shift_L")
	click(out, 20, 20)
	if refined, seeded := awaitReply(t, p, 2), awaitReply(t, p, 3); refined.ID != 1 || seeded.ID != 2 {
		t.Errorf("Shift+click acted on object %d, and the next click on %d", refined.ID, seeded.ID)
	}
}
