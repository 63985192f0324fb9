// Package follow takes one camera's frames and commands through the model, on a goroutine of its own, so that neither
// video nor commands depend on the other's pace. It knows nothing of GStreamer.
//
// Each frame is copied into a history, from which the model reads and on which late commands act. In return the caller
// gets a Ticket, for the result that the frame is to leave with.
package follow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
)

// A Model is an *engine.Camera.
type Model interface {
	Track(context.Context, engine.Frame) (engine.Result, error)
	Retrace(context.Context, []int, []engine.Past) error
	TakeTurns(context.Context, func() bool) error
	SetOptions(engine.Options)
	Close()
}

// A Host is what a Follower needs of its element. It is called with no lock held, and never while other cameras wait.
type Host interface {
	// Open waits until the model is loaded.
	Open(context.Context) (Model, error)
	Announce([]command.Event)
	// Warn reports what keeps follow from starting objects.
	Warn(error)
	// Fail reports the error that has stopped the Follower.
	Fail(error)
}

// Settings come with each frame, so they may change at any time.
type Settings struct {
	engine.Options
	Finding
	History      time.Duration // how far back copies are kept
	HistoryBytes int

	Realtime bool // frames may be skipped; the rest applies only then
	Latency  time.Duration
	Room     int // how many frames may be waiting for their masks
	MaxAge   time.Duration
	MaxRate  float64 // frames a second, or 0
}

// A Frame is a picture, and when it is from.
type Frame struct {
	Number  int64
	PTS     time.Duration // or mask.NoPTS
	Running time.Duration // its running time, or mask.NoPTS
	Elapsed time.Duration // on a clock that never jumps
	UTC     time.Time
	Arrived time.Time
	Fresh   bool // it follows a flush or starts a stream, so earlier masks say nothing about it
	Source  scale.Source

	Detections []engine.Detection // those that came with it
}

// ErrStopped is a Ticket's error once the Host has been told of a failure.
var ErrStopped = errors.New("tracking has stopped")

// A Follower is safe for concurrent use, though frames must come from one goroutine at a time.
type Follower struct {
	name   string
	host   Host
	ctx    context.Context
	cancel context.CancelCauseFunc
	scouts sync.WaitGroup // the goroutines that wait for the finder
	wake   chan struct{}
	done   chan struct{}
	scaler scale.Scaler // the goroutine's

	mu         sync.Mutex
	settings   Settings
	model      Model // nil until it is loaded
	stopped    bool
	history    history
	agenda     agenda
	watch      watch
	running    *step       // from when it is chosen until its events are announced
	empty      bool        // there are no objects
	latest     result      // of the newest frame that has been tracked
	tickets    []*Ticket   // not yet collected, the oldest first
	departed   *shot       // the latest to be collected
	departures []departure // of its take, up to it
	counts     Counts
}

// Start begins following a camera of that name.
func Start(name string, host Host) *Follower {
	ctx, cancel := context.WithCancelCause(context.Background())
	f := &Follower{
		name: name, host: host, ctx: ctx, cancel: cancel, wake: make(chan struct{}, 1), done: make(chan struct{}),
		agenda: agenda{reached: -1}, empty: true,
	}
	go f.work(ctx)
	return f
}

// Admit copies a frame. Pass the Ticket to Offer next.
func (f *Follower) Admit(frame Frame, settings Settings) *Ticket {
	f.mu.Lock()
	store := f.history.takeSpare()
	f.mu.Unlock()
	s := &shot{Frame: frame, finding: settings.Finding}
	s.Source, s.store = frame.Source.Copy(store)

	f.mu.Lock()
	defer f.mu.Unlock()
	f.settings = settings
	f.history.add(s, settings.History+settings.LookBack, settings.HistoryBytes, f.needs)
	for _, t := range f.watch.trips {
		t.pass(s)
	}
	f.counts.Frames++
	return f.issue(s)
}

