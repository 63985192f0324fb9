package element

import (
	"encoding/binary"
	"fmt"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/matte"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

const matteAlpha, matteIDs = "alpha", "ids"

var matteModes = &gstc.Enum{Type: "GstMaskMatteMode", Choices: []gstc.Choice{
	{Nick: matteAlpha, Blurb: "White on the objects, and black elsewhere"},
	{Nick: matteIDs, Blurb: "Each object's id as its grey level, and 0 elsewhere"},
}}

// matteSettings are the properties of the maskmatte element.
type matteSettings struct {
	mode       string
	failClosed bool
	choice     choiceSettings
}

var defaultMatteSettings = matteSettings{mode: matteAlpha, failClosed: true}

func (s *matteSettings) properties() []gstc.Property {
	return append([]gstc.Property{
		{Name: "mode", Value: &s.mode, Enum: matteModes, Blurb: "What the grey levels mean"},
		{Name: "fail-closed", Value: &s.failClosed, Live: true,
			Blurb: "A frame whose masks are missing is all white, and not all black"},
	}, s.choice.properties()...)
}

// A matteMaker is the maskmatte element.
type matteMaker struct {
	store[matteSettings, *matteSettings]
	filter

	// These are guarded by the sink pad's stream lock.
	video, grey *gstc.Format
	byID        bool
	chooser     chooser
	clashed     bool // it has warned of ids that share a level
}

// New implements glib.GoObjectSubclass.
func (*matteMaker) New() glib.GoObjectSubclass {
	m := new(matteMaker)
	m.value = defaultMatteSettings
	return m
}

// ClassInit implements glib.GoObjectSubclass.
func (*matteMaker) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask matte", "Filter/Converter/Video",
		"Turns what masktrack found into grey video: an alpha matte, or object ids", author)
	addFilterTemplates(class, "video/x-raw(ANY)", gstc.GreyCaps)
	defaults := defaultMatteSettings
	gstc.InstallProperties(class, defaults.properties())
}

// Constructed implements glib.GoObject.
func (m *matteMaker) Constructed(object *glib.Object) {
	m.construct(object, gstc.Handlers{Chain: m.chain, Event: m.event, Query: m.query}, gstc.Handlers{Query: m.srcQuery})
	gstc.Join(m.sink, m.src)
}

func (m *matteMaker) event(event gstc.Event) bool {
	m.chooser.follow(m.element, event)
	if event.Type() != gstc.EventCaps {
		return m.sink.ForwardEvent(event)
	}
	defer event.Unref()
	var err error
	if m.video, err = event.AnyFormat(); err != nil {
		m.element.Error(gstc.CauseFormat, err.Error())
		return false
	}
	m.src.NeedsNegotiation()
	return m.negotiate()
}

func (m *matteMaker) negotiate() bool {
	m.byID, m.clashed = m.settings().mode == matteIDs, false
	// alphacombine refuses a matte in another range than its video. Black and white are the same in both.
	m.grey = m.src.NegotiateGrey(m.video, !m.byID)
	return m.grey != nil
}

func (m *matteMaker) query(query gstc.Query) bool {
	switch query.Type() {
	case gstc.QueryAllocation:
		query.AllowVideoMeta()
	case gstc.QueryCaps:
		query.OfferGeometryOf(m.sink, m.src)
	default:
		return m.sink.ForwardQuery(query)
	}
	return true
}

func (m *matteMaker) srcQuery(query gstc.Query) bool {
	if query.Type() != gstc.QueryCaps {
		return m.src.ForwardQuery(query)
	}
	query.OfferGeometryOf(m.src, m.sink)
	return true
}

func (m *matteMaker) chain(video gstc.Buffer) gstc.Flow {
	if m.video == nil || (m.src.NeedsNegotiation() || m.grey == nil) && !m.negotiate() {
		video.Unref()
		if m.src.Flushing() {
			return gstc.FlowFlushing
		}
		return gstc.FlowNotNegotiated
	}
	s, outcome := m.settings(), "the matte is all black"
	if s.failClosed {
		outcome = "the matte is all white"
	}
	result := m.chooser.read(m.element, video, m.video.Size(), true, outcome)
	chosen, err := m.chooser.choose(m.element, result, s.choice)
	if err != nil {
		return m.fail(video, err)
	}
	out := m.grey.NewPlane(func(pix []byte, stride int) {
		m.draw(matte.Canvas{Pix: pix, Stride: stride, Order: byteOrders[m.grey.Name()]}, chosen, s.failClosed)
	})
	if result.Width > 0 {
		meta.WriteWith(out, result, meta.None)
	}
	out.CopyTimes(video)
	out.CopyDiscont(video)
	video.Unref()
	return m.src.Push(out)
}

var byteOrders = map[string]binary.ByteOrder{"GRAY16_LE": binary.LittleEndian, "GRAY16_BE": binary.BigEndian}

func (m *matteMaker) draw(canvas matte.Canvas, result mask.Frame, failClosed bool) {
	if !result.Describes(m.video.Size()) {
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
		m.element.Warn(gstc.CauseFormat, fmt.Sprintf("objects %d and %d both have level %d, as %s has room for only %d ids",
			a, b, canvas.Level(a), m.grey.Name(), canvas.Peak()-1))
	}
}
