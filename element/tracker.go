package element

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/dispatch"
	"masktrack/element/internal/gstc"
	"masktrack/engine"
	"masktrack/engine/command"
)

// A tracker is the masktrack element.
//
// None of its locks is held while it posts, pushes or emits, so applications may call it from any probe or handler.
type tracker struct {
	store[trackSettings, *trackSettings]
	element gstc.Element

	desk   dispatch.Desk
	gate   dispatch.Gate
	run    atomic.Pointer[run] // nil below PAUSED
	events atomic.Pointer[eventsPad]

	padsMu  sync.Mutex
	cameras []*camera
	control *controlPad
	numbers map[uint32]bool        // in use, from before a camera's pads are added until after they are removed
	kept    map[uint32]padSettings // of released pads that never carried a stream, by number

	courseMu sync.Mutex     // makes looking at the cameras and ending the events stream one step
	closing  sync.WaitGroup // the last run's engine, finishing its step
}

// A run is what lasts from READY to PAUSED until the way back.
type run struct {
	engine    *engine.Engine
	readyLine []byte
	sawFrame  atomic.Bool
	seeded    atomic.Bool // or warned that it is not
}

// New implements glib.GoObjectSubclass.
func (*tracker) New() glib.GoObjectSubclass {
	t := &tracker{numbers: map[uint32]bool{}, kept: map[uint32]padSettings{}}
	t.value = defaultTrackSettings
	return t
}

// ClassInit implements glib.GoObjectSubclass.
func (*tracker) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Mask tracker", "Filter/Analyzer/Video",
		"Follows the outlines of chosen objects on any number of cameras", author)
	gstc.AddTemplates(class,
		gstc.Template{Name: sinkTemplate, Direction: gst.PadDirectionSink, Presence: gst.PadPresenceRequest,
			Caps: gstc.VideoCaps, Type: sinkPadType},
		gstc.Template{Name: srcTemplate, Direction: gst.PadDirectionSource, Presence: gst.PadPresenceRequest,
			Caps: gstc.VideoCaps},
		gstc.Template{Name: controlName, Direction: gst.PadDirectionSink, Presence: gst.PadPresenceRequest,
			Caps: controlCaps},
		gstc.Template{Name: eventsName, Direction: gst.PadDirectionSource, Presence: gst.PadPresenceRequest,
			Caps: jsonCaps},
	)
	gstc.InstallProperties(class, defaultTrackSettings.properties())
	gstc.AddTextAction(class, "command", func(impl glib.GoObjectSubclass, text string) { impl.(*tracker).command(text) })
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
	case gst.StateChangeReadyToPaused:
		if result == gst.StateChangeFailure {
			t.stop()
		} else {
			t.greet()
		}
	case gst.StateChangePausedToPlaying:
		t.announce(t.desk.Play())
		t.nudgeEvents()
	case gst.StateChangePlayingToPaused:
		t.nudgeEvents()
	case gst.StateChangePausedToReady:
		t.stop()
	case gst.StateChangeReadyToNull:
		t.closing.Wait() // the process may be about to exit, which a running step would not survive
	}
	return result
}

// start loads the model. It runs before the pads are activated.
func (t *tracker) start() bool {
	if err := t.desk.Check(); err != nil {
		t.element.Error(gstc.CauseSettings, err.Error())
		return false
	}
	t.closing.Wait()
	notify := func(text string) { t.element.Warn(gstc.CauseInit, text) }
	e, err := engine.Open(context.Background(), t.settings().engineConfig(notify))
	if err != nil {
		t.element.Error(gstc.CauseInit, err.Error())
		return false
	}
	t.run.Store(&run{engine: e, readyLine: eventLine(e.Ready())})
	return true
}

// greet says that the model is ready, and answers the malformed commands that came before it was.
func (t *tracker) greet() {
	r := t.run.Load()
	ready := r.engine.Ready()
	t.element.Inform(describe(ready))
	t.followCameras()
	t.postEvent(r.readyLine)
	t.announce(t.desk.Start())
}

func describe(ready command.Event) string {
	text := fmt.Sprintf("masktrack: %s with search=%s at input size %d on %s in %s",
		ready.Model, ready.Search, ready.InputSize, ready.Device, ready.Precision)
	if ready.Reason != "" {
		text += ": " + ready.Reason
	}
	return text
}

// stop ends the run. The pads are inactive by now, so nothing that it waits for is waiting for the model.
func (t *tracker) stop() {
	for _, c := range t.cameraList() {
		if s := c.stream.Load(); s != nil {
			s.close() // a pad that was requested during this state change is still active
			<-s.done
		}
	}
	if p := t.events.Load(); p != nil {
		p.stop()
	}
	r := t.run.Swap(nil)
	t.announce(t.desk.Stop())
	if r == nil {
		return
	}
	if r.sawFrame.Load() {
		t.warnIfUnseeded(r)
	}
	t.closing.Go(func() {
		defer gstc.Element{}.Recover()
		r.engine.Close()
	})
}

// command handles the action signal.
func (t *tracker) command(text string) {
	lines := command.NewReader("command signal")
	lines.Feed([]byte(text), t.submit)
	lines.End(t.submit)
}

func (t *tracker) submit(c command.Command, malformed error) { t.announce(t.desk.Submit(c, malformed)) }
