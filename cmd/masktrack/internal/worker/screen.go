package worker

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/web"
)

// pictureSides bound the longer side of a picture. There are few, so that viewers share them.
var pictureSides = [...]int{480, 960, 1920}

const (
	pictureInterval = 60 * time.Millisecond // the least between two pictures of a size
	encoderIdle     = 10 * time.Second
)

// tapBacklog is how many frames wait for a stream. They come in bursts, when the model ends a step.
const tapBacklog = 4

// A screen holds a camera's newest frame. Viewers hide, draw and encode on their own goroutines, so the camera never waits
// for one, and pays nothing while there is none.
type screen struct {
	mu     sync.Mutex
	latest trackedFrame // with no frame at first and at last
	taps   map[chan trackedFrame]bool
	hiders atomic.Int32 // the taps that need people hidden

	stills [len(pictureSides)]still
}

// A still is the latest picture of one size.
type still struct {
	mu      sync.Mutex // held while encoding
	encoder *media.JPEGEncoder
	idle    *time.Timer // closes it
	picture web.Picture
	number  int64
	hidden  bool
	made    time.Time
}

// show takes over a frame.
func (s *screen) show(next trackedFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest.close()
	s.latest = next
	for frames := range s.taps {
		if next.frame == nil || len(frames) == cap(frames) {
			continue
		}
		if shared, err := next.share(); err == nil {
			frames <- shared
		}
	}
}

// veil has the newest frame shown as a private camera's.
func (s *screen) veil() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest.private = true
}

func (s *screen) close() { s.show(trackedFrame{}) }

// tap yields the frames from now on, for the caller to close. A reader that falls behind misses some.
func (s *screen) tap(view restream.View) (_ <-chan trackedFrame, stop func()) {
	frames, hiders := make(chan trackedFrame, tapBacklog), int32(0)
	if view == restream.Hidden {
		hiders = 1
	}
	s.hiders.Add(hiders)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taps == nil {
		s.taps = map[chan trackedFrame]bool{}
	}
	s.taps[frames] = true
	return frames, func() {
		s.hiders.Add(-hiders)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.taps, frames)
		for len(frames) > 0 {
			(<-frames).close()
		}
	}
}

// newest returns a frame for the caller to close, which may have no frame.
func (s *screen) newest() (trackedFrame, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest.frame == nil {
		return trackedFrame{}, nil
	}
	return s.latest.share()
}

func (s *screen) picture(ctx context.Context, width int, have int64) (web.Picture, error) {
	newest, err := s.newest()
	if newest.frame == nil {
		return web.Picture{}, err
	}
	defer newest.close()
	result := newest.result
	if result.Number == have {
		return web.Picture{}, nil
	}
	i, size := fit(newest.size(), width)
	p := &s.stills[i]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.picture.JPEG == nil || newest.private && !p.hidden || result.Number > p.number && time.Since(p.made) >= pictureInterval {
		if err := p.encode(ctx, newest, size); err != nil {
			return web.Picture{}, err
		}
	}
	// A viewer that has just changed sizes must not go back in time.
	if p.number == have || p.number < have && have < result.Number {
		return web.Picture{}, nil
	}
	return p.picture, nil
}

// fit chooses the smallest picture that is nearly as wide as asked, or has all the frame's pixels.
func fit(frame image.Point, width int) (index int, size image.Point) {
	longer := max(frame.X, frame.Y)
	for index = range pictureSides {
		side := min(pictureSides[index], longer)
		if size = image.Pt(max(frame.X*side/longer, 1), max(frame.Y*side/longer, 1)); side == longer || 5*size.X >= 4*width {
			break
		}
	}
	return index, size
}

func (p *still) encode(ctx context.Context, s trackedFrame, size image.Point) (err error) {
	if p.encoder == nil || p.encoder.Size != size {
		p.rest()
		if p.encoder, err = media.OpenJPEG(size); err != nil {
			return err
		}
		p.idle = time.AfterFunc(encoderIdle, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.rest()
		})
	}
	p.idle.Reset(encoderIdle)
	started := time.Now()
	line, err := s.result.MarshalJSON()
	if err != nil {
		return err
	}
	frame, err := s.developFor(size)
	if err != nil {
		return err
	}
	defer frame.Close()
	jpeg, err := p.encoder.Encode(ctx, frame)
	if err != nil {
		p.rest()
		return err
	}
	p.picture, p.number, p.hidden, p.made = web.Picture{JPEG: jpeg, Result: line}, s.result.Number, s.private, started
	return nil
}

func (p *still) rest() {
	if p.encoder != nil {
		p.idle.Stop()
		p.encoder.Close()
		p.encoder = nil
	}
}
