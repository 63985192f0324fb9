// Package track runs many inputs through one engine, and leaves their results in a folder: a recording's whole or not at
// all, and a camera's as they come. It also makes outputs from results that are there already.
package track

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/zones"
)

// Options say what to do with the inputs.
type Options struct {
	Engine engine.Config // its MaxObjects must be set
	Camera engine.Options
	Finding

	Commands     []command.Command // for every input
	CommandsFile string            // has more, each for the input that it names as its camera, or for all
	Click        bool              // ask in a window for the seeds of new inputs, and for corrections to tracked ones
	SeedFrame    int64             // the frame that the window opens on

	// Brief, if set, is the only source of commands. It is told the name of each input's outputs, and may refuse the input.
	Brief func(in footage.Input, name string) ([]command.Command, error)

	Both   bool  // also track backwards from each seed
	Frames int64 // if set, only so many of each input are read

	Zones zones.Layout // must be valid

	Output   string
	Formats  []export.Format
	Interval time.Duration // between an overlay's frames, where they have no time of their own

	Jobs   int // how many inputs are open at once, beside the live ones
	Memory int // bytes of frames that all of them together may hold, to go backwards

	// These are called one at a time.
	Progress func(Progress)
	Ended    func(Outcome)
	Away     func(input, why string) // a camera has no video, and is being connected to again
}

// A State says what became of an input.
type State string

// The states.
const (
	Done        State = "done"
	Skipped     State = "skipped" // an earlier run finished it
	Refused     State = "refused" // its outputs are written, but some commands were refused
	Cut         State = "cut"     // its file is cut short or damaged; its outputs are of the frames that are there
	Failed      State = "failed"
	Interrupted State = "stopped"
)

// An Outcome is what became of an input.
type Outcome struct {
	Input  string
	State  State
	Frames int64
	Files  []string // in the output folder
	Notes  []string // the refusals, the cause of failure, and anything else that the user should know
}

// Run tracks the inputs, which are paths and addresses. One that fails does not stop the others; an error is about them
// all. The end of ctx completes the outputs of live inputs, and abandons those of other unfinished ones.
func Run(ctx context.Context, inputs []string, o Options) ([]Outcome, error) {
	store, err := openStore(o.Output, false)
	if err != nil {
		return nil, err
	}
	defer store.close()
	r := &run{Options: o, store: store}
	defer func() {
		if r.engine != nil {
			r.engine.Close()
		}
		if r.finder != nil {
			r.finder.Close()
		}
	}()
	jobs, err := r.plan(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err := r.checkLive(jobs); err != nil {
		return nil, err
	}
	replayed := func(j *job) bool { return j.from != nil }
	r.work(ctx, slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !replayed(j) }))
	jobs = slices.DeleteFunc(jobs, replayed)
	if err := r.openFinder(ctx, jobs); err != nil && ctx.Err() == nil {
		return nil, err
	}
	for _, group := range bySearch(jobs) {
		if err := r.openEngine(ctx, group[0].search); err != nil && ctx.Err() == nil {
			return nil, err
		}
		r.work(ctx, group)
	}
	return r.outcomes, nil
}

type run struct {
	Options
	store  *store
	engine *engine.Engine // nil until it is needed
	opened string         // the engine's search
	finder *sharedFinder  // nil unless it is needed

	mu       sync.Mutex
	progress Progress
	outcomes []Outcome
}

// openEngine replaces an engine that has another search, so that only one is in memory.
func (r *run) openEngine(ctx context.Context, search string) (err error) {
	if r.engine != nil {
		if r.opened == search {
			return nil
		}
		r.engine.Close()
	}
	config := r.Engine
	config.Search, r.opened = search, search
	r.engine, err = engine.Open(ctx, config)
	return err
}

// bySearch groups the jobs that can share an engine. Still pictures come first, since a live input never ends.
func bySearch(jobs []*job) [][]*job {
	var stills, others []*job
	for _, j := range jobs {
		if j.search != j.Engine.Search {
			stills = append(stills, j)
		} else {
			others = append(others, j)
		}
	}
	return slices.DeleteFunc([][]*job{stills, others}, func(group []*job) bool { return len(group) == 0 })
}

// checkLive refuses a run in which an input would wait for ever for the objects that live ones hold.
func (r *run) checkLive(jobs []*job) error {
	var live, largest int
	for _, j := range jobs {
		if j.Kind == footage.Live {
			live += j.slots
		} else {
			largest = max(largest, j.slots)
		}
	}
	if live+largest > r.Engine.MaxObjects {
		return fmt.Errorf("live inputs keep their objects to the end, so this run needs --max-objects %d", live+largest)
	}
	return nil
}

// work starts the live inputs, and then each of the others once there is room for it and for all its objects.
func (r *run) work(ctx context.Context, jobs []*job) {
	isLive := func(j *job) bool { return j.Kind == footage.Live }
	recorded := slices.DeleteFunc(slices.Clone(jobs), isLive)
	live := slices.DeleteFunc(jobs, func(j *job) bool { return !isLive(j) })
	memory := r.Memory / max(1, min(r.Jobs, len(recorded)))
	places, slots := semaphore.NewWeighted(int64(r.Jobs+len(live))), semaphore.NewWeighted(int64(r.Engine.MaxObjects))
	var running sync.WaitGroup
	for _, j := range slices.Concat(live, recorded) {
		if err := errors.Join(places.Acquire(ctx, 1), slots.Acquire(ctx, int64(j.slots))); err != nil {
			r.end(j, ctx.Err())
			continue
		}
		running.Go(func() {
			defer places.Release(1)
			defer slots.Release(int64(j.slots))
			err := j.do(ctx, memory)
			r.advance(j, 0, 1)
			r.end(j, err)
		})
	}
	running.Wait()
}
