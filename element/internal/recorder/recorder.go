// Package recorder is the masksink element, which writes video as H.264 in an MP4 file.
package recorder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"masktrack/element/internal/base"
	"masktrack/element/internal/gstc"
)

// Register adds the element to a plugin.
func Register(plugin *gst.Plugin) bool {
	return base.Factory{Name: "masksink", TypeName: "GstMaskSink", Impl: &recorder{}, Parent: gstc.ExtendsSink}.Register(plugin)
}

type settings struct {
	location string
	crf      int
}

var defaults = settings{crf: 18}

// Properties lists the element's own.
func (s *settings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "location", Value: &s.location, Blurb: "The MP4 file to write, which is made or replaced at the first frame"},
		{Name: "crf", Value: &s.crf, Min: 1, Max: 50, Blurb: "x264's constant rate factor: 6 more about halves the file, and loses detail"},
	}
}

type recorder struct {
	base.Store[settings, *settings]
	element gstc.Element

	// These belong to the streaming thread, and to a change of state while there is none.
	recording
}

// A recording is the element's state from PAUSED until it is READY again.
type recording struct {
	settings settings
	format   *gstc.Format
	segment  gstc.Segment
	movie    *movie // nil until the first frame, and once it is finished
	over     bool   // the file is finished, or an error has been posted
}

// New implements glib.GoObjectSubclass.
func (*recorder) New() glib.GoObjectSubclass {
	r := new(recorder)
	r.Set(defaults)
	return r
}

// ClassInit implements glib.GoObjectSubclass.
func (*recorder) ClassInit(class *glib.ObjectClass) {
	gst.ToElementClass(class).SetMetadata("Video writer", "Sink/Video",
		"Writes any raw video as H.264 in an MP4 file, with each frame at its own time", base.Author)
	gstc.AddTemplates(class, gstc.Template{Name: "sink", Direction: gst.PadDirectionSink, Presence: gst.PadPresenceAlways, Caps: "video/x-raw"})
	gstc.InstallProperties(class, defaults.Properties())
}

// Constructed implements glib.GoObject.
func (r *recorder) Constructed(object *glib.Object) {
	r.element = gstc.ElementOf(object)
	r.element.Set("sync", "false")
	r.element.Set("enable-last-sample", "false")
}

// ChangeState implements gst.ElementImpl.
func (r *recorder) ChangeState(self *gst.Element, change gst.StateChange) (result gst.StateChangeReturn) {
	defer r.element.Recover()
	if change == gst.StateChangeReadyToPaused {
		r.recording = recording{settings: r.Settings()}
		if err := checkLocation(r.settings.location); err != nil {
			r.fail(err)
			return gst.StateChangeFailure
		}
	}
	if result = self.ParentChangeState(change); change == gst.StateChangePausedToReady && !r.over {
		r.cutOff()
	}
	return result
}

// checkLocation finds now what would otherwise show only at a camera's first frame.
func checkLocation(path string) error {
	if path == "" {
		return errors.New("masksink needs a location")
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	} else if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return errors.New("its folder does not exist")
	}
	return nil
}

// cutOff leaves a playable file of a stream that was stopped before its end. Only a live one has no end to wait for.
func (r *recorder) cutOff() {
	if m := r.movie; m == nil {
		r.fail(errNoFrames)
	} else if r.finish() && !m.live {
		r.fail(fmt.Errorf("the video was stopped before its end, after %d frames", m.frames))
	}
}

var errNoFrames = errors.New("no frame has come")

// Notice implements gstc.SinkImpl.
func (r *recorder) Notice(event gstc.Event) bool {
	switch event.Type() {
	case gstc.EventCaps:
		sane := event.Ref().Sane()
		defer sane.Unref()
		var err error
		r.format, err = sane.AnyFormat()
		return err == nil
	case gstc.EventSegment:
		r.segment = event.Segment()
	case gstc.EventEOS:
		if r.movie != nil {
			return r.finish()
		} else if !r.over && !r.isLive() { // an error now would cut off other cameras' files, so theirs comes as they stop
			r.fail(errNoFrames)
			return false
		}
	}
	return true
}

func (r *recorder) isLive() bool {
	l, _ := r.element.Pad("sink").PeerLatency()
	return l.Live
}

// Render implements gstc.SinkImpl.
func (r *recorder) Render(frame gstc.Buffer) gstc.Flow {
	var err error
	switch {
	case r.format == nil:
		return gstc.FlowNotNegotiated
	case r.over:
		err = errors.New("a frame has come after the file's end")
	case r.movie == nil:
		r.movie, err = startMovie(r.settings, r.format, r.isLive())
	}
	if err == nil {
		err = r.movie.write(frame, r.format, r.segment.RunningTime(frame))
	}
	if err == nil {
		return gstc.FlowOK
	}
	if r.movie != nil {
		r.movie.close()
		r.movie = nil
	}
	r.fail(err)
	return gstc.FlowError
}

func (r *recorder) finish() bool {
	err := r.movie.finish()
	r.movie.close()
	if r.movie, r.over = nil, true; err != nil {
		r.fail(err)
	}
	return err == nil
}

func (r *recorder) fail(err error) {
	r.over = true
	path := r.settings.location
	if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/dev/fd" {
		path = target
	}
	r.element.ErrorAbout(gstc.CauseWrite, fmt.Sprintf("writing %q", path), err.Error())
}
