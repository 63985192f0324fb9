package tracker

import (
	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
)

// A controlPad reads commands from a stream of bytes. It never blocks.
type controlPad struct {
	tracker *tracker
	pad     gstc.Pad
	lines   *command.Reader // guarded by the pad's stream lock
}

// addControl returns the zero Pad if there is a control pad already.
func (t *tracker) addControl() gstc.Pad {
	t.padsMu.Lock()
	if t.control != nil {
		t.padsMu.Unlock()
		return gstc.Pad{}
	}
	c := &controlPad{tracker: t}
	t.control = c
	c.pad = t.element.NewPad(controlName, controlName)
	t.padsMu.Unlock()

	c.pad.Handle(gstc.Handlers{Chain: c.chain, Event: c.event, Query: c.query, Activate: c.activate})
	t.element.AddPad(c.pad)
	return c.pad
}

// takeControl unlists pad, if it is the control pad.
func (t *tracker) takeControl(pad gstc.Pad) bool {
	t.padsMu.Lock()
	defer t.padsMu.Unlock()
	if t.control == nil || t.control.pad != pad {
		return false
	}
	t.control = nil
	return true
}

// activate holds frames until it is known whether the commands come from a file.
//
// A source cannot say until it has started, and video may arrive before that. Most sources then start a stream,
// which settles the matter. For those that stay silent, the end of the pipeline's state change does.
func (c *controlPad) activate(active bool) {
	t := c.tracker
	if !active {
		t.gate.Set(false)
		return
	}
	c.lines = command.NewReader(controlName)
	doubt := t.gate.Doubt()
	t.element.Ref()
	c.pad.Ref()
	go func() {
		defer t.element.Unref()
		defer c.pad.Unref()
		defer t.element.Recover()
		t.element.AwaitStateChange()
		doubt.Resolve(c.pad.SeeksInBytes())
	}()
}

func (c *controlPad) chain(buffer gstc.Buffer) gstc.Flow {
	defer buffer.Unref()
	if err := buffer.Read(func(data []byte) { c.lines.Feed(data, c.tracker.submit) }); err != nil {
		c.tracker.element.Error(gstc.CauseStream, "control: "+err.Error())
		return gstc.FlowError
	}
	return gstc.FlowOK
}

func (c *controlPad) event(event gstc.Event) bool {
	defer event.Unref()
	t := c.tracker
	switch event.Type() {
	case gstc.EventStreamStart:
		c.lines.End(t.submit)
		t.gate.Set(c.pad.SeeksInBytes())
	case gstc.EventFlushStop:
		c.lines = command.NewReader(controlName)
	case gstc.EventEOS:
		c.lines.End(t.submit)
		t.gate.Set(false)
	}
	return true
}

func (*controlPad) query(query gstc.Query) bool {
	switch query.Type() {
	case gstc.QueryCaps:
		query.OfferAnyCaps()
	case gstc.QueryAcceptCaps:
		query.AcceptCaps()
	default:
		return false
	}
	return true
}
