package track

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// Finding says what every input is searched for, and who answers that and its find commands.
type Finding struct {
	Finder     engine.FinderConfig
	Follow     []string
	Confidence float32
	Every      time.Duration // between the looks for Follow
}

// finds reports whether a job needs the finder.
func (j *job) finds() bool {
	return len(j.Follow) > 0 || slices.ContainsFunc(j.commands, func(c command.Command) bool { return c.Op == command.Find })
}

// openFinder opens the finder, if any job needs it.
func (r *run) openFinder(ctx context.Context, jobs []*job) (err error) {
	if slices.ContainsFunc(jobs, (*job).finds) {
		r.turns = semaphore.NewWeighted(int64(r.Finder.Lanes()))
		r.finder, err = engine.OpenFinder(ctx, r.Finder)
	}
	return err
}

// A lookout takes an input's looks, each while its frame waits.
type lookout struct {
	*job
	pts, elapsed, due time.Duration
	full              bool // that the slots have run out has been noted
}

// look times a frame, turns its finds into Looks, and adds follow's if one is due.
func (l *lookout) look(ctx context.Context, f engine.Frame) (engine.Frame, error) {
	switch {
	case f.Number == 0:
	case l.pts != mask.NoPTS && f.PTS > l.pts:
		l.elapsed += f.PTS - l.pts
	default:
		l.elapsed += l.Interval
	}
	commands := f.Commands
	l.pts, f.Elapsed, f.Commands = f.PTS, l.elapsed, nil
	for _, c := range commands {
		if c.Op != command.Find {
			f.Commands = append(f.Commands, c)
			continue
		}
		phrases, _ := command.Phrases("text", c.Text) // it has been validated
		switch seen, err := l.ask(ctx, f, phrases, float32(c.Confidence), false); {
		case ctx.Err() != nil:
			return f, ctx.Err()
		case err != nil:
			l.hear(c.Reply(err))
		default:
			f.Looks = append(f.Looks, engine.Look{Sighting: seen, Command: &c})
		}
	}
	if len(l.Follow) == 0 || l.elapsed < l.due {
		return f, nil
	}
	seen, err := l.ask(ctx, f, l.Follow, 0, true)
	l.due, f.Looks = l.elapsed+l.Every, append(f.Looks, engine.Look{Sighting: seen})
	return f, err
}

// ask waits for a turn first, so that the wait does not count towards the finder's time-out.
func (l *lookout) ask(ctx context.Context, f engine.Frame, phrases []string, confidence float32, following bool) (engine.Sighting, error) {
	if err := l.turns.Acquire(ctx, 1); err != nil {
		return engine.Sighting{}, err
	}
	defer l.turns.Release(1)
	return l.finder.Find(ctx, engine.Query{
		Picture: f.Picture, Size: image.Pt(f.Width, f.Height), Phrases: phrases, Confidence: cmp.Or(confidence, l.Confidence),
		Following: following,
	})
}

// review notes the first object that follow had no slot for. The input then counts as unfinished.
func (l *lookout) review(r engine.Result) {
	if r.Full != nil && !l.full {
		l.full, l.refused = true, true
		l.notes = append(l.notes, fmt.Sprintf("from frame %d, not all that --follow finds is tracked: raise --max-objects, or lower --jobs", r.Frame.Number))
	}
}
