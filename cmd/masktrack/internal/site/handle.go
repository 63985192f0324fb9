package site

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A Handle is a Runner's link to the site, for one camera. Its methods never wait for NATS, and may be called from any
// goroutine, streaming threads included. While the worker cannot prove that the camera is its own, nothing is published;
// the Runner need not know, and goes on tracking.
type Handle struct {
	keeper    *keeper
	key, life string
	name      string // for good: a new one ends the Handle
	log       *slog.Logger
	tenure    atomic.Pointer[stored[claim]]
	asked     claim // the keeper's latest try at a new tenure
	memory    memory
	outbox    outbox
	desk      desk
	tally     tally

	mu      sync.Mutex
	camera  Camera
	status  Status
	restart context.CancelFunc // ends the current call of the Runner
	changed chan struct{}

	stopping context.Context
	stop     context.CancelFunc
	done     chan struct{}
}

func newHandle(k *keeper, key string, r cameraRecord, tenure *stored[claim]) *Handle {
	h := &Handle{
		keeper: k, key: key, life: r.Life, name: r.Name, log: k.log.With("camera", r.Name), camera: r.camera(), status: Status{State: Connecting},
		restart: func() {}, changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	h.outbox.wake, h.tally.wake = make(chan struct{}, 1), make(chan struct{}, 1)
	h.desk.commands = make(chan command.Command, backlog)
	h.tenure.Store(tenure)
	h.stopping, h.stop = context.WithCancel(context.Background())
	return h
}

// Camera returns the camera as it is now.
func (h *Handle) Camera() Camera {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.camera
}

// Changed yields when the camera's Settings have changed. A new Address or Private ends the Runner's ctx
// instead, and it is run again.
func (h *Handle) Changed() <-chan struct{} { return h.changed }

// Saved returns the camera's objects as they were last seen, here or by an earlier worker. Call it for each new element.
func (h *Handle) Saved() Saved { return h.memory.saved() }

// Chosen reports whether an object is known to have been started or named by a command, and not by follow.
func (h *Handle) Chosen(id int) bool {
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	r := h.memory.objects[id]
	return r != nil && !r.Followed
}

// Commands yields the commands for the camera, valid and with its name. Pass each on with its Request unchanged, and give
// its reply to Event. Or else Refuse it. Those still unanswered when the Runner returns are refused.
func (h *Handle) Commands() <-chan command.Command { return h.desk.commands }

// Result publishes a frame's result and remembers its masks, which must not be changed afterwards. An object is
// remembered until Event is told that it was dropped, whether or not later frames list it.
func (h *Handle) Result(f mask.Frame) {
	h.memory.see(f, h.Camera().Follow != "" || f.Watched) // a Runner may follow more than it is told to
	h.outbox.add(letter{frame: &f})
}

// Event publishes one of the element's events. A reply also goes to whoever sent the command.
func (h *Handle) Event(e command.Event) {
	l := letter{event: &e}
	if asked, ok := h.desk.answered(e); ok {
		e.Request, l.replyTo = asked.command.Request, asked.replyTo
		if h.memory.obeyed(asked.command, e) {
			e.OK, e.Error = true, ""
		}
	}
	if h.memory.hear(e); e.Type == command.Learned { // which is stored, and not published
		signal(h.outbox.wake)
		return
	}
	h.outbox.add(l)
}

// Refuse answers one of Commands that the element has not seen, and that so changes nothing.
func (h *Handle) Refuse(c command.Command, why error) {
	if asked, ok := h.desk.answered(c.Reply(why)); ok {
		h.outbox.add(letter{event: new(asked.command.Reply(why)), replyTo: asked.replyTo})
	}
}

// SetStatus replaces the camera's status, and takes the password out of its Error. A new State or Error is published at
// once, and the rest every two seconds.
func (h *Handle) SetStatus(s Status) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.Cause != FinderCause {
		s.Error = h.camera.Address.Scrub(s.Error)
	}
	h.status = s
	signal(h.outbox.wake)
}

// Status returns what was last set, perhaps by an earlier call of the Runner.
func (h *Handle) Status() Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.status
}

func (h *Handle) change(c Camera) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !c.Address.Equal(h.camera.Address) || c.Private != h.camera.Private {
		h.restart()
	} else if c.Settings != h.camera.Settings {
		signal(h.changed)
	}
	h.camera = c
}

// held returns the epoch, and whether the camera is certain to be this worker's for a while yet.
func (h *Handle) held() (epoch uint64, ok bool) {
	c := h.tenure.Load().value
	return c.Epoch, c.Lease == h.keeper.holder.current()
}

func (h *Handle) lose() {
	h.log.Warn("the camera is no longer this worker's")
	h.stop()
}

// serve is the camera's time on this worker.
func (h *Handle) serve() {
	defer close(h.done)
	k := h.keeper
	p, clerk := &publisher{Handle: h, likenesses: map[int][]byte{}}, &clerk{Handle: h}
	if p.load() && clerk.load() {
		h.log.Info("running the camera", "epoch", h.tenure.Load().value.Epoch, "objects", h.memory.count())
		publishing, stopPublishing := context.WithCancel(context.Background())
		var published sync.WaitGroup
		published.Go(func() { p.run(publishing) })
		published.Go(func() { clerk.run(publishing) })
		if sub, err := k.data.Subscribe(commandPrefix+keyOf(h.name), h.receive); err != nil {
			h.log.Error("cannot take commands", "error", err)
		} else {
			h.runUntilStopped()
			_ = sub.Unsubscribe()
		}
		h.refuseWaiting()
		stopPublishing()
		published.Wait()
	}
	c := h.tenure.Load()
	_, _ = k.claim(context.Background(), h.key, claim{Epoch: c.value.Epoch}, c.revision) // or else it ends with the lease
}

func (h *Handle) runUntilStopped() {
	for h.stopping.Err() == nil {
		ctx, cancel := context.WithCancel(h.stopping)
		h.mu.Lock()
		h.restart = cancel
		h.mu.Unlock()
		h.keeper.run(ctx, h)
		h.Break()
		h.refuseWaiting()
		sleep(ctx, h.keeper.period)
		cancel()
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
