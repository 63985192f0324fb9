package media

// #include "media.h"
import "C"

import (
	"fmt"
	"time"
	"unsafe"

	"masktrack/engine/mask"
)

// An Encoder writes an MP4 file through a masksink.
type Encoder struct {
	*pipeline
	interval time.Duration
}

// NewEncoder starts a video. Frames that have no time follow each other at the interval. A live one can be played
// though it is never finished.
func NewEncoder(path string, interval time.Duration, live bool) (*Encoder, error) {
	p, err := play(fmt.Sprintf("appsrc name=app format=time is-live=%t ! masksink name=io", live), property{"location", path})
	if err != nil {
		return nil, err
	}
	return &Encoder{p, interval}, nil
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
	f.buffer.pts, f.buffer.dts = C.GstClockTime(f.PTS), C.GST_CLOCK_TIME_NONE // none is -1 there too
	if f.PTS == mask.NoPTS && f.Duration() == 0 {
		f.buffer.duration = C.GstClockTime(e.interval)
	}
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
