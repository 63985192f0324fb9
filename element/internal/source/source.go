// Package source is the masksrc element, which gives upright decoded video from a file or a camera.
//
// It decodes in a pipeline of its own, so that a camera's errors, waits and changes of state never reach the
// application's, and a new one can take its place at any time.
package source

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
	"masktrack/internal/address"
)

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{Name: "masksrc", TypeName: "GstMaskSrc", Impl: &source{}, Parent: gstc.ExtendsSource}.Register(plugin)
}

type settings struct {
	location, transport string
	latency, timeout    int
	stopAtEnd           bool
}

var defaults = settings{transport: "auto", latency: 200}

var transports = &gstc.Enum{Type: "GstMaskSrcTransport", Choices: []gstc.Choice{
	{Nick: "auto", Blurb: "TCP, or UDP if that brings no video"}, {Nick: "tcp", Blurb: "Only TCP"}, {Nick: "udp", Blurb: "Only UDP"},
}}

// Properties lists the location first.
func (s *settings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "location", Value: &s.location,
			Blurb: "A path, a V4L2 device, or a file, rtsp, rtsps, http or https URL. It is read back without its secrets"},
		{Name: "transport", Value: &s.transport, Enum: transports, Blurb: "How an RTSP camera sends its video"},
		{Name: "latency", Value: &s.latency, Max: 60_000, Blurb: "Milliseconds for which a camera's late packets are waited for"},
		{Name: "timeout", Value: &s.timeout, Max: base.Day,
			Blurb: "Milliseconds with no frame after which a camera is connected to again, and a file fails; 0 is 10 s and 60 s"},
		{Name: "stop-at-end", Value: &s.stopAtEnd,
			Blurb: "End the stream when a recording that a server plays is over, and do not play it again"},
	}
}

// A reader is a file or a camera, for the length of a run.
type reader interface {
	run(ctx context.Context)
	query(gstc.Query) bool // from downstream
	event(gstc.Event) bool // from downstream, which it takes over
}

// A run is the element's life from PAUSED until it is READY again.
type run struct {
	reader
	*outlet
	live    bool
	stop    context.CancelFunc
	running sync.WaitGroup
}

type source struct {
	base.Store[settings, *settings]
	element gstc.Element
	src     gstc.Pad
	run     atomic.Pointer[run]
}

// New implements glib.GoObjectSubclass.
func (*source) New() glib.GoObjectSubclass {
	s := new(source)
	s.Set(defaults)
	return s
}

// ClassInit implements glib.GoObjectSubclass.
func (*source) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Video source", "Source/Video",
		"Gives upright decoded video from a file, or from a camera that it keeps connected", base.Author)
	gstc.AddTemplates(class, gstc.Template{Name: "src", Direction: gst.PadDirectionSource, Presence: gst.PadPresenceAlways, Caps: gstc.VideoOrCUDACaps})
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (s *source) Constructed(object *glib.Object) {
	s.element = gstc.ElementOf(object)
	s.element.MarkAsSource()
	s.src = s.element.NewPad("src", "src")
	s.src.Handle(gstc.Handlers{Event: s.event, Query: s.query})
	s.element.AddPad(s.src)
}

// GetProperty implements glib.GoObject. Properties end up in logs and in graphs of the pipeline, so no password is in one.
func (s *source) GetProperty(_ *glib.Object, id uint) *glib.Value {
	defer s.element.Recover()
	shown := s.Settings()
	if a, _ := address.Parse(shown.location); a.Kind() != address.File && a.Kind() != address.Device {
		shown.location = a.String()
	}
	return shown.Properties()[id].Get()
}

// ChangeState implements gst.ElementImpl.
func (s *source) ChangeState(self *gst.Element, change gst.StateChange) (result gst.StateChangeReturn) {
	defer s.element.Recover()
	r := s.run.Load()
	if change == gst.StateChangeReadyToPaused {
		var err error
		if r, err = s.open(); err != nil {
			s.element.Error(gstc.CauseOpen, err.Error())
			return gst.StateChangeFailure
		}
	}
	if result = self.ParentChangeState(change); result == gst.StateChangeFailure || r == nil {
		return result
	}
	switch change {
	case gst.StateChangeReadyToPaused:
		var ctx context.Context
		ctx, r.stop = context.WithCancel(context.Background())
		s.run.Store(r)
		r.running.Go(func() {
			defer s.element.Recover()
			r.run(ctx)
		})
		r.running.Go(func() { r.attend(ctx) })
	case gst.StateChangePausedToPlaying:
		if r.live {
			signal(r.plays)
		}
	case gst.StateChangePausedToReady:
		s.run.Store(nil)
		r.stop()
		r.running.Wait()
	}
	r.playing.Store(change == gst.StateChangePausedToPlaying || change == gst.StateChangePlayingToPlaying)
	if r.live && (change == gst.StateChangeReadyToPaused || change == gst.StateChangePlayingToPaused || change == gst.StateChangePausedToPaused) {
		return gst.StateChangeNoPreroll
	}
	return result
}

func (s *source) open() (*run, error) {
	settings := s.Settings()
	if settings.location == "" {
		return nil, errors.New("masksrc needs a location: a file or a camera's address")
	}
	a, err := address.Parse(settings.location)
	if err != nil {
		return nil, fmt.Errorf("location: %w", err)
	}
	r := &run{outlet: newOutlet(s.element, s.src), live: a.Kind() != address.File}
	if r.live {
		r.reader = newCamera(a, settings, r.outlet)
	} else {
		r.reader, err = openFile(a.Location(), settings, r.outlet)
	}
	return r, err
}

// Receive implements gstc.SourceImpl.
func (s *source) Receive(event gstc.Event) bool {
	if r := s.run.Load(); r != nil && event.Type() == gstc.EventEOS {
		event.Unref()
		r.requestEnd()
		return true
	}
	return s.event(event)
}

func (s *source) event(event gstc.Event) bool {
	r := s.run.Load()
	if r == nil || event.Type().Serialized() {
		event.Unref()
		return false
	}
	if event.Type() == gstc.EventQOS || event.Type() == gstc.EventLatency { // a decoder that heard of lateness would skip frames
		event.Unref()
		return true
	}
	return r.event(event)
}

func (s *source) query(query gstc.Query) bool {
	r := s.run.Load()
	if r == nil || query.Type() == gstc.QueryCaps || query.Type() == gstc.QueryAcceptCaps {
		return s.src.ForwardQuery(query)
	}
	return r.query(query)
}
