package element

import (
	"errors"
	"unsafe"

	"masktrack/element/internal/tracker"
	"masktrack/engine"
	"masktrack/engine/command"
)

// A Link lets a Go program talk to a masktrack element in values, where others use JSON. It holds no reference to the
// element, and is not to be used once that has been freed. Its methods are safe for concurrent use.
type Link struct{ link tracker.Link }

// LinkTo returns the Link to a masktrack element. The argument is a *GstElement from any binding. With go-gst it is
// element.Unsafe().
func LinkTo(element unsafe.Pointer) (Link, error) {
	link, ok := tracker.LinkTo(element)
	if !ok {
		return Link{}, errors.New("that is not a masktrack element")
	}
	return Link{link}, nil
}

// UseEngine puts the element on the engine that HoldEngine returns for c, from its next start. It sets the properties
// model, allow-download, device, precision, threads, search, input-size, max-objects, and frame-memory if c has
// it, and takes c.Live too.
func (l Link) UseEngine(c engine.Config) { l.link.UseEngine(c) }

// AskForLikenesses has the element give OnEvent's function a command.Learned event for each object now and then. With the
// last of those, a Restored seed finds the object again in another element.
func (l Link) AskForLikenesses() { l.link.AskForLikenesses() }

// Command is the command signal. The element keeps c, so what that points to must not be changed afterwards.
func (l Link) Command(c command.Command) { l.link.Command(c) }

// Stats is the stats property.
func (l Link) Stats() command.Report { return l.link.Stats() }

// OnEvent has hear called with each event, in place of the bus's message. It is called on any thread, also from inside
// Command, and must not block.
func (l Link) OnEvent(hear func(command.Event)) { l.link.OnEvent(hear) }
