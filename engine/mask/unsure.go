package mask

import (
	"fmt"
	"image"
	"slices"
)

// An Unsure is a place with no mask where something that the camera tracks or follows may be. Whoever hides objects
// hides these too.
type Unsure struct {
	Cause Cause
	Box   image.Rectangle
	Class string // of what may be there; empty if that may be anything
	ID    int    // of the object that may be there; 0 if it may be a newcomer
}

// A Cause says why a place is Unsure.
type Cause string

// The causes.
const (
	Seen     Cause = "seen"     // the finder's latest look has a box there
	Lost     Cause = "lost"     // an object was last there
	Changed  Cause = "changed"  // it is not as it was when a look last found it empty
	Starting Cause = "starting" // no look has been answered yet, so this is the whole picture
	Failing  Cause = "failing"  // likewise, and one has failed
	Silent   Cause = "silent"   // likewise, and the detector upstream has given no sign of life
)

// MaxUnsure is the most Unsure places that a Frame has.
const MaxUnsure = 1024

// Accounts reports whether the masks and the unsure places together hold all that is to be hidden on a picture of that size.
func (f Frame) Accounts(size image.Point) bool {
	return f.Describes(size) || f.Watched && f.State == Stale && size == image.Pt(f.Width, f.Height)
}

// Unlooked reports whether the cause is that nobody has looked for newcomers yet.
func (c Cause) Unlooked() bool { return c == Starting || c == Failing || c == Silent }

// Unlooked is why nobody has looked for newcomers yet, or empty if someone has.
func (f Frame) Unlooked() Cause {
	if i := slices.IndexFunc(f.Unsure, func(u Unsure) bool { return u.Cause.Unlooked() }); i >= 0 {
		return f.Unsure[i].Cause
	}
	return ""
}

// CheckUnsure refuses places that a writer other than ours may have put off the picture, or has too many of.
func (f Frame) CheckUnsure() error {
	if len(f.Unsure) > MaxUnsure {
		return fmt.Errorf("unsure: %d places are over the limit of %d", len(f.Unsure), MaxUnsure)
	}
	for _, u := range f.Unsure {
		if u.Box.Empty() || !u.Box.In(image.Rect(0, 0, f.Width, f.Height)) {
			return fmt.Errorf("unsure: box %v is not in the frame's %dx%d", u.Box, f.Width, f.Height)
		}
	}
	return nil
}

type unsureJSON struct {
	Cause Cause  `json:"cause"`
	Box   [4]int `json:"box"`
	Class string `json:"class,omitzero"`
	ID    int    `json:"id,omitzero"`
}

func encodeUnsure(all []Unsure) (out []unsureJSON) {
	for _, u := range all {
		out = append(out, unsureJSON{u.Cause, [4]int{u.Box.Min.X, u.Box.Min.Y, u.Box.Max.X, u.Box.Max.Y}, u.Class, u.ID})
	}
	return out
}

func decodeUnsure(all []unsureJSON) (out []Unsure) {
	for _, u := range all {
		out = append(out, Unsure{u.Cause, image.Rect(u.Box[0], u.Box[1], u.Box[2], u.Box[3]), u.Class, u.ID})
	}
	return out
}
