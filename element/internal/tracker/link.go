package tracker

import (
	"cmp"
	"unsafe"

	"masktrack/element/internal/gstc"
	"masktrack/engine"
	"masktrack/engine/command"
)

// A Link is a Go program's way to a tracker, in values.
type Link struct{ t *tracker }

// LinkTo returns false if a GstElement is of another kind.
func LinkTo(element unsafe.Pointer) (Link, bool) {
	t, ok := gstc.ImplAt(element, typeName).(*tracker)
	return Link{t}, ok
}

// UseEngine sets the properties that choose the engine.
func (l Link) UseEngine(c engine.Config) {
	c = WithDefaults(c)
	l.t.Update(func(s *trackSettings) {
		s.model, s.allowDownload, s.device, s.precision, s.search = c.Model, !c.NoDownload, c.Device, c.Precision, c.Search
		s.threads, s.inputSize, s.live, s.maxObjects = c.Threads, c.InputSize, c.Live, c.MaxObjects
		s.frameMemory = *cmp.Or(c.FrameMemory, &s.frameMemory)
	})
}

// AskForLikenesses sets engine.Options.Likenesses.
func (l Link) AskForLikenesses() { l.t.Update(func(s *trackSettings) { s.likenesses = true }) }

// Command submits a command, which is refused if it is not valid.
func (l Link) Command(c command.Command) { l.t.submit(c, c.Validate()) }

// Stats is the stats property.
func (l Link) Stats() command.Report { return l.t.report() }

// OnEvent has events go to hear, and not to the bus.
func (l Link) OnEvent(hear func(command.Event)) { l.t.listener.Store(&hear) }

// WithDefaults fills in what a Config leaves out as the element's properties do, so that the two share an engine.
func WithDefaults(c engine.Config) engine.Config {
	d := defaultTrackSettings
	c.Model, c.Device, c.Precision = cmp.Or(c.Model, d.model), cmp.Or(c.Device, d.device), cmp.Or(c.Precision, d.precision)
	c.Search, c.MaxObjects = cmp.Or(c.Search, d.search), cmp.Or(c.MaxObjects, d.maxObjects)
	return c
}
