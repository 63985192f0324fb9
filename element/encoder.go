package element

import (
	"errors"
	"fmt"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
)

// An encoder is the maskenc element.
type encoder struct {
	filter
	line []byte // guarded by the sink pad's stream lock
}

// New implements glib.GoObjectSubclass.
func (*encoder) New() glib.GoObjectSubclass { return new(encoder) }

// ClassInit implements glib.GoObjectSubclass.
func (*encoder) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask encoder", "Encoder/Metadata",
		"Writes what masktrack found as one line of JSON for each frame", author)
	addFilterTemplates(class, "video/x-raw(ANY)", jsonCaps)
}

// Constructed implements glib.GoObject.
func (e *encoder) Constructed(object *glib.Object) {
	e.construct(object, gstc.Handlers{Chain: e.chain, Event: e.event, Query: e.query}, gstc.Handlers{})
	gstc.Join(e.sink, e.src)
}

func (e *encoder) event(event gstc.Event) bool {
	if event.Type() == gstc.EventCaps {
		event.Unref()
		return e.src.PushEvent(gstc.NewCaps(jsonCaps))
	}
	return e.sink.ForwardEvent(event)
}

func (e *encoder) query(query gstc.Query) bool {
	if query.Type() == gstc.QueryAllocation {
		query.AllowVideoMeta()
		return true
	}
	return e.sink.ForwardQuery(query)
}

func (e *encoder) chain(video gstc.Buffer) gstc.Flow {
	result, err := meta.Read(video)
	if errors.Is(err, meta.ErrAbsent) {
		err = fmt.Errorf("%w: put masktrack upstream, with no cropping, flipping or letterboxing after it", err)
	}
	if err != nil {
		return e.fail(video, err)
	}
	e.line = append(result.AppendJSON(e.line[:0]), '\n')
	text := gstc.NewBuffer(e.line)
	text.CopyTimes(video)
	video.Unref()
	return e.src.Push(text)
}
