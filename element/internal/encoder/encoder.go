// Package encoder is the maskenc element, which writes results as lines of JSON or as ONVIF documents.
package encoder

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/element/internal/onvif"
)

// settings are the properties of the maskenc element.
type settings struct {
	masks     bool
	startTime string
}

var defaultSettings = settings{masks: true}

func (s *settings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "masks", Value: &s.masks, Live: true, Blurb: "Write masks, or ONVIF's polygons, as well as boxes"},
		{Name: "start-time", Value: &s.startTime,
			Blurb: "When a file's video began, for ONVIF's times, as in 2026-01-02T15:04:05Z (default: when it is played)"},
	}
}

// An encoder is the maskenc element.
type encoder struct {
	base.Filter
	base.Store[settings, *settings]

	// These are guarded by the sink pad's stream lock.
	format string
	scene  onvif.Scene
	line   []byte
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "maskenc", TypeName: "GstMaskEnc", Impl: &encoder{}, Parent: gst.ExtendsElement,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*encoder) New() glib.GoObjectSubclass {
	e := new(encoder)
	e.Set(defaultSettings)
	return e
}

// ClassInit implements glib.GoObjectSubclass.
func (*encoder) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask encoder", "Encoder/Metadata",
		"Writes what masktrack found on each frame as a line of JSON, or as an ONVIF scene description", base.Author)
	base.AddFilterTemplates(class, "video/x-raw(ANY)", caps.JSON+"; "+caps.Scene)
	gstc.InstallProperties(class, defaultSettings.Properties())
}

// Constructed implements glib.GoObject.
func (e *encoder) Constructed(object *glib.Object) {
	e.Construct(object, gstc.Handlers{Chain: e.chain, Event: e.event, Query: e.query}, gstc.Handlers{})
	gstc.Join(e.Sink, e.Src)
}

// ChangeState implements gst.ElementImpl.
func (e *encoder) ChangeState(self *gst.Element, change gst.StateChange) gst.StateChangeReturn {
	defer e.Element.Recover()
	if change == gst.StateChangeReadyToPaused {
		start, err := parseStartTime(e.Settings().startTime)
		if err != nil {
			e.Element.Error(gstc.CauseSettings, err.Error())
			return gst.StateChangeFailure
		}
		e.scene = onvif.Scene{Start: start}
	}
	return self.ParentChangeState(change)
}

func parseStartTime(text string) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	// RFC 3339 allows lower case, and a space for the T.
	t, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	if err != nil {
		return t, fmt.Errorf("start-time %q is not a date and time with a zone, such as 2026-01-02T15:04:05Z", text)
	}
	return t, nil
}

func (e *encoder) event(event gstc.Event) bool {
	if event.Type() == gstc.EventCaps {
		event.Unref()
		return e.negotiate()
	}
	return e.Sink.ForwardEvent(event)
}

func (e *encoder) negotiate() (ok bool) {
	e.format, ok = e.Src.Negotiate(caps.JSON, caps.Scene)
	return ok
}

func (e *encoder) query(query gstc.Query) bool {
	if query.Type() == gstc.QueryAllocation {
		query.AllowVideoMeta()
		return true
	}
	return e.Sink.ForwardQuery(query)
}

func (e *encoder) chain(video gstc.Buffer) gstc.Flow {
	result, err := meta.Require(video)
	if err != nil {
		return e.Fail(video, err)
	}
	if e.Src.NeedsNegotiating() {
		e.negotiate() // the push reports a failure
	}
	if !e.Settings().masks {
		result = result.WithoutMasks()
	}
	if e.format == caps.Scene {
		e.line = e.scene.Append(e.line[:0], result)
	} else {
		e.line = result.AppendJSON(e.line[:0])
	}
	e.line = append(e.line, '\n')
	text := gstc.NewBuffer(e.line)
	text.CopyTimes(video)
	video.Unref()
	return e.Src.Push(text)
}
