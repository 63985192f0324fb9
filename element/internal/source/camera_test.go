package source

import (
	"testing"
	"time"
)

func TestWaitsGrowUntilAStreamHasLasted(t *testing.T) {
	var waits backOff
	for i, c := range []struct{ lasts, wait time.Duration }{{0, 1}, {0, 2}, {9, 4}, {0, 8}, {0, 16}, {0, 30}, {0, 30}, {10, 1}, {0, 2}} {
		if wait, most := waits.next(c.lasts*time.Second), c.wait*time.Second; wait > most || wait < most*3/4 {
			t.Errorf("after try %d the wait is %v, want nearly %v", i, wait, most)
		}
	}
}
