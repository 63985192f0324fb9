package element

import (
	"testing"
	"testing/synctest"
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
	synctest.Test(t, func(t *testing.T) {
		rig := newFedRig(t, 1, "stall-timeout=300")
		awaitStall(t, rig.Pipeline)
		rig.feeds[0].End()
		rig.Await("the end", func() bool { return reportOf(rig.Pipeline).Cameras[0].State == command.Ended })
		rig.Element("m").Pad("sink_0").Flush() // as an application does before it links a new source
		elapse(time.Minute)
		if events := eventsOf(t, rig.Pipeline, command.Resumed); len(events) > 0 {
			t.Errorf("no frame has passed: %+v", events)
		}
	})
}

func TestAPauseIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFedRig(t, 1, "stall-timeout=300")
		stop := rig.film(0, 30)
		elapse(time.Second)
		stop()
		rig.Reach(gsttest.Paused)
		elapse(time.Minute)
		rig.Reach(gsttest.Playing)
		played := time.Now()
		if awaitStall(t, rig.Pipeline); time.Since(played) <= 300*time.Millisecond || time.Since(played) > 500*time.Millisecond {
			t.Errorf("the camera counted as stalled %v after the pause, want the timeout", time.Since(played))
		}
	})
}

func TestASinkThatBlocksOnAnEventIsBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := newFedRig(t, 1, "stall-timeout=300")
		rig.Element("m").Pad("src_0").OnDownstreamEvent(func(name string) {
			if name == "caps" {
				<-t.Context().Done()
			}
		})
		rig.film(0, 30)
		if stall := awaitStall(t, rig.Pipeline); stall.State != command.Blocked {
			t.Errorf("the source is well, and the stall is %+v", stall)
		}
	})
}
