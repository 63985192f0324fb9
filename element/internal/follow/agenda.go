package follow

import (
	"fmt"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

const (
	crowd      = 4  // frames waiting with commands, beyond which a live camera takes no more for now
	maxErrands = 16 // and beyond which late commands are refused, since each such frame is a copy

	maxStrides = 3 // frames between a prompt and the present that an object is tracked on
	minStride  = 100 * time.Millisecond
)

// An agenda decides which frame the model takes next.
type agenda struct {
	errands []errand // in the order they came
	newest  *shot    // to be taken when there is nothing else to do
	reached int64    // the number of the newest frame that has been taken

	behind    time.Duration // where the objects that were prompted last have got to
	strides   int           // that they have left
	waypoints []*shot       // for them, besides the history

	period, notBefore time.Duration // for the rate limit
}

// An errand is a frame that cannot be skipped.
type errand struct {
	*shot
	commands  []command.Command
	looks     []engine.Look
	waypoints []*shot
}

func (a *agenda) busy() bool { return len(a.errands) > 0 || a.newest != nil || a.strides > 0 }

// add puts a command on the agenda.
func (a *agenda) add(s *shot, c command.Command) error {
	if n := len(a.errands); n == 0 || a.errands[n-1].shot != s {
		if n >= maxErrands {
			return fmt.Errorf("the model is behind, and commands for %d other frames of this camera are waiting for it", n)
		}
		a.errands = append(a.errands, errand{shot: s})
	}
	e := &a.errands[len(a.errands)-1]
	if len(e.commands) >= command.MaxQueued+1 { // a queue's worth, and a seeds property
		return fmt.Errorf("the frame already has the limit of %d commands", command.MaxQueued)
	}
	e.commands = append(e.commands, c)
	return nil
}

// report puts a look's answer on the agenda.
func (a *agenda) report(s *shot, look engine.Look, waypoints []*shot) {
	a.errands = append(a.errands, errand{shot: s, looks: []engine.Look{look}, waypoints: waypoints})
}

func (a *agenda) answers() (n int) {
	for _, e := range a.errands {
		n += len(e.looks)
	}
	return n
}

// catchUp gives strides to the objects that have been prompted on an errand.
func (a *agenda) catchUp(e errand) {
	a.behind, a.strides, a.waypoints = e.Elapsed, maxStrides, e.waypoints
}

// insist makes sure that a frame is taken. The one before it is waited for no longer, if it is still here.
func (a *agenda) insist(s *shot) {
	a.newest = nil
	if s.Number > a.reached && !a.awaits(s) {
		a.newest, a.period = s, 0
	}
}

// propose has a frame taken unless a newer comes first. It returns the frame that will now never be taken, if any.
func (a *agenda) propose(s *shot, maxRate float64) (passed *shot) {
	if a.period = 0; maxRate > 0 {
		a.period = time.Duration(float64(time.Second) / maxRate)
	}
	a.notBefore = min(a.notBefore, s.Elapsed+a.period) // the limit may have been raised
	switch {
	case s.Number <= a.reached || a.awaits(s):
		passed, a.newest = a.newest, nil
	case s.Elapsed < a.notBefore:
		passed = s
	default:
		passed, a.newest = a.newest, s
	}
	return passed
}

func (a *agenda) awaits(s *shot) bool {
	return slices.ContainsFunc(a.errands, func(e errand) bool { return e.shot == s })
}

// next takes the next frame off the agenda. Pace is how far a live camera moves on during a step.
func (a *agenda) next(h *history, pace time.Duration) (e errand, ok bool) {
	if !a.busy() {
		return e, false
	}
	goal := h.newest()
	if len(a.errands) > 0 {
		goal = a.errands[0].shot
	}
	switch s := a.stride(h, goal, pace); {
	case s != nil:
		return errand{shot: s}, true
	case len(a.errands) > 0:
		e = a.errands[0]
		a.errands = slices.Delete(a.errands, 0, 1)
		if slices.ContainsFunc(e.commands, func(c command.Command) bool { return c.Op != command.Drop }) {
			a.catchUp(e)
		}
		return e, true
	case a.newest != nil:
		return errand{shot: a.newest}, true
	}
	return e, false
}

// stride is a frame on the way from a prompt to the goal, if the way is long enough to need one. A stride must be
// longer than the time it takes, or the goal would only move further off.
func (a *agenda) stride(h *history, goal *shot, pace time.Duration) *shot {
	if a.strides == 0 {
		a.waypoints = nil
		return nil
	}
	length := max((goal.Elapsed-a.behind)/time.Duration(a.strides+1), minStride, 2*pace)
	shots := slices.DeleteFunc(slices.Clone(a.waypoints), func(s *shot) bool { return s.Number >= h.shots[0].Number })
	shots = append(shots, h.shots...)
	i := slices.IndexFunc(shots, func(s *shot) bool { return s.Elapsed >= a.behind+length })
	if i < 0 || goal.Elapsed-shots[i].Elapsed < length/2 {
		a.strides, a.waypoints = 0, nil
		return nil
	}
	a.behind, a.strides = shots[i].Elapsed, a.strides-1
	return shots[i]
}

// reach notes that a frame newer than any before is taken.
func (a *agenda) reach(s *shot) {
	a.reached = s.Number
	a.notBefore = max(a.notBefore+a.period, s.Elapsed+a.period/2) // a little slack, so that jitter costs no rate
	if a.newest != nil && a.newest.Number <= s.Number {
		a.newest = nil
	}
}

// ahead counts the new frames that are waiting to be taken.
func (a *agenda) ahead() (n int64) {
	reached := a.reached
	for _, e := range a.errands {
		if e.Number > reached {
			n, reached = n+1, e.Number
		}
	}
	if a.newest != nil && a.newest.Number > reached {
		n++
	}
	return n
}

// clear empties the agenda, and returns the commands that were on it.
func (a *agenda) clear() (commands []command.Command) {
	for _, e := range a.errands {
		commands = append(commands, e.commands...)
		for _, look := range e.looks {
			if look.Command != nil {
				commands = append(commands, *look.Command)
			}
		}
	}
	a.errands, a.newest, a.strides, a.waypoints = nil, nil, 0, nil
	return commands
}
