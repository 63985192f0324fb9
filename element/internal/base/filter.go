package base

import (
	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
)

// A Filter is the common part of the elements that have one sink pad and one source pad, and work on upstream's
// thread.
type Filter struct {
	Element   gstc.Element
	Sink, Src gstc.Pad
}

// AddFilterTemplates gives a class the templates of a Filter's pads.
func AddFilterTemplates(class *glib.ObjectClass, sinkCaps, srcCaps string) {
	gstc.AddTemplates(class,
		gstc.Template{Name: "sink", Direction: gst.PadDirectionSink, Presence: gst.PadPresenceAlways, Caps: sinkCaps},
		gstc.Template{Name: "src", Direction: gst.PadDirectionSource, Presence: gst.PadPresenceAlways, Caps: srcCaps},
	)
}

// Construct adds the pads, which the caller then joins.
func (f *Filter) Construct(object *glib.Object, sink, src gstc.Handlers) {
	f.Element = gstc.ElementOf(object)
	f.Sink, f.Src = f.Element.NewPad("sink", "sink"), f.Element.NewPad("src", "src")
	f.Sink.Handle(sink)
	f.Src.Handle(src)
	f.Element.AddPad(f.Sink)
	f.Element.AddPad(f.Src)
}

// Fail drops a buffer that could not be dealt with, and stops the stream.
func (f *Filter) Fail(buffer gstc.Buffer, err error) gstc.Flow {
	buffer.Unref()
	f.Element.Error(gstc.CauseStream, err.Error())
	return gstc.FlowError
}
