package element

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/element/internal/onvif"
)

const sceneCaps = "application/x-onvif-metadata"

// encodeSettings are the properties of the maskenc element.
type encodeSettings struct {
	masks     bool
	startTime string
}

var defaultEncodeSettings = encodeSettings{masks: true}

func (s *encodeSettings) properties() []gstc.Property {
	return []gstc.Property{
		{Name: "masks", Value: &s.masks, Live: true, Blurb: "Write masks, or ONVIF's polygons, as well as boxes"},
		{Name: "start-time", Value: &s.startTime,
			Blurb: "When a file's video began, for ONVIF's times, as in 2026-01-02T15:04:05Z (default: when it is played)"},
	}
}

// An encoder is the maskenc element.
type encoder struct {
	filter
	store[encodeSettings, *encodeSettings]

	// These are guarded by the sink pad's stream lock.
	format string
	scene  onvif.Scene
	line   []byte
}

// New implements glib.GoObjectSubclass.
func (*encoder) New() glib.GoObjectSubclass {
	e := new(encoder)
	e.value = defaultEncodeSettings
	return e
}

// ClassInit implements glib.GoObjectSubclass.
func (*encoder) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask encoder", "Encoder/Metadata",
		"Writes what masktrack found on each frame as a line of JSON, or as an ONVIF scene description", author)
	addFilterTemplates(class, "video/x-raw(ANY)", jsonCaps+"; "+sceneCaps)
	gstc.InstallProperties(class, defaultEncodeSettings.properties())
}

// Constructed implements glib.GoObject.
func (e *encoder) Constructed(object *glib.Object) {
	e.construct(object, gstc.Handlers{Chain: e.chain, Event: e.event, Query: e.query}, gstc.Handlers{})
	gstc.Join(e.sink, e.src)
}

// ChangeState implements gst.ElementImpl.
func (e *encoder) ChangeState(self *gst.Element, change gst.StateChange) gst.StateChangeReturn {
	defer e.element.Recover()
	if change == gst.StateChangeReadyToPaused {
		start, err := parseStartTime(e.settings().startTime)
		if err != nil {
			e.element.Error(gstc.CauseSettings, err.Error())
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
	return e.sink.ForwardEvent(event)
}

func (e *encoder) negotiate() (ok bool) {
	e.format, ok = e.src.Negotiate(jsonCaps, sceneCaps)
	return ok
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
	if e.src.NeedsNegotiating() {
		e.negotiate() // the push reports a failure
	}
	if !e.settings().masks {
		result = result.WithoutMasks()
	}
	if e.format == sceneCaps {
		e.line = e.scene.Append(e.line[:0], result)
	} else {
		e.line = result.AppendJSON(e.line[:0])
	}
	e.line = append(e.line, '\n')
	text := gstc.NewBuffer(e.line)
	text.CopyTimes(video)
	video.Unref()
	return e.src.Push(text)
}
