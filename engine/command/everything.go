package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"masktrack/engine/mask"
)

// Limits on EverythingOptions.
const (
	MaxGrid            = 128
	MaxMasks           = 1024
	MaxStabilityOffset = 32
)

// EverythingOptions say how to find all that is in a picture. The zero value is the defaults of SAM 2's own generator.
type EverythingOptions struct {
	// Grid is the number of clicks along each side of the picture. By default it is 32.
	Grid int `json:"grid,omitempty"`
	// Quality is what the model's estimate of a mask's IoU must be above, from 0 to 1. By default it is 0.8.
	Quality *float64 `json:"quality,omitempty"`
	// Stability is the least IoU between a mask's logits cut at -StabilityOffset and at +StabilityOffset, from 0 to 1.
	// By default it is 0.95, and the offset 1.
	Stability       *float64 `json:"stability,omitempty"`
	StabilityOffset *float64 `json:"stability_offset,omitempty"`
	// NMS is the IoU of two masks' boxes above which only the one of higher quality is kept. By default it is 0.7.
	NMS *float64 `json:"nms,omitempty"`
	// MinArea is the fewest pixels in a mask.
	MinArea int `json:"min_area,omitempty"`
	// Limit is the most masks to give, the best first. By default it is MaxMasks.
	Limit int `json:"limit,omitempty"`
}

// WithDefaults fills in what is not set.
func (o EverythingOptions) WithDefaults() EverythingOptions {
	return EverythingOptions{
		Grid: cmp.Or(o.Grid, 32), Quality: cmp.Or(o.Quality, new(0.8)),
		Stability: cmp.Or(o.Stability, new(0.95)), StabilityOffset: cmp.Or(o.StabilityOffset, new(1.0)),
		NMS: cmp.Or(o.NMS, new(0.7)), MinArea: o.MinArea, Limit: cmp.Or(o.Limit, MaxMasks),
	}
}

// Validate checks each option against its limits.
func (o EverythingOptions) Validate() error {
	o = o.WithDefaults()
	return cmp.Or(
		checkRange("grid", o.Grid, 1, MaxGrid), checkRange("quality", *o.Quality, 0, 1),
		checkRange("stability", *o.Stability, 0, 1), checkRange("stability_offset", *o.StabilityOffset, 0, MaxStabilityOffset),
		checkRange("nms", *o.NMS, 0, 1), checkRange("min_area", o.MinArea, 0, math.MaxInt32), checkRange("limit", o.Limit, 1, MaxMasks))
}

func checkRange[T int | float64](field string, value, least, most T) error {
	if least <= value && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %v, but must be from %v to %v", field, value, least, most)
}

// Findings are what the reply to an Everything or a Find carries.
type Findings struct {
	Found   int       `json:"found"`            // how many passed the filters, before any limit
	Masks   []Finding `json:"masks,omitzero"`   // of an Everything, the best first; with Track, those that are now tracked
	Objects []Match   `json:"objects,omitzero"` // of a Find, the surest first
	Text    string    `json:"text,omitempty"`   // the words of the server that answered a Find
	Note    string    `json:"note,omitempty"`   // why there are fewer than were asked for, if there were more to give
}

// A Finding is one mask of a picture.
type Finding struct {
	ID        int      `json:"id,omitempty"` // this and Name are of the object that it started, if any
	Name      string   `json:"name,omitempty"`
	Quality   float32  `json:"quality"`
	Stability float32  `json:"stability"`
	Box       [4]int   `json:"box"` // left, top, right, bottom, the last two exclusive
	Area      int      `json:"area"`
	Mask      mask.RLE `json:"mask"`
}

var everythingFields = []string{"grid", "quality", "stability", "stability_offset", "nms", "min_area", "limit", "track"}

func (c *Command) parseEverything(found fields) error {
	// Each is checked here too, since a Command would take 0 for the default.
	whole := func(field string, to *int, least, most int) error {
		raw := found.get(field)
		if raw == nil {
			return nil
		}
		n, ok := asInteger(raw)
		if !ok {
			return fmt.Errorf("%s is %s, but must be a whole number from %d to %d", field, show(raw), least, most)
		}
		*to = int(n)
		return checkRange(field, *to, least, most)
	}
	number := func(field string, to **float64) error {
		raw := found.get(field)
		if raw == nil {
			return nil
		}
		n, ok := asNumber(raw)
		if !ok {
			return fmt.Errorf("%s is %s, but must be a finite number", field, show(raw))
		}
		*to = &n
		return nil
	}
	o := &c.Options
	return cmp.Or(
		whole("grid", &o.Grid, 1, MaxGrid), number("quality", &o.Quality), number("stability", &o.Stability),
		number("stability_offset", &o.StabilityOffset), number("nms", &o.NMS), whole("min_area", &o.MinArea, 0, math.MaxInt32),
		whole("limit", &o.Limit, 1, MaxMasks), whole("track", &c.Track, 1, MaxMasks))
}

// checkEverything is Validate for what concerns an Everything, in a command of any kind.
func (c Command) checkEverything() error {
	switch {
	case c.Op == Find && c.Track == 0 && c.Options == EverythingOptions{Limit: c.Options.Limit}:
		return c.Options.Validate()
	case c.Op != Everything && (c.Options != EverythingOptions{} || c.Track != 0):
		return fmt.Errorf("%s takes none of the fields of everything: %s", c.Op, strings.Join(everythingFields, ", "))
	case c.Op != Everything:
		return nil
	case c.Name != "" || c.Box != nil || len(c.Points) > 0 || c.Mask != nil:
		return errors.New("everything takes no name, box, points or mask")
	case c.Track != 0 && c.Options.Limit != 0:
		return errors.New("give limit or track, not both")
	}
	return cmp.Or(c.Options.Validate(), checkRange("track", c.Track, 0, MaxMasks))
}
