package element

import (
	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
)

// A filter is the common part of the elements that have one sink pad and one source pad, and work on upstream's
// thread.
type filter struct {
	element   gstc.Element
	sink, src gstc.Pad
}

func addFilterTemplates(class *glib.ObjectClass, sinkCaps, srcCaps string) {
	gstc.AddTemplates(class,
		gstc.Template{Name: "sink", Direction: gst.PadDirectionSink, Presence: gst.PadPresenceAlways, Caps: sinkCaps},
		gstc.Template{Name: "src", Direction: gst.PadDirectionSource, Presence: gst.PadPresenceAlways, Caps: srcCaps},
	)
}

// construct adds the pads, which the caller then joins.
func (f *filter) construct(object *glib.Object, sink, src gstc.Handlers) {
	f.element = gstc.ElementOf(object)
	f.sink, f.src = f.element.NewPad("sink", "sink"), f.element.NewPad("src", "src")
	f.sink.Handle(sink)
	f.src.Handle(src)
	f.element.AddPad(f.sink)
	f.element.AddPad(f.src)
}

// fail drops a buffer that could not be dealt with, and stops the stream.
func (f *filter) fail(buffer gstc.Buffer, err error) gstc.Flow {
	buffer.Unref()
	f.element.Error(gstc.CauseStream, err.Error())
	return gstc.FlowError
}
