// Package find is what the sources of boxes have in common: a Finder is shown a frame and phrases, and says where they are.
package find

import (
	"context"
	"image"
	"sync/atomic"
)

// A Finder is safe for concurrent use.
type Finder interface {
	// Find returns soon after ctx is done, and does not use the picture afterwards. No match is no error.
	Find(ctx context.Context, q Query) (Answer, error)
	Close()
}

// A Picture is engine.Picture. It takes one call at a time.
type Picture interface {
	Scale(dst []byte, width, height int, region image.Rectangle) error
}

// A Query asks what is on a frame.
type Query struct {
	Picture Picture
	Size    image.Point
	// Phrases are the things to look for. With none, a Finder that can names things itself, and another gives an error.
	Phrases []string
	// Confidence is the least that a Detection may have. With 0 the Finder chooses.
	Confidence float32
	// Following says that nobody has seen the phrases on this frame: it is one of a series of looks, which start objects
	// unattended. A Finder that cannot tell when a thing is absent then gives an error.
	Following bool
	// Memory, if there is one, lets the Finder pass over what has not changed since it last saw that camera.
	Memory *Memory
}

// A Memory is what a Finder keeps about one camera. The zero Memory is empty.
type Memory struct{ kept atomic.Pointer[any] }

// Swap replaces what is kept. A look takes it out while it works, so that another at the same time starts from nothing.
func (m *Memory) Swap(now any) (before any) {
	if m != nil {
		if p := m.kept.Swap(&now); p != nil {
			return *p
		}
	}
	return nil
}

// An Answer is what a Finder saw.
type Answer struct {
	Detections []Detection // the surest first, with none twice
	Unsure     []Detection // what it has half seen besides. These keep an object, and never start one
	Text       string      // a server's own words
}

// A Detection is a box round one thing.
type Detection struct {
	Class      string     // the phrase that it answers, as that was given
	Box        [4]float64 // left, top, right, bottom, in the frame's pixels and inside it
	Confidence float32    // from 0 to 1; 1 if the Finder does not say
}
