// Package mask holds tracking results as plain values, with their JSON.
package mask

import (
	"image"
	"time"
)

// An Object is one tracked object on one frame.
type Object struct {
	ID      int // counts from 1 on each camera, and is never reused
	Name    string
	Class   string  // empty when unknown
	Score   float32 // how likely the object is in view, from 0 to 1
	Quality float32 // the model's estimate of the mask's IoU
	Mask    *Mask   // nil while the object is hidden

	// BoxOnly says that its line has no mask. When such a line is read, Mask fills the box, but has the object's own
	// Area and Centroid.
	BoxOnly bool
}

// State says whose masks a Frame carries.
type State string

// The states of a Frame.
const (
	Tracked State = "tracked" // the masks are this frame's
	Held    State = "held"    // they are those of TrackedFrame, a recent one
	Stale   State = "stale"   // masks are missing, and nothing may be taken as unmasked
)

// NoPTS is the PTS of a frame that has no timestamp.
const NoPTS time.Duration = -1

// A Frame is the result for one frame of one camera. Its JSON is a result line.
type Frame struct {
	Camera        string
	Number        int64         // counts the camera's frames from 0
	PTS           time.Duration // stream time, or NoPTS
	UTC           time.Time     // zero when unknown
	Width, Height int
	State         State
	TrackedFrame  int64         // the frame that the masks were found on; negative when there is none
	Age           time.Duration // how long before this frame that was, when Held; 0 when unknown
	Objects       []Object
	Unsure        []Unsure // where else something may be
	// Watched says that this very picture has been compared with the empty scene, so that Unsure has all that has moved
	// out from under the masks, whatever the State.
	Watched bool
	Counts  // empty unless zones or lines are counted
}

// Describes reports whether f says where the objects are on a picture of that size. If not, nothing in the picture may
// be taken as unmasked.
func (f Frame) Describes(size image.Point) bool {
	return (f.State == Tracked || f.State == Held) && size == image.Pt(f.Width, f.Height)
}
