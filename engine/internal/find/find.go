// Package find is what the sources of boxes have in common: a Finder is shown a frame and phrases, and says where they are.
package find

import (
	"context"
	"image"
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
}

// An Answer is what a Finder saw.
type Answer struct {
	Detections []Detection // the surest first, with none twice
	Text       string      // a server's own words
}

// A Detection is a box round one thing.
type Detection struct {
	Class      string     // the phrase that it answers, as that was given
	Box        [4]float64 // left, top, right, bottom, in the frame's pixels and inside it
	Confidence float32    // from 0 to 1; 1 if the Finder does not say
}
