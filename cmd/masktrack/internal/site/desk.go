package site

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"masktrack/engine/command"
)

// A desk holds a camera's commands until they are answered. Each goes on with a ticket for its request, since two
// senders may choose the same one.
type desk struct {
	commands chan command.Command

	mu      sync.Mutex
	waiting map[string]question // by ticket
}

type question struct {
	command command.Command
	replyTo string
	at      time.Time
}

func (d *desk) add(c command.Command, replyTo string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.waiting, func(_ string, q question) bool { return time.Since(q.at) > CommandTimeout })
	if len(d.waiting) >= backlog || len(d.commands) == cap(d.commands) {
		return fmt.Errorf("the camera has its limit of %d commands waiting", backlog)
	}
	if d.waiting == nil {
		d.waiting = map[string]question{}
	}
	ticket := strconv.Quote(rand.Text())
	d.waiting[ticket] = question{c, replyTo, time.Now()}
	c.Request = json.RawMessage(ticket)
	d.commands <- c
	return nil
}

func (d *desk) answered(e command.Event) (question, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	q, ok := d.waiting[string(e.Request)]
	delete(d.waiting, string(e.Request))
	return q, ok
}

// receive takes a command from NATS. A worker that may have lost the camera waits until it knows, and if it has, leaves
// the answer to the one that has it.
func (h *Handle) receive(m *nats.Msg) {
	for _, ok := h.held(); !ok; _, ok = h.held() {
		if !sleep(h.stopping, h.keeper.tick/4) {
			return
		}
	}
	name := h.name
	c, err := command.Parse(m.Data)
	if err == nil && c.Camera != "" && c.Camera != name {
		err = fmt.Errorf("it is for camera %q, but was sent to the subject of %q", c.Camera, name)
	}
	if c.Camera, c.Origin.Source = name, "command"; err == nil {
		err = h.desk.add(c, m.Reply)
	}
	if err != nil {
		h.outbox.add(letter{event: new(c.Reply(err)), replyTo: m.Reply})
	}
}

// refuseWaiting answers what the Runner has left unanswered.
func (h *Handle) refuseWaiting() {
	d := &h.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.commands) > 0 {
		select {
		case <-d.commands:
		default:
		}
	}
	for _, q := range d.waiting {
		h.outbox.add(letter{event: new(q.command.Reply(errors.New("the camera was stopped or moved"))), replyTo: q.replyTo})
	}
	clear(d.waiting)
}
