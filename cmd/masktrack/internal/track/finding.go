package track

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/driver"
)

// Finding says what every input is searched for, and who answers that and its find commands.
type Finding struct {
	Finder     engine.FinderConfig
	Follow     []string
	Confidence float32
	Every      time.Duration // between the looks for Follow
	Privacy    driver.Privacy
	LookBack   time.Duration // how far back what they start is traced
}

// finds reports whether a job needs the finder.
func (j *job) finds() bool {
	return len(j.Follow) > 0 || slices.ContainsFunc(j.commands, func(c command.Command) bool { return c.Op == command.Find })
}

// openFinder opens the finder, if any job needs it.
func (r *run) openFinder(ctx context.Context, jobs []*job) error {
	if !slices.ContainsFunc(jobs, (*job).finds) {
		return nil
	}
	finder, err := engine.OpenFinder(ctx, r.Finder)
	if err == nil {
		r.finder = &sharedFinder{finder, semaphore.NewWeighted(int64(r.Finder.LanesOf(finder)))}
	}
	return err
}

// finding is what the driver looks for on the way forwards.
func (j *job) finding() driver.Finding {
	if !j.finds() {
		return driver.Finding{Privacy: j.Privacy}
	}
	return driver.Finding{Finder: j.finder, Follow: j.Follow, Confidence: j.Confidence, Interval: j.Every, LookBack: j.LookBack, Privacy: j.Privacy}
}

// A sharedFinder is one at which a run's inputs take turns.
type sharedFinder struct {
	engine.Finder
	turns *semaphore.Weighted
}

// Find implements driver.Finder. The wait for a turn does not count towards the finder's time-out.
func (f *sharedFinder) Find(ctx context.Context, _ bool, phrases []string, ask func() engine.Query) (engine.Sighting, error) {
	if err := engine.LoadFinder(ctx, f.Finder, phrases); err != nil {
		return engine.Sighting{}, err
	}
	if err := f.turns.Acquire(ctx, 1); err != nil {
		return engine.Sighting{}, err
	}
	defer f.turns.Release(1)
	return f.Finder.Find(ctx, ask())
}
