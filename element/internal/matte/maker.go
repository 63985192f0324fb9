// Package matte is the maskmatte element, which draws masks as grey levels.
package matte

import (
	"encoding/binary"
	"fmt"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

const modeAlpha, modeIDs = "alpha", "ids"

var modes = &gstc.Enum{Type: "GstMaskMatteMode", Choices: []gstc.Choice{
	{Nick: modeAlpha, Blurb: "White on the objects, and black elsewhere"},
	{Nick: modeIDs, Blurb: "Each object's id as its grey level, and 0 elsewhere"},
}}

// settings are the properties of the maskmatte element.
type settings struct {
	mode       string
	failClosed bool
	choice     chooser.Settings
}

var defaultSettings = settings{mode: modeAlpha, failClosed: true}

func (s *settings) Properties() []gstc.Property {
	return append([]gstc.Property{
		{Name: "mode", Value: &s.mode, Enum: modes, Blurb: "What the grey levels mean"},
		{Name: "fail-closed", Value: &s.failClosed, Live: true,
			Blurb: "A frame whose masks are missing is all white, and not all black"},
	}, s.choice.Properties()...)
}

// A maker is the maskmatte element.
type maker struct {
	base.Store[settings, *settings]
	base.Filter

	// These are guarded by the sink pad's stream lock.
	video, grey *gstc.Format
	byID        bool
	chooser     chooser.Chooser
	clashed     bool // it has warned of ids that share a level
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "maskmatte", TypeName: "GstMaskMatte", Impl: &maker{}, Parent: gst.ExtendsElement,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*maker) New() glib.GoObjectSubclass {
	m := new(maker)
	m.Set(defaultSettings)
	return m
}

// ClassInit implements glib.GoObjectSubclass.
func (*maker) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask matte", "Filter/Converter/Video",
		"Turns what masktrack found into grey video: an alpha matte, or object ids", base.Author)
	base.AddFilterTemplates(class, "video/x-raw(ANY)", gstc.GreyCaps)
	defaults := defaultSettings
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (m *maker) Constructed(object *glib.Object) {
	m.Construct(object, gstc.Handlers{Chain: m.chain, Event: m.event, Query: m.query}, gstc.Handlers{Query: m.srcQuery})
	gstc.Join(m.Sink, m.Src)
}

func (m *maker) event(event gstc.Event) bool {
	m.chooser.Follow(m.Element, event)
	if event.Type() != gstc.EventCaps {
		return m.Sink.ForwardEvent(event)
	}
	defer event.Unref()
	var err error
	if m.video, err = event.AnyFormat(); err != nil {
		m.Element.Error(gstc.CauseFormat, err.Error())
		return false
	}
	m.Src.NeedsNegotiation()
	return m.negotiate()
}

func (m *maker) negotiate() bool {
	m.byID, m.clashed = m.Settings().mode == modeIDs, false
	// alphacombine refuses a matte in another range than its video. Black and white are the same in both.
	m.grey = m.Src.NegotiateGrey(m.video, !m.byID)
	return m.grey != nil
}

func (m *maker) query(query gstc.Query) bool {
	switch query.Type() {
	case gstc.QueryAllocation:
		query.AllowVideoMeta()
	case gstc.QueryCaps:
		query.OfferGeometryOf(m.Sink, m.Src)
	default:
		return m.Sink.ForwardQuery(query)
	}
	return true
}

func (m *maker) srcQuery(query gstc.Query) bool {
	if query.Type() != gstc.QueryCaps {
		return m.Src.ForwardQuery(query)
	}
	query.OfferGeometryOf(m.Src, m.Sink)
	return true
}

func (m *maker) chain(video gstc.Buffer) gstc.Flow {
	if m.video == nil || (m.Src.NeedsNegotiation() || m.grey == nil) && !m.negotiate() {
		video.Unref()
		if m.Src.Flushing() {
			return gstc.FlowFlushing
		}
		return gstc.FlowNotNegotiated
	}
	s, outcome := m.Settings(), "the matte is all black"
	if s.failClosed {
		outcome = "the matte is all white"
	}
	result := m.chooser.Read(m.Element, video, m.video.Size(), true, outcome)
	chosen, err := m.chooser.Choose(m.Element, result, s.choice)
	if err != nil {
		return m.Fail(video, err)
	}
	out := m.grey.NewPlane(func(pix []byte, stride int) {
		m.draw(Canvas{Pix: pix, Stride: stride, Order: byteOrders[m.grey.Name()]}, chosen, s.failClosed)
	})
	if result.Width > 0 {
		meta.Write(out, result, meta.None)
	}
	out.CopyTimes(video)
	out.CopyDiscont(video)
	video.Unref()
	return m.Src.Push(out)
}

var byteOrders = map[string]binary.ByteOrder{"GRAY16_LE": binary.LittleEndian, "GRAY16_BE": binary.BigEndian}

func (m *maker) draw(canvas Canvas, result mask.Frame, failClosed bool) {
	if why := result.Unlooked(); !result.Describes(m.video.Size()) || failClosed && why != "" && why != mask.Silent {
		if failClosed {
			canvas.Fill()
			return
		}
		result.Objects = nil
	}
	canvas.Draw(result.Objects, m.byID)
	if !m.byID || m.clashed {
		return
	}
	if a, b, ok := canvas.Clash(result.Objects); ok {
		m.clashed = true
		m.Element.Warn(gstc.CauseFormat, fmt.Sprintf("objects %d and %d both have level %d, as %s has room for only %d ids",
			a, b, canvas.Level(a), m.grey.Name(), canvas.Peak()-1))
	}
}
