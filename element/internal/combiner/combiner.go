// Package combiner is the maskcombine element, which attaches result lines to their frames.
package combiner

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/element/internal/pointer"
)

// combineSettings are the properties of the maskcombine element.
type combineSettings struct {
	camera, align                 string
	latency, maxAge, stallTimeout int
	standard                      meta.Standard
	stats                         combineStats
}

// combineStats count frames by the state that they left in.
type combineStats struct {
	Tracked int64 `json:"tracked"`
	Held    int64 `json:"held"`
	Stale   int64 `json:"stale"`
}

const alignStart = "start"

var defaultCombineSettings = combineSettings{align: "timestamps", latency: 100, maxAge: 500, stallTimeout: 2000, standard: meta.All}

var alignEnum = &gstc.Enum{Type: "GstMaskCombineAlign", Choices: []gstc.Choice{
	{Nick: "timestamps", Blurb: "A line's pts is its frame's stream time"},
	{Nick: alignStart, Blurb: "The first line is the first frame's, and times count from there"},
}}

func (s *combineSettings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "camera", Value: &s.camera, Blurb: "Take only this camera's lines (empty = that of the first line)"},
		{Name: "align", Value: &s.align, Enum: alignEnum, Blurb: "How the lines of a file lie against the video"},
		{Name: "latency", Value: &s.latency, Max: 10_000, Blurb: "How long a live frame waits for its line, in ms"},
		{Name: "stall-timeout", Value: &s.stallTimeout, Max: base.Day, Live: true,
			Blurb: "How long other frames wait for a line that does not come from a file, in ms (0 = for ever)"},
		{Name: "max-age", Value: &s.maxAge, Max: base.Day, Live: true,
			Blurb: "How old a line may be and still be held on a frame that has none, in ms"},
		s.standard.Property(),
		{Name: "stats", Value: gstc.Record{Name: "stats", Value: s.stats}, Blurb: "How many frames have left in each state"},
	}
}

// A combiner is the maskcombine element. Video passes on upstream's thread, which waits there for each frame's line.
type combiner struct {
	base.Store[combineSettings, *combineSettings]
	base.Filter
	lines  linesPad
	remote remote

	video    videoState // guarded by the sink pad's stream lock
	upstream atomic.Pointer[gstc.Latency]

	flowMu  sync.Mutex
	flowing context.Context // ends at a flush, or when the sink pad is deactivated
	halt    context.CancelFunc
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{
		Name: "maskcombine", TypeName: "GstMaskCombine", Impl: &combiner{}, Parent: gst.ExtendsElement,
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*combiner) New() glib.GoObjectSubclass {
	c := new(combiner)
	c.Set(defaultCombineSettings)
	return c
}

// ClassInit implements glib.GoObjectSubclass.
func (*combiner) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask combiner", "Filter/Video/Metadata",
		"Attaches result lines to the frames that they were made from", base.Author)
	base.AddFilterTemplates(class, gstc.VideoOrCUDACaps, gstc.VideoOrCUDACaps)
	gstc.AddTemplates(class,
		gstc.Template{Name: "lines", Direction: gst.PadDirectionSink, Presence: gst.PadPresenceAlways, Caps: caps.Text},
		gstc.Template{Name: "commands", Direction: gst.PadDirectionSource, Presence: gst.PadPresenceAlways, Caps: caps.JSON},
	)
	defaults := defaultCombineSettings
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (c *combiner) Constructed(object *glib.Object) {
	c.Construct(object,
		gstc.Handlers{Chain: c.chain, Event: c.event, Query: c.query, Activate: c.activate},
		gstc.Handlers{Event: c.srcEvent, Query: c.srcQuery})
	gstc.JoinProxy(c.Sink, c.Src)
	c.lines.add(c.Element, c.Settings)
	c.remote.add(c.Element)
}

func (c *combiner) activate(active bool) {
	if active {
		c.video = newVideoState()
		c.upstream.Store(nil)
		c.Update(func(s *combineSettings) { s.stats = combineStats{} })
	}
	c.setFlowing(active)
}

func (c *combiner) setFlowing(flowing bool) {
	c.flowMu.Lock()
	defer c.flowMu.Unlock()
	if c.halt != nil {
		c.halt()
	}
	if flowing {
		c.flowing, c.halt = context.WithCancel(context.Background())
	}
}

func (c *combiner) flow() context.Context {
	c.flowMu.Lock()
	defer c.flowMu.Unlock()
	return c.flowing
}

func (c *combiner) event(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventCaps:
		var err error
		if c.video.format, err = event.Format(); err != nil {
			event.Unref()
			c.Element.Error(gstc.CauseFormat, err.Error())
			return false
		}
	case gstc.EventTag:
		if err := c.Sink.CheckUpright(event); err != nil {
			c.Element.Error(gstc.CauseFormat, err.Error())
			c.video.failed = true
		}
	case gstc.EventSegment:
		c.video.segment = event.Segment()
		c.remote.begin()
	case gstc.EventFlushStart:
		c.setFlowing(false)
	case gstc.EventFlushStop:
		c.setFlowing(true)
	case gstc.EventEOS:
		c.warnIfUnmatched()
		c.remote.end()
	}
	return c.Sink.ForwardEvent(event)
}

func (c *combiner) query(query gstc.Query) bool {
	ok := c.Sink.ForwardQuery(query)
	if query.Type() == gstc.QueryAllocation {
		query.ForbidCropMeta()
	} else if query.OffersCUDA() && !gstc.SuitsCUDA(c.Sink, c.Src) {
		query.AvoidCUDA()
	}
	return ok
}

func (c *combiner) srcEvent(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventNavigation:
		c.remote.navigate(event, c.Src)
	case gstc.EventSeek:
		return c.lines.seekWith(event, c.Src.ForwardEvent)
	}
	return c.Src.ForwardEvent(event)
}

func (c *combiner) srcQuery(query gstc.Query) bool {
	switch {
	case query.Type() == gstc.QueryLatency:
		l, ok := c.learnLatency()
		if wait := base.Millis(c.Settings().latency); l.Live {
			if l.Min += wait; l.Max != gstc.NoTime {
				l.Max += wait
			}
		}
		query.SetLatency(l)
		return ok
	case query.Asks(pointer.Query) && c.remote.pad.IsLinked():
		return true
	}
	return c.Src.ForwardQuery(query)
}

// learnLatency finds how late a live frame, or its line, may arrive.
func (c *combiner) learnLatency() (gstc.Latency, bool) {
	l, ok := c.Sink.PeerLatency()
	if !ok {
		return l, false
	}
	if other, ok := c.lines.pad.PeerLatency(); ok && other.Live && l.Live {
		l.Min = max(l.Min, other.Min)
	}
	c.upstream.Store(&l)
	return l, true
}
