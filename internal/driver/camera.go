package driver

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// inboxSize lets a video's thread leave a frame and go on, without waiting for the loop to be scheduled.
const inboxSize = 16

// A Camera is safe for concurrent use, though frames must come from one goroutine at a time.
type Camera struct {
	name   string
	host   Host
	ctx    context.Context
	cancel context.CancelCauseFunc
	model  atomic.Pointer[Model] // nil until it is loaded
	memory engine.FinderMemory   // of the regular looks
	looks  sync.WaitGroup        // the goroutines that wait for the finder

	inbox   chan envelope
	inboxMu sync.RWMutex // lets the inbox be closed while others send to it
	shut    bool

	// The loop writes these, and others read them.
	wake    chan bool     // there is work for the model, in realtime or not
	crowded atomic.Bool   // the model is so far behind with commands that more should wait for a later frame
	stopped chan struct{} // closed when no more is tracked
	done    chan struct{} // closed when the loop has ended
	last    status        // as it was then
}

// Start begins driving a camera of that name. Close it in the end.
func Start(name string, host Host) *Camera {
	c := &Camera{
		name: name, host: host, inbox: make(chan envelope, inboxSize),
		wake: make(chan bool, 1), stopped: make(chan struct{}), done: make(chan struct{}),
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	go newState(c).loop()
	go c.work()
	return c
}

// Submit takes over a frame's Picture. It then calls due for the commands that have come due by that frame, unless they
// had better wait for a later one. From that call on, Recall knows the frame.
func (c *Camera) Submit(f Frame, settings Settings, due func() []command.Command) *Ticket {
	t := newTicket(c, &frame{Frame: f, size: f.Picture.Size(), bytes: f.Picture.Bytes(), finding: settings.Finding, memory: &c.memory}, settings)
	t.frame.pooled, _ = f.Picture.(Pooled)
	t.frame.glance = glanceAt(f.Picture, settings.Finding)
	t.frame.bytes += t.frame.glance.Bytes()
	if !c.post(frameCame{t, settings}) {
		f.Picture.Release()
	}
	m := &commandsCame{ticket: t}
	if !c.crowded.Load() {
		m.commands = due()
	}
	if len(m.commands) == 0 {
		c.post(m)
		return t
	}
	if !c.call(m) {
		m.refusals = refuse(m.commands, ErrStopped)
	}
	c.host.Announce(m.refusals)
	return t
}

// Recall takes a command for a frame that has already been submitted.
func (c *Camera) Recall(cmd command.Command) error {
	m := &recall{command: cmd, err: ErrStopped}
	c.call(m)
	return m.err
}

// Rest gives up all the work in hand, and returns once every command has been answered. The objects stay. It does not
// wait for the model.
func (c *Camera) Rest(ctx context.Context, why error) {
	m := &rest{why: why}
	c.call(m)
	c.host.Announce(m.refusals)
	if m.running != nil {
		m.running.cancel(why)
	}
	for _, end := range m.ends {
		select {
		case <-end:
		case <-ctx.Done():
		}
	}
}

// Status returns the counts, and the latest objects.
func (c *Camera) Status() (Counts, []mask.Object) {
	m := new(status)
	if !c.call(m) {
		<-c.done
		m = &c.last
	}
	return m.counts, m.objects
}

// Shown returns the result of the latest frame that has left and is due by a running time. If none is, it is that of
// the latest to leave. A frame that is no longer in the history has its own number, and the rest of the latest's.
func (c *Camera) Shown(now time.Duration) (mask.Frame, bool) {
	m := &shown{now: now}
	c.call(m)
	return m.result, m.ok
}

// Flushed notes that no frame is on show until the next has left.
func (c *Camera) Flushed() { c.post(flushed{}) }

// Close frees the camera's objects at once, and ends the goroutines, which refuse the commands that are left.
func (c *Camera) Close() {
	c.cancel(errClosed)
	if model := c.model.Load(); model != nil {
		(*model).Close()
	}
}

// Done is closed when the Host will be called no more, and every Picture has been released.
func (c *Camera) Done() <-chan struct{} { return c.done }

// An envelope carries a message to the loop.
type envelope struct {
	message any
	handled chan struct{} // if the sender waits
}

// post leaves a message for the loop, and reports whether that is still there to handle it.
func (c *Camera) post(message any) bool { return c.send(envelope{message: message}) }

// call is post, and waits for the loop to fill in the message's answer.
func (c *Camera) call(message any) bool {
	e := envelope{message, make(chan struct{})}
	if !c.send(e) {
		return false
	}
	<-e.handled
	return true
}

func (c *Camera) send(e envelope) bool {
	c.inboxMu.RLock()
	defer c.inboxMu.RUnlock()
	if !c.shut {
		c.inbox <- e
	}
	return !c.shut
}

// shutInbox ends the loop, once it has handled all that was sent.
func (c *Camera) shutInbox() {
	c.inboxMu.Lock()
	defer c.inboxMu.Unlock()
	c.shut = true
	close(c.inbox)
}

// contain is deferred by each goroutine, so that a panic stops one camera and not the process.
func (c *Camera) contain() {
	if cause := recover(); cause != nil {
		c.cancel(fmt.Errorf("internal error in masktrack: %v\n%s", cause, debug.Stack()))
	}
}

func refuse(commands []command.Command, why error) (refusals []command.Event) {
	for _, c := range commands {
		refusals = append(refusals, c.Reply(why))
	}
	return refusals
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
