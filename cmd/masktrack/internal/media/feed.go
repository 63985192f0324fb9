package media

/*
#include "media.h"

// The running time of an element that is playing, or else -1.
static gint64
playing_time (GstElement *element)
{
  GstState state;

  gst_element_get_state (element, &state, NULL, 0);
  return state == GST_STATE_PLAYING ? gst_element_get_current_running_time (element) : GST_CLOCK_TIME_NONE;
}
*/
import "C"

import (
	"time"
	"unsafe"

	"masktrack/engine/mask"
)

// FeedBin describes a bin that makes RTP of H.264 from what a Feed gives it. When its output is held up it loses frames.
//
// As a byte stream, x264 puts the parameter sets before each key frame. rtph264pay's config-interval would put them
// before each of its slices, which ffmpeg takes for so many frames.
const FeedBin = "( appsrc name=app is-live=true format=time max-bytes=0 max-buffers=4 leaky-type=downstream" +
	" ! videoconvert ! videoscale ! video/x-raw,format=I420,width=[16,16384,2],height=[16,16384,2]" +
	" ! x264enc tune=zerolatency speed-preset=superfast threads=2 pass=qual quantizer=23 vbv-buf-capacity=0" +
	" ! video/x-h264,stream-format=byte-stream ! rtph264pay name=pay0 pt=96 )"

const (
	keyInterval = 2 * time.Second // the longest that a new viewer waits
	mostLag     = time.Second     // of a frame's own time behind the clock, before the two are matched afresh
)

// CheckFeed returns an error if GStreamer cannot make a FeedBin.
func CheckFeed() error {
	p, err := build("appsrc name=unused " + FeedBin)
	if err == nil {
		p.close()
	}
	return err
}

// A Feed gives frames to a FeedBin that someone else runs. It is for one goroutine at a time.
type Feed struct {
	pipeline
	timeline timeline
	key      time.Duration // when the next key frame is due
}

// NewFeed takes over a reference to the *GstBin.
func NewFeed(bin unsafe.Pointer) *Feed {
	f := &Feed{pipeline: pipeline{bin: (*C.GstElement)(bin)}}
	f.app = f.child("app")
	return f
}

// Write takes over a frame that Copy made, and never waits.
func (f *Feed) Write(frame *Frame) {
	now := time.Duration(C.playing_time(f.app))
	if now < 0 {
		frame.Close()
		return
	}
	if now >= f.key {
		f.key = now + keyInterval
		C.gst_element_send_event(f.child("pay0"), C.gst_video_event_new_upstream_force_key_unit(C.GST_CLOCK_TIME_NONE, C.TRUE, 0))
	}
	C.media_strip(frame.buffer)
	frame.buffer.pts = C.GstClockTime(f.timeline.place(frame.PTS, now))
	frame.buffer.dts, frame.buffer.duration = C.GST_CLOCK_TIME_NONE, C.GST_CLOCK_TIME_NONE
	f.push(frame)
}

// Close lets go of the bin.
func (f *Feed) Close() { C.gst_object_unref(C.gpointer(f.bin)) }

// A timeline gives frames times that only rise and are never ahead of the clock. They keep the camera's own spacing,
// though they come unevenly for having waited for their masks.
type timeline struct{ offset, last time.Duration }

func (t *timeline) place(pts, now time.Duration) time.Duration {
	if at := pts + t.offset; pts == mask.NoPTS || at > now || at < now-mostLag {
		t.offset = now - pts
	}
	t.last = max(pts+t.offset, t.last+time.Millisecond)
	return t.last
}
