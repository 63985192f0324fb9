package worker

import (
	"context"
	"image"
	"sync"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/mask"
)

// pictureSides bound the longer side of a picture. There are few, so that viewers share them.
var pictureSides = [...]int{480, 960, 1920}

const (
	pictureInterval = 60 * time.Millisecond // the least between two pictures of a size
	encoderIdle     = 10 * time.Second
)

// A screen holds a camera's newest frame. Viewers encode it on their own goroutines, so the camera never waits for one,
// and pays nothing while there is none.
type screen struct {
	mu     sync.Mutex
	frame  *media.Frame
	result mask.Frame

	stills [len(pictureSides)]still
}

// A still is the latest picture of one size.
type still struct {
	mu      sync.Mutex // held while encoding
	encoder *media.JPEGEncoder
	idle    *time.Timer // closes it
	picture web.Picture
	number  int64
	made    time.Time
}

// show takes over a frame, which may be nil.
func (s *screen) show(frame *media.Frame, result mask.Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frame != nil {
		s.frame.Close()
	}
	s.frame, s.result = frame, result
}

func (s *screen) close() { s.show(nil, mask.Frame{}) }

// newest returns a frame for the caller to close, or nil.
func (s *screen) newest() (*media.Frame, mask.Frame, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frame == nil {
		return nil, s.result, nil
	}
	frame, err := s.frame.Share()
	return frame, s.result, err
}

func (s *screen) picture(ctx context.Context, width int, have int64) (web.Picture, error) {
	frame, result, err := s.newest()
	if frame == nil {
		return web.Picture{}, err
	}
	defer frame.Close()
	if result.Number == have {
		return web.Picture{}, nil
	}
	i, size := fit(frame.Size(), width)
	p := &s.stills[i]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.picture.JPEG == nil || result.Number > p.number && time.Since(p.made) >= pictureInterval {
		if err := p.encode(ctx, frame, result, size); err != nil {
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

func (p *still) encode(ctx context.Context, frame *media.Frame, result mask.Frame, size image.Point) (err error) {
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
	line, err := result.MarshalJSON()
	if err != nil {
		return err
	}
	jpeg, err := p.encoder.Encode(ctx, frame)
	if err != nil {
		p.rest()
		return err
	}
	p.picture, p.number, p.made = web.Picture{JPEG: jpeg, Result: line}, result.Number, started
	return nil
}

func (p *still) rest() {
	if p.encoder != nil {
		p.idle.Stop()
		p.encoder.Close()
		p.encoder = nil
	}
}
