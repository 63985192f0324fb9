// Package dispatch gets each command to the right camera on the right frame, or refuses it. It knows nothing of
// GStreamer.
package dispatch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"masktrack/engine/command"
)

// maxEarlyRefusals bounds the malformed lines that are kept to be reported when a run starts.
const maxEarlyRefusals = 1000

// ErrEnded refuses a command that is still waiting at the end of its stream.
var ErrEnded = errors.New("the camera's stream ended before this command's frame")

var (
	errReleased = errors.New("the camera was removed before this command's frame")
	errStopped  = errors.New("the element stopped before this command's frame")
)

// A Desk routes an element's commands to its cameras. Every command leaves it exactly once: from Camera.Due, or as
// one of the refusals that its methods return for the caller to announce. The zero Desk is ready to use, and safe
// for concurrent use.
//
// Pipelines make their pads late, so a command for a camera that is not there is held until the rig has settled:
// until the element is playing with a camera, or all of its cameras have ended.
type Desk struct {
	mu      sync.Mutex
	cameras []*Camera
	held    command.Queue   // not yet routed
	early   []command.Event // refusals from before the run, when nobody was listening

	running, playing, settled bool
	lastFinished              bool // the camera removed last had finished
}

// Check returns an error if a camera's settings are malformed, or if two cameras have one name.
func (d *Desk) Check() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.cameras {
		if _, err := c.check(); err != nil {
			return err
		}
	}
	return nil
}

// Start begins a run.
func (d *Desk) Start() (refusals []command.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	refusals, d.early, d.running = d.early, nil, true
	return refusals
}

// Play notes that the element has reached PLAYING.
func (d *Desk) Play() (refusals []command.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.playing = true
	return d.routeHeld()
}

// Stop ends a run. The cameras stay, and the next run finds them as new.
func (d *Desk) Stop() (refusals []command.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settled = true
	refusals = d.routeHeld()
	for _, c := range d.cameras {
		refusals = append(refusals, refuse(c.queue.Drain(), errStopped)...)
		c.progress = progress{}
	}
	d.running, d.playing, d.settled, d.lastFinished = false, false, false, false
	return refusals
}

// Submit takes what a command.Reader emits, at any time.
func (d *Desk) Submit(c command.Command, malformed error) (refusals []command.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.playing && !d.settled && len(d.cameras) > 0 {
		refusals = d.routeHeld()
	}
	err := malformed
	if to, _ := d.find(c.Camera); err == nil && (d.settled || to != nil && to.frames > 0) {
		// A camera that has had a frame has been given all that was held for it, so this keeps the order.
		return append(refusals, d.route(c)...)
	}
	if err == nil {
		err = d.held.Add(c)
	}
	switch {
	case err == nil:
		return nil
	case !d.running && len(d.early) < maxEarlyRefusals:
		d.early = append(d.early, c.Reply(err))
		return nil
	}
	return append(refusals, c.Reply(err))
}

// Finished reports whether the cameras have all finished. With none, it reports whether the last to go had.
func (d *Desk) Finished() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.allReached(finished) || len(d.cameras) == 0 && d.lastFinished
}

func (d *Desk) allReached(p phase) bool {
	return len(d.cameras) > 0 && !slices.ContainsFunc(d.cameras, func(c *Camera) bool { return c.phase < p })
}

// routeHeld moves the held commands to their cameras' queues, in the order they arrived.
func (d *Desk) routeHeld() (refusals []command.Event) {
	d.settled = d.settled || d.playing && len(d.cameras) > 0 || d.allReached(ended)
	for _, cmd := range d.held.Drain() {
		refusals = append(refusals, d.route(cmd)...)
	}
	return refusals
}

func (d *Desk) route(cmd command.Command) (refusals []command.Event) {
	c, err := d.find(cmd.Camera)
	switch {
	case err == nil:
		cmd.Camera = c.name()
		err = c.add(cmd)
	case !d.settled && (cmd.Camera != "" || len(d.cameras) == 0):
		err = d.held.Add(cmd)
	}
	if err != nil {
		return []command.Event{cmd.Reply(err)}
	}
	return nil
}

// Find returns the camera that a command with that name would go to, or nil.
func (d *Desk) Find(name string) *Camera {
	d.mu.Lock()
	defer d.mu.Unlock()
	c, _ := d.find(name)
	return c
}

// find returns the oldest camera of a name, or the only camera when the name is empty.
func (d *Desk) find(name string) (*Camera, error) {
	for _, c := range d.cameras {
		if c.name() == name || name == "" && len(d.cameras) == 1 {
			return c, nil
		}
	}
	if len(d.cameras) == 0 {
		return nil, errors.New("the element has no cameras")
	}
	if name == "" {
		return nil, fmt.Errorf(`"camera" is needed to choose among %s`, d.names())
	}
	return nil, fmt.Errorf("unknown camera %.80q; the element has %s", name, d.names())
}

// names lists the first few cameras for a message.
func (d *Desk) names() string {
	const most = 8
	var names []string
	for _, c := range d.cameras[:min(len(d.cameras), most)] {
		names = append(names, strconv.Quote(c.name()))
	}
	if more := len(d.cameras) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func refuse(commands []command.Command, cause error) (refusals []command.Event) {
	for _, c := range commands {
		refusals = append(refusals, c.Reply(cause))
	}
	return refusals
}
