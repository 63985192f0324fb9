// Package chooser gives maskoverlay and maskmatte the objects that their properties choose.
package chooser

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
	"masktrack/internal/choice"
)

// HidingQuery is the custom query that goes downstream to ask whether anything will hide the objects.
const HidingQuery = "GstMaskTrackHiding"

// Settings are the properties with which maskoverlay and maskmatte choose objects.
type Settings struct{ objects, except string }

// Properties lists the GObject properties of the fields.
func (s *Settings) Properties() []gstc.Property {
	return []gstc.Property{
		{Name: "objects", Value: &s.objects, Live: true,
			Blurb: "Only these objects: names, classes or id:N, separated by commas (empty = all)"},
		{Name: "except", Value: &s.except, Live: true,
			Blurb: "Not these objects: names, classes or id:N, separated by commas"},
	}
}

// Lists returns the two properties as they were written.
func (s Settings) Lists() (objects, except string) { return s.objects, s.except }

// UnmatchedPatience is on how many frames objects may be left out before an item that matches nothing is reported. A
// live stream has no end to wait for.
const UnmatchedPatience = 50

// A Chooser reads the chosen objects of each frame, and warns of what a user would not otherwise notice.
type Chooser struct {
	settings        Settings
	objects, except choice.List
	unmatched       choice.List // those of objects that have matched nothing so far
	hiding          *choice.Hiding
	leftOut         int  // frames since then with an object in view that objects does not match
	warned          bool // about a meta, since the format was set
}

// Choose returns result with only the chosen objects that are in view.
func (c *Chooser) Choose(e gstc.Element, result mask.Frame, s Settings) (mask.Frame, error) {
	if err := c.read(s); err != nil {
		return result, err
	}
	c.hiding.Choose(result) // the style may change to one that hides
	c.noteUnmatched(e, result.Objects, "left out")
	result.Objects = slices.DeleteFunc(slices.Clone(result.Objects), func(o mask.Object) bool {
		return o.Mask == nil || len(c.objects) > 0 && !c.objects.Has(o) || c.except.Has(o)
	})
	return result, nil
}

// ChooseToHide is as choice.Hiding's Choose.
func (c *Chooser) ChooseToHide(e gstc.Element, result mask.Frame, s Settings) (hidden mask.Frame, spared []mask.Object, err error) {
	if err := c.read(s); err != nil {
		return result, nil, err
	}
	c.noteUnmatched(e, result.Objects, "hidden too")
	hidden, spared = c.hiding.Choose(result)
	return hidden, spared, nil
}

func (c *Chooser) read(s Settings) error {
	if s != c.settings || c.hiding == nil {
		objects, err := choice.Parse(s.objects)
		if err != nil {
			return fmt.Errorf("objects: %w", err)
		}
		except, err := choice.Parse(s.except)
		if err != nil {
			return fmt.Errorf("except: %w", err)
		}
		c.settings, c.objects, c.except, c.unmatched, c.leftOut = s, objects, except, objects, 0
		c.hiding = choice.NewHiding(objects, except)
	}
	return nil
}

func (c *Chooser) noteUnmatched(e gstc.Element, objects []mask.Object, outcome string) {
	if c.unmatched = c.unmatched.Unmatched(objects); len(c.unmatched) == 0 {
		return
	}
	i := slices.IndexFunc(objects, func(o mask.Object) bool { return o.Mask != nil && !c.objects.Has(o) })
	if i < 0 {
		return
	}
	if c.leftOut++; c.leftOut == UnmatchedPatience {
		e.Warn(gstc.CauseSettings, fmt.Sprintf("objects: nothing has matched %v so far, and the object named %.80q, of class %.80q, is %s",
			c.unmatched, objects[i].Name, objects[i].Class, outcome))
	}
}

// Read returns a buffer's result, or the zero Frame if it has none that fits a picture of that size. The first time, a
// warning then gives the cause and the outcome; but for a buffer with no meta at all, only if one is expected.
func (c *Chooser) Read(e gstc.Element, b gstc.Buffer, size image.Point, expected bool, outcome string) mask.Frame {
	result, err := meta.Read(b)
	if err == nil && size != image.Pt(result.Width, result.Height) {
		err = fmt.Errorf("masks for %dx%d do not fit video of %dx%d", result.Width, result.Height, size.X, size.Y)
	}
	if err == nil {
		return result
	}
	if absent := errors.Is(err, meta.ErrAbsent); !c.warned && (expected || !absent) {
		if c.warned = true; absent {
			outcome += ": put masktrack upstream, with no cropping, flipping or letterboxing after it"
		}
		e.Warn(gstc.CauseFormat, fmt.Sprintf("%v, so %s", err, outcome))
	}
	return mask.Frame{}
}

// Follow takes note of an event on the sink pad.
func (c *Chooser) Follow(e gstc.Element, event gstc.Event) {
	switch event.Type() {
	case gstc.EventCaps:
		c.warned = false
	case gstc.EventEOS:
		if len(c.unmatched) > 0 && c.leftOut < UnmatchedPatience {
			e.Warn(gstc.CauseSettings, fmt.Sprintf("objects: nothing in the stream matched %v", c.unmatched))
		}
	}
}
