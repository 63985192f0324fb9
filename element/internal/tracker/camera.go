package tracker

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-gst/go-glib/glib"

	"masktrack/element/internal/base"
	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/pointer"
)

// A sinkPad is the Go side of a camera's sink pad: its properties.
type sinkPad struct {
	base.Store[padSettings, *padSettings]
}

// New implements glib.GoObjectSubclass.
func (*sinkPad) New() glib.GoObjectSubclass { return &sinkPad{} }

// ClassInit implements glib.GoObjectSubclass.
func (*sinkPad) ClassInit(class *glib.ObjectClass) {
	gstc.InstallProperties(class, new(defaultPadSettings).Properties())
}

// A camera is one pair of video pads. Its methods run on upstream's and downstream's threads, and leave the work
// to its stream.
type camera struct {
	tracker    *tracker
	number     uint32
	sink, src  gstc.Pad
	properties *sinkPad
	place      *dispatch.Camera
	stream     atomic.Pointer[stream] // the latest; nil until the pads are first activated
	carried    atomic.Bool            // a stream has reached the sink pad
	clicks     pointer.Clicks

	live     atomic.Int32 // liveUnknown, liveYes or liveNo
	realtime atomic.Bool  // that of pace, for other threads

	// These describe the buffers now arriving, and are guarded by the sink pad's stream lock.
	format   *gstc.Format
	segment  gstc.Segment
	fresh    bool // the next starts a stream, or follows a flush
	pace     pace
	rate     float64 // frames a second, or 0
	lendable int     // how many upstream's pool can spare
}

func newCamera(t *tracker, number uint32, settings padSettings) *camera {
	sinkName := fmt.Sprint("sink_", number)
	c := &camera{
		tracker:  t,
		number:   number,
		lendable: maxRoom,
		sink:     t.element.NewPad(sinkTemplate, sinkName),
		src:      t.element.NewPad(srcTemplate, fmt.Sprint("src_", number)),
	}
	c.properties = c.sink.Impl().(*sinkPad)
	c.properties.Set(settings)
	c.place = t.desk.Add(sinkName, func() dispatch.Settings { return c.properties.Settings().Settings })
	c.sink.Handle(gstc.Handlers{Chain: c.chain, Event: c.sinkEvent, Query: c.sinkQuery, Activate: c.activate})
	c.src.Handle(gstc.Handlers{Event: c.srcEvent, Query: c.srcQuery})
	gstc.JoinProxy(c.sink, c.src)
	return c
}

func (c *camera) activate(active bool) {
	if active {
		c.live.Store(liveUnknown)
		c.stream.Store(startStream(c))
	} else if s := c.stream.Load(); s != nil {
		s.close()
	}
}

// chain queues a buffer, and returns what became of the ones before it.
func (c *camera) chain(buffer gstc.Buffer) gstc.Flow {
	c.carried.Store(true)
	s := c.stream.Load()
	if c.format == nil {
		buffer.Unref()
		return gstc.FlowNotNegotiated
	}
	if s == nil || !c.setPace(s, c.fresh) {
		buffer.Unref()
		return gstc.FlowFlushing
	}
	it := item{buffer: buffer, format: c.format, segment: c.segment, pace: c.pace, fresh: c.fresh, privacy: c.privacy(), arrived: time.Now()}
	if c.fresh = false; c.live.Load() == liveYes {
		it.captured = c.captured(buffer, it.arrived)
	}
	return s.put(it)
}

func (c *camera) sinkEvent(event gstc.Event) bool {
	s := c.stream.Load()
	if s == nil {
		event.Unref()
		return false
	}
	switch event.Type() {
	case gstc.EventFlushStart:
		discard(s.lane.Flush())
	case gstc.EventFlushStop:
		return c.endFlush(s, event)
	case gstc.EventStreamStart:
		c.carried.Store(true)
		c.live.Store(liveUnknown)
		c.fresh, c.lendable = true, maxRoom
		s.pulse.restart()
	case gstc.EventEOS:
		s.pulse.ended.Store(true)
	case gstc.EventSegment:
		c.segment = event.Segment()
	case gstc.EventTag:
		if err := c.sink.CheckUpright(event); err != nil {
			c.tracker.element.Error(gstc.CauseFormat, err.Error())
			s.failed.Store(true)
		}
	case gstc.EventCaps:
		var err error
		if c.format, err = event.Format(); err != nil {
			event.Unref()
			c.tracker.element.Error(gstc.CauseFormat, err.Error())
			return false
		}
	}
	if !event.Type().Serialized() {
		return c.sink.ForwardEvent(event)
	}
	if !s.lane.PutEvent(item{event: event}) {
		event.Unref()
		return false
	}
	return true
}

func (c *camera) endFlush(s *stream, event gstc.Event) bool {
	if !s.lane.Resume() || !s.lane.Drain() {
		event.Unref()
		return false
	}
	c.segment, c.fresh = gstc.Segment{}, true
	s.pulse.restart()
	if d := s.intake.driver.Load(); d != nil {
		d.Flushed()
	}
	ok := c.sink.ForwardEvent(event)
	c.sink.CopyStickyEvents(c.src) // the flush may have discarded caps or tags on their way through
	s.reopen()
	return ok
}

func (c *camera) sinkQuery(query gstc.Query) bool {
	if query.Type().Serialized() {
		if s := c.stream.Load(); s == nil || !s.lane.Drain() {
			return false
		}
	}
	if query.AsksForCUDAContext() {
		return c.lendContext(query) // and not that of an encoder downstream, which masksrc would take for ours
	}
	ok := c.forwardQuery(c.sink, query)
	if query.Type() != gstc.QueryAllocation {
		return ok
	}
	query.ForbidCropMeta()
	c.reserve(query)
	return true
}

func (c *camera) srcQuery(query gstc.Query) bool {
	switch {
	case query.Type() == gstc.QueryLatency:
		c.answerLatency(query)
		return true
	case query.Asks(pointer.Query) && c.tracker.Settings().navigation:
		return true
	case query.AsksForCUDAContext() && c.lendContext(query):
		return true
	}
	return c.forwardQuery(c.src, query)
}

func (c *camera) srcEvent(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventQOS:
		// A window that finds its frames late would have the decoder skip some, and every frame is to be passed on.
		event.Unref()
		return true
	case gstc.EventNavigation:
		c.navigate(event)
	case gstc.EventReconfigure:
		if s := c.stream.Load(); s != nil {
			s.relinked()
		}
	}
	return c.src.ForwardEvent(event)
}
