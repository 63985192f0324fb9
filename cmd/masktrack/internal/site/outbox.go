package site

import (
	"fmt"
	"slices"
	"sync"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// maxFrames is how many results may wait for NATS. Each holds its masks in memory.
const maxFrames = 32

// A letter is a result or an event on its way out.
type letter struct {
	frame   *mask.Frame
	event   *command.Event
	replyTo string
}

func (l letter) isFrame() bool { return l.frame != nil }

// encode returns the letter's line, which is without its masks if it would not fit in room.
func (l letter) encode(room int) (Kind, []byte) {
	if l.isFrame() {
		line := l.frame.AppendJSON(nil)
		if len(line) > room {
			line = l.frame.WithoutMasks().AppendJSON(line[:0])
		}
		return Results, line
	}
	line := l.event.AppendJSON(nil)
	if e := *l.event; len(line) > room && e.Findings != nil {
		note := fmt.Sprintf("the masks are left out: they take %d bytes, and NATS's max_payload leaves room for %d", len(line), room)
		e.Findings = &command.Findings{Found: e.Findings.Found, Note: note}
		line = e.AppendJSON(line[:0])
	}
	return Events, line
}

// An outbox is a camera's queue of letters. When it is full, the oldest of the same kind is lost.
type outbox struct {
	wake chan struct{}

	mu      sync.Mutex
	letters []letter
	frames  int
}

func (o *outbox) add(l letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if l.isFrame() && o.frames == maxFrames || !l.isFrame() && len(o.letters)-o.frames == 4*backlog {
		i := slices.IndexFunc(o.letters, func(old letter) bool { return old.isFrame() == l.isFrame() })
		o.letters = slices.Delete(o.letters, i, i+1)
	} else if l.isFrame() {
		o.frames++
	}
	o.letters = append(o.letters, l)
	signal(o.wake)
}

func (o *outbox) next() (l letter, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.letters) == 0 {
		return l, false
	}
	l = o.letters[0]
	if o.letters = slices.Delete(o.letters, 0, 1); l.isFrame() {
		o.frames--
	}
	return l, true
}

// dropFrames keeps only the events, which are still of use when they are late.
func (o *outbox) dropFrames() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.letters, o.frames = slices.DeleteFunc(o.letters, letter.isFrame), 0
}
