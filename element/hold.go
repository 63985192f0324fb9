package element

import (
	"context"

	"masktrack/element/internal/fleet"
	"masktrack/element/internal/tracker"
	"masktrack/engine"
)

// HoldEngine returns the engine of the masktrack elements whose properties agree with a Config, and loads it if none has.
// It stays loaded until release, which is to be called once and in place of its Close. If Device is a list, all are
// held, and the first is returned. The context bounds only the wait.
func HoldEngine(ctx context.Context, c engine.Config) (e *engine.Engine, release func(), err error) {
	lease, err := fleet.Acquire(tracker.WithDefaults(c))
	if err != nil {
		return nil, nil, err
	}
	release = func() { lease.Release()() }
	notes, err := lease.Await(ctx)
	if c.Notify != nil {
		for _, note := range notes {
			c.Notify(note)
		}
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return lease.Members[0].Engine, release, nil
}
