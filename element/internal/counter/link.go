package counter

import (
	"unsafe"

	"masktrack/element/internal/gstc"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// A Link is a Go program's way to a counter, in values.
type Link struct{ c *counter }

// LinkTo returns false if a GstElement is of another kind.
func LinkTo(element unsafe.Pointer) (Link, bool) {
	c, ok := gstc.ImplAt(element, typeName).(*counter)
	return Link{c}, ok
}

// SetLayout takes the place of the properties that describe zones and lines.
func (l Link) SetLayout(layout zones.Layout) (err error) {
	l.c.use(func(rules *zones.Counter) {
		if err = rules.SetLayout(layout); err == nil {
			l.c.given = &layout
		}
	})
	return err
}

// Counts is the stats property.
func (l Link) Counts() mask.Counts { return l.c.use(func(*zones.Counter) {}) }

// Save returns the state of the rules.
func (l Link) Save() (s zones.State) {
	l.c.use(func(rules *zones.Counter) { s = rules.Save() })
	return s
}

// Restore gives the rules a state, once they have the layout that it is for.
func (l Link) Restore(s zones.State) (err error) {
	l.c.use(func(rules *zones.Counter) {
		if err = l.c.loadInto(rules); err == nil {
			rules.Restore(s)
		}
	})
	return err
}

// OnEvents has events go to hear, and not to the bus.
func (l Link) OnEvents(hear func([]command.Event, unsafe.Pointer)) {
	l.c.announcer.listener.Store(&hear)
}