// needs reports whether a shot's pixels may yet be read.
func (f *Follower) needs(s *shot) bool {
	return s.kept || f.running != nil && f.running.shot == s || f.agenda.newest == s || f.agenda.awaits(s) || f.watch.pending == s ||
		s.finding.LookBack > 0 && slices.ContainsFunc(f.tickets, func(t *Ticket) bool { return t.shot == s })
}

// Crowded reports whether the model is so far behind with commands that more should wait for a later frame.
func (f *Follower) Crowded() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.settings.Realtime && len(f.agenda.errands) >= crowd
}

// Offer gives the model a frame, with the commands that have come due by it.
func (f *Follower) Offer(t *Ticket, commands []command.Command) (refusals []command.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range commands {
		if err := f.order(c); err != nil {
			refusals = append(refusals, c.Reply(err))
		}
	}
	s := t.shot
	f.plan(s)
	switch {
	case f.stopped:
		t.settle()
	case f.model != nil && f.empty && f.running == nil && !f.agenda.busy() && !s.look && f.watch.pending == nil:
		f.agenda.reach(s)
		f.publish(s, nil)
	case !t.realtime:
		f.agenda.insist(s)
	default:
		f.settle(f.agenda.propose(s, f.settings.MaxRate))
		if f.model == nil {
			t.settle()
		}
	}
	f.nudge()
	return refusals
}

// Recall takes a command for a frame that has already been admitted.
func (f *Follower) Recall(c command.Command) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.nudge()
	return f.order(c)
}

func (f *Follower) order(c command.Command) error {
	if f.stopped {
		return ErrStopped
	}
	s, err := f.history.meant(c)
	switch {
	case err != nil:
		return err
	case c.Op == command.Find && s.finding.Finder == nil:
		s = f.history.detected(s)
	case c.Op == command.Find && f.settings.Realtime:
		return f.send(s, c)
	}
	return f.agenda.add(s, c)
}

func (f *Follower) nudge() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Rest gives up all the work in hand, and returns once every command has been answered. The objects stay. It does not
// wait for the model.
func (f *Follower) Rest(ctx context.Context, why error) {
	f.mu.Lock()
	refusals, running := f.abandon(why), f.running
	var ends []chan struct{}
	for _, t := range f.watch.trips {
		ends = append(ends, t.done)
	}
	f.mu.Unlock()
	f.host.Announce(refusals)
	if running != nil {
		running.cancel(why)
		ends = append(ends, running.done)
	}
	for _, end := range ends {
		select {
		case <-end:
		case <-ctx.Done():
		}
	}
}

func (f *Follower) abandon(why error) (refusals []command.Event) {
	for _, c := range f.agenda.clear() {
		refusals = append(refusals, c.Reply(why))
	}
	for _, t := range f.tickets {
		t.settle()
	}
	for _, t := range f.watch.trips {
		t.cancel(why)
	}
	if f.watch.pending = nil; len(f.history.shots) > 0 {
		f.history.newest().looked = true
	}
	return refusals
}

// Close frees the camera's objects at once, and ends the goroutine, which refuses the commands that are left.
func (f *Follower) Close() {
	f.cancel(errClosed)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.model != nil {
		f.model.Close()
	}
}

// Done is closed when the Host will be called no more.
func (f *Follower) Done() <-chan struct{} { return f.done }

// Counts are what has become of a camera's frames so far.
type Counts struct {
	Frames, Tracked, Skipped int64
	Left, WithMasks          int64         // frames that have been collected, and those of them that were not stale
	Delay, Age               time.Duration // the sums over each of those two
}

// Status returns the counts, and the latest objects.
func (f *Follower) Status() (Counts, []mask.Object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	counts := f.counts
	counts.Skipped = counts.Frames - counts.Tracked - f.agenda.ahead()
	if f.running != nil && !f.running.late {
		counts.Skipped--
	}
	return counts, f.latest.objects
}
