package element

import (
	"errors"
	"unsafe"

	"masktrack/element/internal/counter"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// A ZonesLink is to a maskzones element what a Link is to masktrack. Its methods are safe for concurrent use.
type ZonesLink struct{ link counter.Link }

// LinkToZones returns the ZonesLink to a maskzones element. The argument is as LinkTo's.
func LinkToZones(element unsafe.Pointer) (ZonesLink, error) {
	link, ok := counter.LinkTo(element)
	if !ok {
		return ZonesLink{}, errors.New("that is not a maskzones element")
	}
	return ZonesLink{link}, nil
}

// SetLayout is that of zones.Counter, and may be called while the element plays. From then on the properties that give
// zones, lines and their rules are not used. The element keeps the layout, so it must not be changed afterwards.
func (l ZonesLink) SetLayout(layout zones.Layout) error { return l.link.SetLayout(layout) }

// Counts is the stats property.
func (l ZonesLink) Counts() mask.Counts { return l.link.Counts() }

// Save returns the totals and the occupants, which the element forgets when it stops.
func (l ZonesLink) Save() zones.State { return l.link.Save() }

// Restore is that of zones.Counter. Give the element its zones and lines first; an error is about those.
func (l ZonesLink) Restore(s zones.State) error { return l.link.Restore(s) }

// OnEvents has hear called with the events that a frame causes, in place of the bus's messages. It is called on the
// streaming thread, before that frame is pushed, and must not block.
//
// The buffer is the frame's *GstBuffer, which has the new counts for ReadMeta. It is lent for the length of the call,
// and is nil for the events at the end of the stream.
func (l ZonesLink) OnEvents(hear func(events []command.Event, buffer unsafe.Pointer)) {
	l.link.OnEvents(hear)
}
