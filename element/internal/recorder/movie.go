package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/gstc"
)

// With no B-frames, the samples' durations alone carry each frame's time, to a tick of MPEG's 90 kHz clock, and no edit
// list can cut the last one off. Without a buffer of 0, x264enc would hold even a constant quality to 2 Mbit/s.
const encoding = "x264enc name=encode speed-preset=veryfast pass=qual quantizer=%d vbv-buf-capacity=0 bframes=0 %s" +
	" ! mp4mux trak-timescale=90000 movie-timescale=90000 %s ! filesink name=file async=false %s"

const smallest = 16 // side that mp4mux takes

// A movie is a file that is being written. Its picture has the size of its first frame.
type movie struct {
	pipeline gstc.Pipeline
	feed     gstc.Pad
	live     bool
	failure  chan error
	ended    chan struct{}

	picture, encoded *gstc.Format // the second has even sides, as H.264 needs; in memory the two are alike
	fitted           *gstc.Format // what fitter takes
	fitter           *gstc.Fitter

	clock   timeline
	frames  int64
	written atomic.Int64
}

func startMovie(s settings, first *gstc.Format, live bool) (*movie, error) {
	m := &movie{live: live, failure: make(chan error, 1), ended: make(chan struct{})}
	m.clock = timeline{rebase: live, step: cmp.Or(first.Interval(), 40*time.Millisecond)}
	size := first.Size()
	if min(size.X, size.Y) < smallest-1 {
		return nil, fmt.Errorf("the picture is %dx%d, and an MP4 needs %d pixels each way", size.X, size.Y, smallest)
	}
	m.picture = first.Recast("I420", "", size)
	m.encoded = m.picture.Recast("I420", "", size.Add(image.Pt(size.X%2, size.Y%2)))

	description := fmt.Sprintf(encoding, s.crf, "", "", "")
	if live { // nothing is kept back for long, and each second is a fragment that plays without the file's end
		description = fmt.Sprintf(encoding, s.crf, "tune=zerolatency", "fragment-duration=1000", "buffer-mode=unbuffered")
	}
	var err error
	m.pipeline, err = gstc.NewPipeline(description, func(f gstc.Failure) {
		select {
		case m.failure <- errors.New(f.Text):
		default:
		}
	}, sync.OnceFunc(func() { close(m.ended) }))
	if err != nil {
		return nil, err
	}
	encoder := m.pipeline.Child("encode")
	encoder.Pad("src").WatchBuffers(func(b gstc.Buffer) gstc.Buffer { m.written.Add(1); return b })
	m.pipeline.Child("file").Set("location", s.location)
	m.feed = gstc.NewLoosePad(false, gstc.Handlers{})
	if !m.feed.Link(encoder.Pad("sink")) || !m.pipeline.Play() ||
		!m.feed.PushEvent(gstc.NewVideoStart()) || !m.feed.PushEvent(m.encoded.CapsEvent()) || !m.feed.PushEvent(gstc.NewTimeSegment()) {
		defer m.close()
		return nil, m.why("the encoder does not start")
	}
	return m, nil
}

// why prefers what the pipeline has said.
func (m *movie) why(otherwise string) error {
	select {
	case err := <-m.failure:
		return err
	default:
		return errors.New(otherwise)
	}
}

// write copies a frame, since the encoder holds dozens, and upstream may have few.
func (m *movie) write(frame gstc.Buffer, format *gstc.Format, at time.Duration) error {
	if format != m.fitted {
		fitter, err := gstc.NewFitter(format, m.picture, fit(format.DisplayAspect()/m.picture.DisplayAspect(), m.picture.Size()))
		if err != nil {
			return err
		}
		if m.fitter != nil {
			m.fitter.Close()
		}
		m.fitter, m.fitted = fitter, format
	}
	canvas := m.encoded.NewFrame()
	if err := cmp.Or(m.fitter.Fit(canvas, frame), m.encoded.Planes(canvas, true, m.repeatEdges)); err != nil {
		canvas.Unref()
		return err
	}
	canvas.SetTimes(m.clock.place(at, frame.Duration()))
	m.frames++
	if flow := m.feed.Push(canvas); flow != gstc.FlowOK || len(m.failure) > 0 {
		return m.why(fmt.Sprintf("the encoder has stopped: %v", flow))
	}
	return nil
}

// fit is where in a picture a frame goes that is so many times as wide for its height.
func fit(wider float64, size image.Point) image.Rectangle {
	margin := func(side int, share float64) int { return int(math.Round(float64(side)*(1-min(share, 1))/4)) * 2 }
	m := image.Pt(min(margin(size.X, wider), (size.X-1)/4*2), min(margin(size.Y, 1/wider), (size.Y-1)/4*2))
	return image.Rectangle{Min: m, Max: size.Sub(m)}
}

// repeatEdges fills the column and the row that an odd side gains.
func (m *movie) repeatEdges(planes []gstc.Plane) {
	luma, size := planes[0], m.picture.Size()
	if size.X%2 == 1 {
		for y := range size.Y {
			luma.Pix[y*luma.Stride+size.X] = luma.Pix[y*luma.Stride+size.X-1]
		}
	}
	if size.Y%2 == 1 {
		copy(luma.Pix[size.Y*luma.Stride:], luma.Pix[(size.Y-1)*luma.Stride:])
	}
}

func (m *movie) finish() error {
	if !m.feed.PushEvent(gstc.NewEOS()) {
		return m.why("the encoder has stopped")
	}
	select {
	case err := <-m.failure:
		return err
	case <-m.ended:
	}
	if written := m.written.Load(); written != m.frames || len(m.failure) > 0 {
		return m.why(fmt.Sprintf("the encoder gave %d frames for %d", written, m.frames))
	}
	return nil
}

func (m *movie) close() {
	m.pipeline.Close()
	m.feed.Discard()
	if m.fitter != nil {
		m.fitter.Close()
	}
}

// A timeline gives frames the times that an MP4 can hold, which neither stand still nor go back.
type timeline struct {
	rebase bool // the first frame is at 0, however late its camera came

	begun             bool
	shift, last, step time.Duration
}

// place returns a frame's time and duration. The duration counts for the last frame, and for one that has no time.
func (t *timeline) place(at, duration time.Duration) (time.Duration, time.Duration) {
	const tick = time.Second / 90_000
	switch shifted := at + t.shift; {
	case !t.begun:
		if t.begun = true; t.rebase {
			t.shift = -max(at, 0)
		}
		t.last = max(at, 0) + t.shift
	case at == gstc.NoTime:
		t.last += t.step
	case shifted > t.last+tick:
		t.last, t.step = shifted, shifted-t.last
	case shifted < t.last-time.Second: // after a seek, or in another stream
		t.last += t.step
		t.shift = t.last - at
	default:
		t.last += min(t.step, time.Millisecond)
	}
	if duration < time.Millisecond {
		duration = t.step
	} else if at == gstc.NoTime {
		t.step = duration
	}
	return t.last, duration
}
