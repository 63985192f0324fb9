// Package tracker is the masktrack element, which gives the frames of any number of cameras their masks.
package tracker

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/caps"
	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/sender"
	"masktrack/engine/command"
)

// A tracker is the masktrack element.
//
// None of its locks is held while it posts, pushes or emits, so applications may call it from any probe or handler.
type tracker struct {
	base.Store[trackSettings, *trackSettings]
	element gstc.Element

	desk     dispatch.Desk
	gate     dispatch.Gate
	run      atomic.Pointer[run] // nil below PAUSED
	events   atomic.Pointer[sender.Pad]
	listener atomic.Pointer[func(command.Event)] // takes the place of the bus
	playing  moment

	padsMu  sync.Mutex
	cameras []*camera
	control *controlPad
	numbers map[uint32]bool        // in use, from before a camera's pads are added until after they are removed
	kept    map[uint32]padSettings // of released pads that never carried a stream, by number

	courseMu sync.Mutex     // makes looking at the cameras and ending the events stream one step
	closing  sync.WaitGroup // the last run's engine, finishing its step
}

const typeName = "GstMaskTrack"

// sinkPadType is registered ahead of the class that uses it: go-glib deadlocks on registering a type in ClassInit.
var sinkPadType glib.Type

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	sinkPadType = glib.RegisterGoType("GstMaskTrackPad", &sinkPad{}, gstc.ExtendsPad)
	return base.Factory{
		Name: "masktrack", TypeName: typeName, Impl: &tracker{}, Parent: gst.ExtendsElement,
		Interfaces: []glib.Interface{gst.InterfaceChildProxy},
	}.Register(plugin)
}

// New implements glib.GoObjectSubclass.
func (*tracker) New() glib.GoObjectSubclass {
	t := &tracker{numbers: map[uint32]bool{}, kept: map[uint32]padSettings{}}
	t.Set(defaultTrackSettings)
	return t
}

// ClassInit implements glib.GoObjectSubclass.
func (*tracker) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask tracker", "Filter/Analyzer/Video",
		"Follows the outlines of chosen objects on any number of cameras", base.Author)
	gstc.AddTemplates(class,
		gstc.Template{Name: sinkTemplate, Direction: gst.PadDirectionSink, Presence: gst.PadPresenceRequest,
			Caps: gstc.VideoOrCUDACaps, Type: sinkPadType},
		gstc.Template{Name: srcTemplate, Direction: gst.PadDirectionSource, Presence: gst.PadPresenceRequest,
			Caps: gstc.VideoOrCUDACaps},
		gstc.Template{Name: controlName, Direction: gst.PadDirectionSink, Presence: gst.PadPresenceRequest,
			Caps: caps.Text},
		gstc.Template{Name: eventsName, Direction: gst.PadDirectionSource, Presence: gst.PadPresenceRequest,
			Caps: caps.JSON},
	)
	gstc.InstallProperties(class, append(defaultTrackSettings.Properties(), statsProperty(command.Report{})))
	gstc.AddTextAction(class, "command", func(impl glib.GoObjectSubclass, text string) { impl.(*tracker).command(text) })
}

func statsProperty(report command.Report) gstc.Property {
	return gstc.Property{
		Name: "stats", Value: gstc.Record{Name: "stats", Value: report},
		Blurb: "Each camera's state, rates, delay and objects, and each engine's batches and times",
	}
}

// GetProperty implements glib.GoObject. The one property that is not a setting follows those that are.
func (t *tracker) GetProperty(object *glib.Object, id uint) *glib.Value {
	defer t.element.Recover()
	if int(id) < len(new(trackSettings).Properties()) {
		return t.Store.GetProperty(object, id)
	}
	return statsProperty(t.report()).Get()
}

// Constructed implements glib.GoObject.
func (t *tracker) Constructed(object *glib.Object) { t.element = gstc.ElementOf(object) }

// ChangeState implements gst.ElementImpl.
func (t *tracker) ChangeState(self *gst.Element, change gst.StateChange) gst.StateChangeReturn {
	defer t.element.Recover()
	if change == gst.StateChangeReadyToPaused && !t.start() {
		return gst.StateChangeFailure
	}
	result := self.ParentChangeState(change)
	switch change {
	case gst.StateChangeNullToReady:
		t.shareContext()
	case gst.StateChangeReadyToPaused:
		if result == gst.StateChangeFailure {
			t.stop()
		} else {
			t.begin()
		}
	case gst.StateChangePausedToPlaying:
		t.playing.set(time.Now())
		t.announce(t.desk.Play())
		t.nudgeEvents()
	case gst.StateChangePlayingToPaused:
		t.playing.clear()
		t.nudgeEvents()
	case gst.StateChangePausedToReady:
		t.stop()
	case gst.StateChangeReadyToNull:
		t.closing.Wait() // the process may be about to exit, which a running step would not survive
	}
	return result
}

// command handles the action signal.
func (t *tracker) command(text string) {
	lines := command.NewReader("command signal")
	lines.Feed([]byte(text), t.submit)
	lines.End(t.submit)
}

func (t *tracker) submit(c command.Command, malformed error) {
	if malformed == nil {
		t.aimAtShown(&c)
	}
	t.announce(t.desk.Submit(c, malformed))
}
