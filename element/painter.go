package element

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// paintSettings are the properties of the maskoverlay element.
type paintSettings overlay.Style

func (s *paintSettings) properties() []gstc.Property {
	return []gstc.Property{
		{Name: "opacity", Value: &s.Opacity, Max: 1, Live: true, Blurb: "How strongly each object is tinted"},
		{Name: "outline", Value: &s.Outline, Max: 64, Live: true, Blurb: "The outline's width in pixels (0 = none)"},
		{Name: "names", Value: &s.Names, Live: true, Blurb: "Write each object's name beside it"},
	}
}

// A painter is the maskoverlay element.
type painter struct {
	store[paintSettings, *paintSettings]
	filter

	// These are guarded by the sink pad's stream lock.
	format  *gstc.Format
	overlay overlay.Painter
	warned  bool // about masks that do not fit the present format
}

// New implements glib.GoObjectSubclass.
func (*painter) New() glib.GoObjectSubclass {
	p := new(painter)
	p.value = paintSettings(overlay.DefaultStyle())
	return p
}

// ClassInit implements glib.GoObjectSubclass.
func (*painter) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask overlay", "Filter/Editor/Video",
		"Draws the objects that masktrack found", author)
	addFilterTemplates(class, gstc.VideoCaps, gstc.VideoCaps)
	defaults := paintSettings(overlay.DefaultStyle())
	gstc.InstallProperties(class, defaults.properties())
}

// Constructed implements glib.GoObject.
func (p *painter) Constructed(object *glib.Object) {
	p.construct(object, gstc.Handlers{Chain: p.chain, Event: p.event, Query: p.query})
	gstc.JoinProxy(p.sink, p.src)
}

func (p *painter) event(event gstc.Event) bool {
	if event.Type() == gstc.EventCaps {
		var err error
		if p.format, err = event.Format(); err != nil {
			event.Unref()
			p.element.Error(gstc.CauseFormat, err.Error())
			return false
		}
		p.warned = false
	}
	return p.sink.ForwardEvent(event)
}

func (p *painter) query(query gstc.Query) bool {
	ok := p.sink.ForwardQuery(query)
	if query.Type() == gstc.QueryAllocation {
		query.ForbidCropMeta()
	}
	return ok
}

func (p *painter) chain(buffer gstc.Buffer) gstc.Flow {
	if p.format == nil {
		buffer.Unref()
		return gstc.FlowNotNegotiated
	}
	buffer = buffer.Writable() // before reading the meta, whose masks are only lent
	if err := p.paint(buffer); err != nil {
		return p.fail(buffer, err)
	}
	return p.src.Push(buffer)
}

func (p *painter) paint(buffer gstc.Buffer) error {
	result, err := meta.Read(buffer)
	if err != nil && !errors.Is(err, meta.ErrAbsent) {
		return err
	}
	if !slices.ContainsFunc(result.Objects, func(o mask.Object) bool { return o.Mask != nil }) {
		return nil
	}
	if size := p.format.Size(); size != image.Pt(result.Width, result.Height) {
		if !p.warned {
			p.warned = true
			p.element.Warn(gstc.CauseFormat, fmt.Sprintf("masks for %dx%d are not drawn on video of %dx%d",
				result.Width, result.Height, size.X, size.Y))
		}
		return nil
	}
	return p.format.Write(buffer, func(pic overlay.Picture) error {
		p.overlay.Draw(pic, result.Objects, overlay.Style(p.settings()))
		return nil
	})
}
