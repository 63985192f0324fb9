package media

// #include "media.h"
import "C"

import (
	"fmt"
	"image"
	"time"
	"unsafe"

	"masktrack/engine/mask"
)

// h264 takes a width and a height, and for each -1 if it is odd: H.264 needs even sides, so those gain a pixel.
// With no B-frames, the MP4's sample durations alone carry each frame's time, to a tick of MPEG's 90 kHz clock.
const h264 = "appsrc name=app format=time ! videoconvert ! videoscale ! video/x-raw,format=I420,width=%d,height=%d" +
	" ! videobox right=%d bottom=%d" +
	" ! x264enc speed-preset=veryfast pass=qual quantizer=20 vbv-buf-capacity=0 bframes=0" +
	" ! mp4mux trak-timescale=90000 movie-timescale=90000 ! filesink name=io"

// An Encoder writes an MP4 file in which each frame keeps its own time.
type Encoder struct {
	*pipeline
	last, step time.Duration // the previous frame's time, and how long after its own predecessor it came
}

// NewEncoder starts a video of a size. Frames that have no time follow each other at the interval.
func NewEncoder(path string, size image.Point, interval time.Duration) (*Encoder, error) {
	p, err := play(fmt.Sprintf(h264, size.X, size.Y, -(size.X%2), -(size.Y%2)), property{"location", path})
	if err != nil {
		return nil, err
	}
	return &Encoder{p, mask.NoPTS, interval}, nil
}

// Write takes over a frame that Copy made.
func (e *Encoder) Write(f *Frame) error {
	const queued = 2
	for C.gst_app_src_get_current_level_buffers((*C.GstAppSrc)(unsafe.Pointer(e.app))) >= queued {
		// An appsrc that blocks by itself would wait for ever on a pipeline that has failed.
		if _, err := e.await(0, time.Millisecond); err != nil {
			f.Close()
			return err
		}
	}
	switch {
	case e.last == mask.NoPTS:
		e.last = max(f.PTS, 0)
	case f.PTS > e.last:
		e.last, e.step = f.PTS, f.PTS-e.last
	case f.PTS == mask.NoPTS:
		e.last += e.step
	default: // an MP4's time cannot stand still or go back
		e.last += min(e.step, time.Millisecond)
	}
	f.buffer.pts, f.buffer.dts, f.buffer.duration = C.GstClockTime(e.last), C.GST_CLOCK_TIME_NONE, C.GstClockTime(e.step)
	e.push(f)
	return e.failure()
}

// Finish completes the file.
func (e *Encoder) Finish() error {
	C.gst_app_src_end_of_stream((*C.GstAppSrc)(unsafe.Pointer(e.app)))
	const forever = -1
	message, err := e.await(C.GST_MESSAGE_EOS, forever)
	if err == nil {
		C.gst_message_unref(message)
	}
	return err
}

// Close releases the encoder, whether or not it has finished.
func (e *Encoder) Close() { e.close() }
