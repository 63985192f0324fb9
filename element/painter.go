package element

import (
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/pointer"
	"masktrack/overlay"
)

// A painter is the maskoverlay element.
type painter struct {
	store[paintSettings, *paintSettings]
	filter
	feedback pointer.Feedback

	// These are guarded by the sink pad's stream lock.
	format  *gstc.Format
	overlay overlay.Painter
	chooser chooser
}

// New implements glib.GoObjectSubclass.
func (*painter) New() glib.GoObjectSubclass {
	p := new(painter)
	p.value = defaultPaintSettings
	return p
}

// ClassInit implements glib.GoObjectSubclass.
func (*painter) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask overlay", "Filter/Editor/Video",
		"Draws or hides the objects that masktrack found", author)
	addFilterTemplates(class, gstc.VideoCaps, gstc.VideoCaps)
	defaults := defaultPaintSettings
	gstc.InstallProperties(class, defaults.properties())
}

// Constructed implements glib.GoObject.
func (p *painter) Constructed(object *glib.Object) {
	p.construct(object, gstc.Handlers{Chain: p.chain, Event: p.event, Query: p.query}, gstc.Handlers{Event: p.srcEvent})
	gstc.JoinProxy(p.sink, p.src)
}

func (p *painter) event(event gstc.Event) bool {
	p.chooser.follow(p.element, event)
	if event.Type() == gstc.EventCaps {
		var err error
		if p.format, err = event.Format(); err != nil {
			event.Unref()
			p.element.Error(gstc.CauseFormat, err.Error())
			return false
		}
		latency, known := p.sink.PeerLatency()
		p.overlay.Live = latency.Live || !known
	}
	s := p.settings()
	if _, hides := s.privacy(); hides && event.Type() == gstc.EventTag {
		event = event.WithoutPictures() // a muxer would write them, and a thumbnail is often one of the frames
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
	s, size := p.settings(), p.format.Size()
	privacy, hides := s.privacy()
	closed, outcome := hides && s.failClosed, "nothing is drawn"
	if closed {
		outcome = "the whole picture is hidden"
	} else if hides {
		outcome = "nothing is hidden"
	}
	result, err := p.chooser.choose(p.element, p.chooser.read(p.element, buffer, size, hides, outcome), s.choice)
	if err != nil {
		return err
	}
	gestures := p.feedback.Show(size, time.Now())
	whole := closed && !result.Describes(size) || s.look().Look == overlay.Spotlight
	if len(result.Objects)+len(gestures) == 0 && !whole {
		return nil
	}
	return p.format.Write(buffer, func(pic overlay.Picture) error {
		if hides {
			p.overlay.Hide(pic, result, privacy)
		} else {
			p.overlay.Draw(pic, result.Objects, s.look())
		}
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
