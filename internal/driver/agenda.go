package driver

import (
	"fmt"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

const (
	crowd    = 4  // frames waiting with commands, beyond which a live camera takes no more for now
	maxTasks = 16 // and beyond which late commands are refused, since each such frame is a copy

	maxStrides = 3 // frames between a prompt and the present that an object is tracked on
	minStride  = 100 * time.Millisecond
)

// An agenda decides which frame the model takes next.
type agenda struct {
	tasks   []task // in the order they came
	newest  *frame // to be taken when there is nothing else to do
	reached int64  // the number of the newest frame that has been taken

	behind    time.Duration // where the objects that were prompted last have got to
	strides   int           // that they have left
	waypoints []*frame      // for them, besides the history

	period, notBefore time.Duration // for the rate limit
}

// A task is a frame that cannot be skipped.
type task struct {
	*frame
	commands  []command.Command
	looks     []engine.Look
	waypoints []*frame
}

func (t *task) needs(f *frame) bool { return t.frame == f || slices.Contains(t.waypoints, f) }

// needs reports whether the model may yet be given a frame, even if it leaves the history.
func (a *agenda) needs(f *frame) bool {
	return a.newest == f || slices.Contains(a.waypoints, f) || slices.ContainsFunc(a.tasks, func(t task) bool { return t.needs(f) })
}

func (a *agenda) busy() bool { return len(a.tasks) > 0 || a.newest != nil || a.strides > 0 }

// add puts a command on the agenda.
func (a *agenda) add(f *frame, c command.Command) error {
	if n := len(a.tasks); n == 0 || a.tasks[n-1].frame != f {
		if n >= maxTasks {
			return fmt.Errorf("the model is behind, and commands for %d other frames of this camera are waiting for it", n)
		}
		a.tasks = append(a.tasks, task{frame: f})
	}
	t := &a.tasks[len(a.tasks)-1]
	if len(t.commands) >= command.MaxQueued+1 { // a queue's worth, and a seeds property
		return fmt.Errorf("the frame already has the limit of %d commands", command.MaxQueued)
	}
	t.commands = append(t.commands, c)
	return nil
}

// report puts a look's answer on the agenda.
func (a *agenda) report(f *frame, look engine.Look, waypoints []*frame) {
	a.tasks = append(a.tasks, task{frame: f, looks: []engine.Look{look}, waypoints: waypoints})
}

func (a *agenda) answers() (n int) {
	for _, t := range a.tasks {
		n += len(t.looks)
	}
	return n
}

// catchUp gives strides to the objects that have been prompted on a task.
func (a *agenda) catchUp(t task) {
	a.behind, a.strides, a.waypoints = t.Elapsed, maxStrides, t.waypoints
}

// insist makes sure that a frame is taken. The one before it is waited for no longer, if it is still here.
func (a *agenda) insist(f *frame) {
	a.newest = nil
	if f.Number > a.reached && !a.awaits(f) {
		a.newest, a.period = f, 0
	}
}

// propose has a frame taken unless a newer comes first. It returns the frame that will now never be taken, if any.
func (a *agenda) propose(f *frame, maxRate float64) (passed *frame) {
	if a.period = 0; maxRate > 0 {
		a.period = time.Duration(float64(time.Second) / maxRate)
	}
	a.notBefore = min(a.notBefore, f.Elapsed+a.period) // the limit may have been raised
	switch {
	case f.Number <= a.reached || a.awaits(f):
		passed, a.newest = a.newest, nil
	case f.Elapsed < a.notBefore:
		passed = f
	default:
		passed, a.newest = a.newest, f
	}
	return passed
}

func (a *agenda) awaits(f *frame) bool {
	return slices.ContainsFunc(a.tasks, func(t task) bool { return t.frame == f })
}

// next takes the next frame off the agenda. Pace is how far a live camera moves on during a step.
func (a *agenda) next(h *history, pace time.Duration) (t task, ok bool) {
	if !a.busy() {
		return t, false
	}
	goal := h.newest()
	if len(a.tasks) > 0 {
		goal = a.tasks[0].frame
	}
	switch f := a.stride(h, goal, pace); {
	case f != nil:
		return task{frame: f}, true
	case len(a.tasks) > 0:
		t = a.tasks[0]
		a.tasks = slices.Delete(a.tasks, 0, 1)
		if slices.ContainsFunc(t.commands, func(c command.Command) bool { return c.Op != command.Drop }) {
			a.catchUp(t)
		}
		return t, true
	case a.newest != nil:
		return task{frame: a.newest}, true
	}
	return t, false
}

// stride is a frame on the way from a prompt to the goal, if the way is long enough to need one. A stride must be
// longer than the time it takes, or the goal would only move further off.
func (a *agenda) stride(h *history, goal *frame, pace time.Duration) *frame {
	if a.strides == 0 {
		a.waypoints = nil
		return nil
	}
	length := max((goal.Elapsed-a.behind)/time.Duration(a.strides+1), minStride, 2*pace)
	frames := slices.DeleteFunc(slices.Clone(a.waypoints), func(f *frame) bool { return f.Number >= h.frames[0].Number })
	frames = append(frames, h.frames...)
	i := slices.IndexFunc(frames, func(f *frame) bool { return f.Elapsed >= a.behind+length })
	if i < 0 || goal.Elapsed-frames[i].Elapsed < length/2 {
		a.strides, a.waypoints = 0, nil
		return nil
	}
	a.behind, a.strides = frames[i].Elapsed, a.strides-1
	return frames[i]
}

// reach notes that a frame newer than any before is taken.
func (a *agenda) reach(f *frame) {
	a.reached = f.Number
	a.notBefore = max(a.notBefore+a.period, f.Elapsed+a.period/2) // a little slack, so that jitter costs no rate
	if a.newest != nil && a.newest.Number <= f.Number {
		a.newest = nil
	}
}

// ahead counts the new frames that are waiting to be taken.
func (a *agenda) ahead() (n int64) {
	reached := a.reached
	for _, t := range a.tasks {
		if t.Number > reached {
			n, reached = n+1, t.Number
		}
	}
	if a.newest != nil && a.newest.Number > reached {
		n++
	}
	return n
}

// clear empties the agenda, and returns the commands that were on it.
func (a *agenda) clear() (commands []command.Command) {
	for _, t := range a.tasks {
		commands = append(commands, t.commands...)
		for _, look := range t.looks {
			if look.Command != nil {
				commands = append(commands, *look.Command)
			}
		}
	}
	a.tasks, a.newest, a.strides, a.waypoints = nil, nil, 0, nil
	return commands
}
