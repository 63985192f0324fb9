package element

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"masktrack/element/internal/choice"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

// choiceSettings are the properties with which maskoverlay and maskmatte choose objects.
type choiceSettings struct{ objects, except string }

func (s *choiceSettings) properties() []gstc.Property {
	return []gstc.Property{
		{Name: "objects", Value: &s.objects, Live: true,
			Blurb: "Only these objects: names, classes or id:N, separated by commas (empty = all)"},
		{Name: "except", Value: &s.except, Live: true,
			Blurb: "Not these objects: names, classes or id:N, separated by commas"},
	}
}

// A chooser reads the chosen objects of each frame, and warns of what a user would not otherwise notice.
type chooser struct {
	settings        choiceSettings
	objects, except choice.List
	unmatched       choice.List // those of objects that have matched nothing so far
	warned          bool        // about a meta, since the format was set
}

// choose returns result with only the chosen objects that are in view.
func (c *chooser) choose(result mask.Frame, s choiceSettings) (mask.Frame, error) {
	if s != c.settings {
		objects, err := choice.Parse(s.objects)
		if err != nil {
			return result, fmt.Errorf("objects: %w", err)
		}
		except, err := choice.Parse(s.except)
		if err != nil {
			return result, fmt.Errorf("except: %w", err)
		}
		c.settings, c.objects, c.except, c.unmatched = s, objects, except, objects
	}
	c.unmatched = c.unmatched.Unmatched(result.Objects)
	result.Objects = slices.DeleteFunc(slices.Clone(result.Objects), func(o mask.Object) bool {
		return o.Mask == nil || len(c.objects) > 0 && !c.objects.Has(o) || c.except.Has(o)
	})
	return result, nil
}

// read returns a buffer's result, or the zero Frame if it has none that fits a picture of that size. The first time, a
// warning then gives the cause and the outcome; but for a buffer with no meta at all, only if one is expected.
func (c *chooser) read(e gstc.Element, b gstc.Buffer, size image.Point, expected bool, outcome string) mask.Frame {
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

// follow takes note of an event on the sink pad.
func (c *chooser) follow(e gstc.Element, event gstc.Event) {
	switch event.Type() {
	case gstc.EventCaps:
		c.warned = false
	case gstc.EventEOS:
		if len(c.unmatched) > 0 {
			e.Warn(gstc.CauseSettings, fmt.Sprintf("objects: nothing in the stream matched %v", c.unmatched))
		}
	}
}
