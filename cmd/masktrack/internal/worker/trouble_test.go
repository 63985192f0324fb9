package worker

import (
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

func TestTroubleIsToldWithItsCauseUntilItHasPassed(t *testing.T) {
	w, now := watchdog{failure: "out of memory"}, time.Unix(0, 0)
	for i, c := range []struct {
		frames, stale int // a span has 51
		maxRate       float64
		finder, want  string
	}{
		{50, 0, 0, "", "failing tracker out of memory"}, {1, 0, 0, "", "  "},
		{51, 20, 0, "", "  "},
		{50, 50, 0, "", "  "}, {1, 1, 0, "", "overloaded model"},
		{51, 20, 1, "", "overloaded model"}, {51, 20, 0.1, "", "overloaded max_rate"},
		{51, 2, 0, "no answer", "failing finder"}, {1, 0, 0, "", "  "},
	} {
		for n := range c.frames {
			state := mask.Held
			if now = now.Add(staleSpan / 50); n < c.stale {
				state = mask.Stale
			}
			w.see(mask.Frame{State: state}, now)
		}
		w.finder = c.finder
		got := w.trouble(c.maxRate, 5*time.Second)
		if text := string(got.state) + " " + got.cause + " " + got.text; !strings.HasPrefix(text, c.want) || !strings.Contains(text, c.finder) {
			t.Errorf("step %d: got %q, want %q", i, text, c.want)
		}
	}
}
