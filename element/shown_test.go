package element

import (
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
)

func TestPausedClickMeansTheFrameInTheSink(t *testing.T) {
	const window = "fakesink name=out sync=true"
	for name, downstream := range map[string]string{
		"queue":      "queue ! " + window,
		"compositor": "queue ! compositor ! " + window,
		"tee":        "tee name=t ! queue ! maskenc ! fakesink async=false  t. ! queue ! ( identity ! " + window + " )",
	} {
		t.Run(name, func(t *testing.T) {
			p := launch(t, "%s ! TRACK history=600000 ! %s", video(-1), downstream)
			sink, pts := p.Element("out").Pad("sink"), func(b gsttest.Buffer) time.Duration { return b.Times()[0] }
			left, arrived := record(p.Element("m").Pad("src_0"), pts), record(sink, pts)
			pauseAndClick := func(n int) {
				t.Helper()
				p.Reach(gsttest.Paused)
				p.Await("frames to queue", func() bool { return left.len() > arrived.len()+3 })
				click(sink, 20, 20)
				if got, want := *awaitReply(t, p, n).Frame, int64(arrived.len()-1); got != want {
					t.Errorf("click %d was taken for frame %d, with frame %d on show", n, got, want)
				}
			}
			pauseAndClick(1)
			p.Reach(gsttest.Playing)
			p.Await("a few frames", func() bool { return arrived.len() > 3 })
			pauseAndClick(2)
		})
	}
}

func TestAFrameOnShowThatHasLeftTheHistoryIsNotTakenForAnother(t *testing.T) {
	p := launch(t, "%s ! TRACK history=300 ! queue max-size-time=0 max-size-buffers=20 ! fakesink", video(-1))
	left := record(p.Element("m").Pad("src_0"), gsttest.Buffer.Times)
	p.Reach(gsttest.Paused)
	p.Await("frames to queue", func() bool { return left.len() > 20 })
	p.Element("m").Emit("command", seedLine("a", ""))
	p.Await("a reply", func() bool { return len(eventsOf(t, p, command.Reply)) > 0 })
	wantReplies(t, p, map[string]string{"a": "frame 0 is too old"})
}
