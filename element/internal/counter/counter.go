// Package counter is the maskzones element, which counts objects in zones and over lines.
package counter

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/zones"
)

const typeName = "GstMaskZones"

// A counter is the maskzones element. It reads and writes only metas, so the pixels may be in any memory.
type counter struct {
	base.Store[settings, *settings]
	base.Filter
	announcer announcer
	changed   atomic.Bool // a property has been set since the layout was read

	mu    sync.Mutex
	rules zones.Counter
	given *zones.Layout // by a Link, in place of the properties'

	stream stream // guarded by the sink pad's stream lock
}

// A stream is what a counter knows of its video.
type stream struct {
	segment  gstc.Segment
	patience int // frames with objects, before which a class that none has is not reported
	begun    bool
	camera   string
	reported time.Time // when the counts last were
}

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{Name: "maskzones", TypeName: typeName, Impl: &counter{}, Parent: gst.ExtendsElement}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*counter) New() glib.GoObjectSubclass {
	c := new(counter)
	c.Set(defaultSettings)
	return c
}

// ClassInit implements glib.GoObjectSubclass.
func (*counter) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask zones", "Filter/Analyzer/Video",
		"Counts the objects that enter zones and cross lines", base.Author)
	base.AddFilterTemplates(class, "video/x-raw(ANY)", "video/x-raw(ANY)")
	gstc.AddTemplates(class,
		gstc.Template{Name: eventsName, Direction: gst.PadDirectionSource, Presence: gst.PadPresenceAlways, Caps: caps.JSON})
	defaults := defaultSettings
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (c *counter) Constructed(object *glib.Object) {
	c.Construct(object, gstc.Handlers{Chain: c.chain, Event: c.event}, gstc.Handlers{})
	gstc.JoinProxy(c.Sink, c.Src)
	c.announcer.add(c.Element)
}

// SetProperty implements glib.GoObject.
func (c *counter) SetProperty(object *glib.Object, id uint, value *glib.Value) {
	c.Store.SetProperty(object, id, value)
	c.changed.Store(true)
}

// ChangeState implements gst.ElementImpl.
func (c *counter) ChangeState(self *gst.Element, change gst.StateChange) gst.StateChangeReturn {
	defer c.Element.Recover()
	if change == gst.StateChangeReadyToPaused {
		c.stream = stream{patience: chooser.UnmatchedPatience}
		if err := c.load(); err != nil {
			c.Element.Error(gstc.CauseSettings, err.Error())
			return gst.StateChangeFailure
		}
	}
	result := self.ParentChangeState(change)
	switch change {
	case gst.StateChangePlayingToPaused, gst.StateChangePausedToPlaying:
		c.announcer.nudge()
	case gst.StateChangePausedToReady: // not at the start, which would undo a Link's Restore
		c.use(func(rules *zones.Counter) { *rules = zones.Counter{} })
	}
	return result
}

// use lends the rules, and brings the stats property up to date with what has been done to them.
func (c *counter) use(do func(*zones.Counter)) mask.Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	do(&c.rules)
	counts := c.rules.Counts()
	c.Update(func(s *settings) { s.stats = counts })
	return counts
}

// load gives the rules their layout. If that is not valid, they keep the one that they have.
func (c *counter) load() (err error) {
	c.changed.Store(false)
	c.use(func(rules *zones.Counter) { err = c.loadInto(rules) })
	return err
}

func (c *counter) loadInto(rules *zones.Counter) error {
	if c.given != nil {
		return rules.SetLayout(*c.given)
	}
	s := c.Settings()
	layout, err := s.source().Layout()
	if err != nil {
		return err
	}
	return rules.SetLayout(layout)
}

func (c *counter) event(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventSegment:
		c.stream.segment = event.Segment()
		c.announcer.begin()
	case gstc.EventFlushStop, gstc.EventStreamStart:
		c.use((*zones.Counter).Break)
	case gstc.EventEOS:
		if c.stream.patience > 0 {
			c.warnIfUnmatched()
		}
		var events []command.Event
		counts := c.use(func(rules *zones.Counter) { events = rules.End() })
		c.announcer.end(append(events, c.report(counts)))
	}
	return c.Sink.ForwardEvent(event)
}

func (c *counter) warnIfUnmatched() {
	var err error
	if c.use(func(rules *zones.Counter) { err = rules.Unmatched() }); err != nil {
		c.Element.Warn(gstc.CauseSettings, err.Error())
	}
}

func (c *counter) report(counts mask.Counts) command.Event {
	return command.Event{Type: command.Counted, Camera: c.stream.camera, Counts: &counts}
}

func (c *counter) chain(buffer gstc.Buffer) gstc.Flow {
	buffer = buffer.Writable() // before reading the meta, whose masks are only lent
	result, err := meta.Require(buffer)
	if err != nil {
		return c.Fail(buffer, err)
	}
	changed := c.changed.Load()
	if changed {
		if err := c.load(); err != nil {
			c.Element.Warn(gstc.CauseSettings, fmt.Sprintf("%v. The zones and lines stay as they were", err))
		}
	}
	stamp, ok := c.stream.segment.StreamTime(buffer)
	if !ok {
		stamp = mask.NoPTS
	}
	var events []command.Event
	var misfit error
	counts := c.use(func(rules *zones.Counter) { events, misfit = rules.StepAt(result, stamp), rules.Misfit() })
	if misfit != nil && !c.stream.begun {
		return c.Fail(buffer, misfit)
	}
	if misfit != nil && changed { // a rig that is running is not stopped for it
		c.Element.Warn(gstc.CauseSettings, misfit.Error())
	}
	if len(result.Objects) > 0 && c.stream.patience > 0 {
		if c.stream.patience--; c.stream.patience == 0 {
			c.warnIfUnmatched()
		}
	}
	s := c.Settings()
	c.stream.begun, c.stream.camera = true, result.Camera
	if now := time.Now(); s.statsInterval > 0 && now.Sub(c.stream.reported) >= base.Millis(s.statsInterval) {
		c.stream.reported, events = now, append(events, c.report(counts))
	}
	if err := meta.AddCounts(buffer, result.Counts, counts); err != nil {
		return c.Fail(buffer, err)
	}
	c.announcer.send(events, buffer)
	return c.Src.Push(buffer)
}
