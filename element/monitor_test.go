package element

import (
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
)

func awaitStall(t *testing.T, p *gsttest.Pipeline) command.Event {
	p.Await("a stall", func() bool { return len(eventsOf(t, p, command.Stalled)) > 0 })
	return eventsOf(t, p, command.Stalled)[0]
}

func TestAStallEndsWhenAFramePasses(t *testing.T) {
	rig := newLiveRig(t, "stall-timeout=300")
	awaitStall(t, rig.Pipeline)
	rig.Element("m").Set("stall-timeout", "0")
	rig.step()
	rig.Await("the camera to resume, though stalls are no longer looked for", func() bool {
		return len(eventsOf(t, rig.Pipeline, command.Resumed)) == 1 && reportOf(rig.Pipeline).Cameras[0].State == command.Running
	})
}

func TestAFlushIsNoSignOfLife(t *testing.T) {
	rig := newLiveRig(t, "stall-timeout=300")
	awaitStall(t, rig.Pipeline)
	rig.Element("in").End()
	rig.Await("the end", func() bool { return reportOf(rig.Pipeline).Cameras[0].State == command.Ended })
	rig.Element("m").Pad("sink_0").Flush() // as an application does before it links a new source
	time.Sleep(5 * tick)
	if events := eventsOf(t, rig.Pipeline, command.Resumed); len(events) > 0 {
		t.Errorf("no frame has passed: %+v", events)
	}
}

func TestTheSourceIsNotBlamedJustBeforeTheSinkIs(t *testing.T) {
	var p pulse
	start := time.Now()
	p.expecting.set(start)
	p.pushing.set(start.Add(tick))
	if event, ok := p.check(start.Add(time.Second+tick/2), time.Hour, time.Second); ok {
		t.Errorf("too soon: %+v", event)
	}
	if event, _ := p.check(start.Add(2*time.Second), time.Hour, time.Second); event.State != command.Blocked {
		t.Errorf("in the end: %+v", event)
	}
}

func TestASinkThatBlocksOnAnEventIsBlocked(t *testing.T) {
	p := launch(t, "%s ! TRACK stall-timeout=300 ! fakesink name=out async=false", liveVideo(30))
	unblock := make(chan struct{})
	defer close(unblock)
	p.Element("out").Pad("sink").OnDownstreamEvent(func(name string) {
		if name == "caps" {
			<-unblock
		}
	})
	p.Start(gsttest.Playing)
	if stall := awaitStall(t, p); stall.State != command.Blocked {
		t.Errorf("the source is well, and the stall is %+v", stall)
	}
}
