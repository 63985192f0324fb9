package counter

import (
	"sync/atomic"
	"unsafe"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/sender"
	"masktrack/engine/command"
)

const eventsName = "events"

// An announcer sends events to the events pad, and to the bus or a Link's listener.
type announcer struct {
	element  gstc.Element
	pad      gstc.Pad
	sender   *sender.Pad
	listener atomic.Pointer[func([]command.Event, unsafe.Pointer)]
}

func (a *announcer) add(element gstc.Element) {
	a.element = element
	a.pad, a.sender = sender.Add(element, eventsName)
}

func (a *announcer) begin() {
	a.sender.Rearm() // on this thread, or the video could reach its end first and the pipeline take all for over
	if out := a.sender.Outbox(); out != nil {
		out.Begin()
	}
}

// nudge gives the pad's sink something to preroll on.
func (a *announcer) nudge() {
	if out := a.sender.Outbox(); out != nil {
		out.Nudge()
	}
}

// send is for the events that a buffer has caused.
func (a *announcer) send(events []command.Event, buffer gstc.Buffer) {
	hear := a.listener.Load()
	for _, event := range events {
		line := event.AppendJSON(nil)
		a.element.Log(gstc.LevelDebug, "%s", line)
		if hear == nil {
			a.element.PostText("masktrack", "json", string(line))
		}
		if a.pad.IsLinked() {
			a.sender.SendEvent(append(line, '\n'))
		}
	}
	if hear != nil && len(events) > 0 {
		(*hear)(events, buffer.Pointer())
	}
}

func (a *announcer) end(last []command.Event) {
	a.begin() // even if no video came, the pad's reader needs a stream
	a.send(last, gstc.Buffer{})
	if out := a.sender.Outbox(); out != nil {
		out.End()
	}
}
