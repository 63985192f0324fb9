package runner

import "time"

// Times is the work done so far in each stage.
type Times struct{ Frame, Prompt, Track, Memorize Time }

// A Time is the work done so far in one stage.
type Time struct {
	Steps int64 // runs of its graph
	Items int64 // pictures or objects in them, without padding
	Spent time.Duration
}

func (t *Time) add(items int, start time.Time) {
	t.Steps++
	t.Items += int64(items)
	t.Spent += time.Since(start)
}
