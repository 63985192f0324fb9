package tracker

import (
	"testing"
	"time"

	"masktrack/engine/command"
)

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
