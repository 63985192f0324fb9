package engine

import "time"

// Stats is the work that an Engine has done since it was opened, by stage.
type Stats struct {
	Frame    Stage // encoding pictures: whole frames, or windows of them
	Prompt   Stage // seeding objects, with their first memory, and answering prompts on stills
	Track    Stage // finding objects
	Memorize Stage // adding to their banks
}

// A Stage is the work done in one stage of the model.
type Stage struct {
	Steps int64 // batches run
	Items int64 // pictures or objects in them
	Spent time.Duration
}

// Stats returns the work done so far.
func (e *Engine) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stats
}
