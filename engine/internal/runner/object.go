package runner

import (
	"image"
	"math"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// An Object is what the runner keeps of one object, and what it last found.
type Object struct {
	Slot     int
	Lasting  bool        // no prompt counts as older than the oldest pointer that the model was trained on
	Adrift   bool        // where its memories were made says nothing of where it is
	Glance   bool        // Track makes no memory of what it finds
	Frame    int64       // the number of the frame that it is looked for on
	View     search.View // where it last looked
	Logits   []float32   // its mask in that view, at a quarter of the picture's size
	Presence float32     // the logit of its being in view
	Quality  float32

	bank      bank.Bank
	corrected bool          // what was last found came from Refine
	views     []search.View // that each of its slot's memories was made from
}

// Glancing is a copy that looks for the same thing, and leaves the Object as it is: it can still Keep what it last found.
func (o *Object) Glancing() Object {
	return Object{Slot: o.Slot, Lasting: o.Lasting, Glance: true, bank: o.bank, views: o.views}
}

// Mask is what was last found, on the frame: nil if nothing.
func (o *Object) Mask() *mask.Mask { return o.maskOn(o.View.Region) }

func (o *Object) maskOn(region image.Rectangle) *mask.Mask {
	size := o.View.Grid.Times(4)
	return raster.Threshold(o.Logits, image.Pt(size.Width, size.Height), region)
}

// Claim is a mask that was made from what was last found, with the strength of each of its pixels.
func (o *Object) Claim(m *mask.Mask) raster.Claim {
	return raster.Claim{Mask: m, Logits: o.Logits, Size: o.View.Size().Div(4), Region: o.View.Region}
}

// Score is how likely it is in view.
func (o *Object) Score() float32 { return float32(1 / (1 + math.Exp(-float64(o.Presence)))) }

// Keep adds what Track or Refine last found to the bank. Without it, the next Track sees the bank as the last one did.
func (o *Object) Keep() {
	if o.corrected {
		o.bank.Correct(o.Frame)
	} else {
		o.bank.Keep(o.Frame)
	}
}

// Newest is the number of the last frame that was kept, or 0 if there is only the seed.
func (o *Object) Newest() int64 { return o.bank.Newest() }

// memory is the view that an entry of the bank was made from.
func (o *Object) memory(entry int) *search.View { return &o.views[entry%len(o.views)] }

// A Target is an object, the view to look for it in, and the row of the frame stores that holds that view.
type Target struct {
	*Object
	In  search.View
	Row int
}

// A Prompt is points or a drawn mask, in pixels of a view's picture.
type Prompt struct {
	Points []sam2.Point
	Drawn  *mask.Mask
	// Corrections are applied in turn, each to the mask that came before it.
	Corrections []Correction
}

// A Correction is all the points that still hold, or else the two corners of a part to add or to cut.
type Correction struct {
	Points   []sam2.Point
	Add, Cut bool
}
