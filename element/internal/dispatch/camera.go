package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// Settings are what the user says about a camera.
type Settings struct {
	Name  string
	Seeds string // as command.ParseSeeds reads them
}

// A Camera is one camera's place at a Desk.
type Camera struct {
	desk     *Desk
	label    string
	settings func() Settings
	progress
}

// progress is the part of a Camera that lasts for one run.
type progress struct {
	fixedName string // the name from Begin on
	recall    func(command.Command) error
	seeds     []command.Command
	queue     command.Queue
	frames    int64         // that have been due
	endPTS    time.Duration // just past the latest of those that had a timestamp
	phase     phase
}

type phase int

const (
	open     phase = iota
	ended          // it takes only commands for frames that have gone by
	finished       // and its last refusals have been announced
)

// Add gives a camera a place. Errors call it by label. Its settings may change until Begin, and are read with the
// Desk locked.
func (d *Desk) Add(label string, settings func() Settings) *Camera {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := &Camera{desk: d, label: label, settings: settings}
	d.cameras = append(d.cameras, c)
	return c
}

// Remove takes the camera away from its Desk.
func (c *Camera) Remove() (refusals []command.Event) {
	d := c.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cameras = slices.DeleteFunc(d.cameras, func(other *Camera) bool { return other == c })
	d.lastFinished = c.phase == finished
	refusals = refuse(c.queue.Drain(), errReleased)
	if d.running {
		refusals = append(refusals, d.routeHeld()...)
	}
	return refusals
}

// Begin checks the camera's settings and fixes them for the run. Call it before the first Due. From then on,
// recall is offered the commands whose frames have gone by, with the Desk locked.
func (c *Camera) Begin(recall func(command.Command) error) (name string, err error) {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	if c.seeds, err = c.check(); err != nil {
		return "", err
	}
	c.fixedName, c.recall = c.name(), recall
	return c.fixedName, nil
}

// Due returns the commands to carry out on a frame. On the first frame the seeds lead them.
func (c *Camera) Due(frame int64, pts time.Duration) (commands []command.Command, refusals []command.Event) {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	refusals, c.frames = c.desk.routeHeld(), frame+1
	if pts != mask.NoPTS {
		c.endPTS = pts + 1
	}
	commands, c.seeds = append(c.seeds, c.queue.Due(frame, pts)...), nil
	return commands, refusals
}

// End refuses the commands that are waiting, and those for later frames that come before Reopen. Announce the refusals, then Finish.
func (c *Camera) End() (refusals []command.Event) {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	c.phase = ended
	return append(refuse(c.queue.Drain(), ErrEnded), c.desk.routeHeld()...)
}

// Finish notes that the camera has nothing more to say.
func (c *Camera) Finish() {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	c.phase = finished
}

// Reopen readies the camera for a new stream, which may start at any pts. Waiting commands go on waiting.
func (c *Camera) Reopen() (refusals []command.Event) {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	c.phase, c.endPTS = open, 0
	for _, cmd := range c.queue.Drain() {
		if err := c.queue.Add(cmd); err != nil {
			refusals = append(refusals, cmd.Reply(err))
		}
	}
	return refusals
}

// Name is the camera's name.
func (c *Camera) Name() string {
	c.desk.mu.Lock()
	defer c.desk.mu.Unlock()
	return c.name()
}

func (c *Camera) name() string { return cmp.Or(c.fixedName, c.settings().Name) }

func (c *Camera) add(cmd command.Command) error {
	if c.phase != open {
		if cmd.Frame != nil && *cmd.Frame < c.frames || cmd.PTS != nil && *cmd.PTS < c.endPTS {
			return c.recall(cmd)
		}
		return ErrEnded
	}
	err := c.queue.Add(cmd)
	if errors.Is(err, command.ErrGoneBy) {
		return c.recall(cmd)
	}
	return err
}

// check validates the camera's settings, and returns its seeds.
func (c *Camera) check() ([]command.Command, error) {
	name := c.name()
	if name == "" || len(name) > command.MaxNameBytes {
		return nil, fmt.Errorf("%s::camera must have 1 to %d bytes", c.label, command.MaxNameBytes)
	}
	for _, other := range c.desk.cameras {
		if other != c && other.name() == name {
			return nil, fmt.Errorf("%s and %s are both camera %q; give each its own name", c.label, other.label, name)
		}
	}
	seeds, err := command.ParseSeeds(c.settings().Seeds)
	if err != nil {
		return nil, fmt.Errorf("%s::seeds: %w", c.label, err)
	}
	for i := range seeds {
		seeds[i].Camera, seeds[i].Origin.Source = name, c.label+"::seeds"
	}
	return seeds, nil
}
