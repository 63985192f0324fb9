// Package painter is the maskoverlay element, which draws or hides objects.
package painter

import (
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/pointer"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// A painter is the maskoverlay element.
type painter struct {
	base.Store[settings, *settings]
	base.Filter
	feedback pointer.Feedback

	// These are guarded by the sink pad's stream lock.
	format  *gstc.Format
	overlay overlay.Painter
	chooser chooser.Chooser
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "maskoverlay", TypeName: "GstMaskOverlay", Impl: &painter{}, Parent: gst.ExtendsElement,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*painter) New() glib.GoObjectSubclass {
	p := new(painter)
	p.Set(defaultSettings)
	return p
}

// ClassInit implements glib.GoObjectSubclass.
func (*painter) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask overlay", "Filter/Editor/Video",
		"Draws or hides the objects that masktrack found", base.Author)
	base.AddFilterTemplates(class, gstc.VideoCaps, gstc.VideoCaps)
	defaults := defaultSettings
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (p *painter) Constructed(object *glib.Object) {
	p.Construct(object, gstc.Handlers{Chain: p.chain, Event: p.event, Query: p.query}, gstc.Handlers{Event: p.srcEvent})
	gstc.JoinProxy(p.Sink, p.Src)
}

func (p *painter) event(event gstc.Event) bool {
	p.chooser.Follow(p.Element, event)
	if event.Type() == gstc.EventCaps {
		var err error
		if p.format, err = event.Format(); err != nil {
			event.Unref()
			p.Element.Error(gstc.CauseFormat, err.Error())
			return false
		}
		latency, known := p.Sink.PeerLatency()
		p.overlay.Live = latency.Live || !known
	}
	s := p.Settings()
	if _, hides := s.privacy(); hides && event.Type() == gstc.EventTag {
		event = event.WithoutPictures() // a muxer would write them, and a thumbnail is often one of the frames
	}
	return p.Sink.ForwardEvent(event)
}

// srcEvent follows the mouse, but not a click that no masktrack upstream will act on.
func (p *painter) srcEvent(event gstc.Event) bool {
	if e, ok := event.Navigation(); ok && (!e.Begins() || p.Sink.AskPeer(pointer.Query)) {
		p.feedback.Handle(e, time.Now())
	}
	return p.Src.ForwardEvent(event)
}

func (p *painter) query(query gstc.Query) bool {
	if s := p.Settings(); query.Asks(chooser.HidingQuery) {
		if _, hides := s.privacy(); hides {
			return true
		}
	}
	ok := p.Sink.ForwardQuery(query)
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
		return p.Fail(buffer, err)
	}
	return p.Src.Push(buffer)
}

func (p *painter) paint(buffer gstc.Buffer) error {
	s, size := p.Settings(), p.format.Size()
	privacy, hides := s.privacy()
	closed, outcome := hides && s.failClosed, "nothing is drawn"
	if closed {
		outcome = "the whole picture is hidden"
	} else if hides {
		outcome = "nothing is hidden"
	}
	result := p.chooser.Read(p.Element, buffer, size, hides, outcome)
	var counts mask.Counts
	if s.zones {
		counts = result.Counts
	}
	var spared []mask.Object
	var err error
	if hides {
		result, spared, err = p.chooser.ChooseToHide(p.Element, result, s.choice)
	} else {
		result, err = p.chooser.Choose(p.Element, result, s.choice)
	}
	if err != nil {
		return err
	}
	gestures := p.feedback.Show(size, time.Now())
	more := closed && !result.Accounts(size) || hides && len(result.Unsure) > 0 || s.look().Look == overlay.Spotlight
	if len(result.Objects)+len(gestures)+len(counts.Zones)+len(counts.Lines) == 0 && !more {
		return nil
	}
	return p.format.Write(buffer, func(pic overlay.Picture) error {
		if hides {
			p.overlay.Hide(pic, result, privacy, spared...)
		} else {
			p.overlay.Draw(pic, result.Objects, s.look())
		}
		p.overlay.DrawCounts(pic, counts)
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
