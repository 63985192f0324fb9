package element

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/element/internal/pointer"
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
	feedback pointer.Feedback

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
	p.construct(object, gstc.Handlers{Chain: p.chain, Event: p.event, Query: p.query}, gstc.Handlers{Event: p.srcEvent})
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

// srcEvent follows the mouse, but not a click that no masktrack upstream will act on.
func (p *painter) srcEvent(event gstc.Event) bool {
	if e, ok := event.Navigation(); ok && (!e.Begins() || p.sink.AskUpstream(clicksQuery)) {
		p.feedback.Handle(e, time.Now())
	}
	return p.src.ForwardEvent(event)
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
	objects, err := p.objectsToDraw(buffer)
	if err != nil {
		return err
	}
	gestures := p.feedback.Show(p.format.Size(), time.Now())
	if len(objects)+len(gestures) == 0 {
		return nil
	}
	return p.format.Write(buffer, func(pic overlay.Picture) error {
		p.overlay.Draw(pic, objects, overlay.Style(p.settings()))
		for _, g := range gestures {
			if g.Box.Empty() {
				overlay.DrawClick(pic, g.At, g.Action == pointer.Exclude)
			} else {
				overlay.DrawBox(pic, g.Box)
			}
		}
		return nil
	})
}

// objectsToDraw returns a buffer's objects, or none if no mask of theirs would be drawn.
func (p *painter) objectsToDraw(buffer gstc.Buffer) ([]mask.Object, error) {
	result, err := meta.Read(buffer)
	if err != nil && !errors.Is(err, meta.ErrAbsent) {
		return nil, err
	}
	if !slices.ContainsFunc(result.Objects, func(o mask.Object) bool { return o.Mask != nil }) {
		return nil, nil
	}
	if size := p.format.Size(); size != image.Pt(result.Width, result.Height) {
		if !p.warned {
			p.warned = true
			p.element.Warn(gstc.CauseFormat, fmt.Sprintf("masks for %dx%d are not drawn on video of %dx%d",
				result.Width, result.Height, size.X, size.Y))
		}
		return nil, nil
	}
	return result.Objects, nil
}
