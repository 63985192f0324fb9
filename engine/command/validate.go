package command

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"masktrack/engine/mask"
)

const knownOps = `"seed", "refine", "drop", "everything", "find", "reserve" or "rename"`

var errTooManyPoints = fmt.Errorf("points has more than the limit of %d", MaxPoints)

// Validate checks all that can be known without the frame's size. Parse, ParseSeeds and Prompt call it.
func (c Command) Validate() error {
	err := cmp.Or(checkOp(c.Op), checkName("camera", c.Camera), checkName("name", c.Name), checkRequest(c.Request),
		c.checkMoment(), c.checkFind(), c.checkRename(), c.checkPart(), c.checkEverything())
	if err != nil || c.Op == Everything || c.Op == Find || c.Op == Reserve || c.Op == Rename {
		return err
	}
	geometry := c.Box != nil || len(c.Points) > 0
	switch {
	case c.Op == Drop && (geometry || c.Mask != nil):
		return errors.New("drop takes no box, points or mask")
	case c.Op == Drop:
		return nil
	case c.Op == Refine && c.Mask != nil:
		return errors.New("refine takes no mask; to replace an object's mask, seed it again")
	case c.Op == Refine && !geometry:
		return errors.New("refine needs a box or points")
	case geometry && c.Mask != nil:
		return errors.New("mask cannot be combined with box or points")
	case c.Mask != nil:
		return checkMask(*c.Mask)
	case !geometry:
		return errors.New("seed needs a box, points or a mask")
	}
	return cmp.Or(c.checkBox(), c.checkPoints())
}

func checkOp(op Op) error {
	switch op {
	case Seed, Refine, Drop, Everything, Find, Reserve, Rename:
		return nil
	case "":
		return errors.New("op is missing; use " + knownOps)
	}
	return fmt.Errorf(`unknown op %.40q; use %s`, op, knownOps)
}

func checkName(field, name string) error {
	switch {
	case len(name) > MaxNameBytes:
		return fmt.Errorf("%s is longer than the limit of %d bytes", field, MaxNameBytes)
	case !utf8.ValidString(name):
		return fmt.Errorf("%s is not UTF-8 text", field)
	case strings.ContainsRune(name, 0): // it would end the name early in GStreamer's C strings
		return fmt.Errorf("%s contains a NUL character", field)
	}
	return nil
}

func checkRequest(raw json.RawMessage) error {
	if len(raw) == 0 {
		return nil
	}
	if len(raw) > MaxNameBytes {
		return fmt.Errorf("request is longer than the limit of %d bytes", MaxNameBytes)
	}
	_, isString := asString(raw)
	_, isNumber := asNumber(raw)
	if !json.Valid(raw) || !isString && !isNumber {
		return fmt.Errorf("request is %s, but must be a JSON string or number", show(raw))
	}
	return nil
}

func (c Command) checkMoment() error {
	switch {
	case c.Frame != nil && c.PTS != nil:
		return errors.New("give frame or pts, not both")
	case c.Frame != nil && *c.Frame < 0:
		return fmt.Errorf("frame %d is negative", *c.Frame)
	case c.PTS != nil && *c.PTS < 0:
		return fmt.Errorf("pts %d is negative", *c.PTS)
	}
	return nil
}

func (c Command) checkBox() error {
	if c.Box == nil {
		return nil
	}
	box := *c.Box
	for i, v := range box {
		if !isFinite(v) {
			return fmt.Errorf("box[%d] is %v, but must be a finite number", i, v)
		}
		// A box may overhang, but not by a whole frame: clipping such numbers would hide a mix-up of units.
		if c.Normalized && (v < -1 || v > 2) {
			return fmt.Errorf("box %s looks like pixels, but normalized units run from 0 to 1", list(box[:]...))
		}
	}
	if box[0] == box[2] || box[1] == box[3] {
		return fmt.Errorf("box %s is empty; it is [left,top,right,bottom]", list(box[:]...))
	}
	return nil
}

func (c Command) checkPoints() error {
	if len(c.Points) > MaxPoints {
		return errTooManyPoints
	}
	for i, p := range c.Points {
		if !isFinite(p.X) || !isFinite(p.Y) {
			return fmt.Errorf("points[%d] is %s, but must be finite numbers", i, list(p.X, p.Y))
		}
		if c.Normalized && (min(p.X, p.Y) < 0 || max(p.X, p.Y) > 1) {
			return fmt.Errorf("points[%d] %s is outside the frame: normalized units run from 0 to 1", i, list(p.X, p.Y))
		}
	}
	if c.Op == Seed && c.Box == nil && !slices.ContainsFunc(c.Points, func(p Point) bool { return !p.Off }) {
		return errors.New("labels are all 0, so nothing marks the object; add a box or a point labelled 1")
	}
	return nil
}

func checkMask(rle mask.RLE) error {
	if err := rle.Validate(); err != nil {
		return err
	}
	for on := 1; on < len(rle.Counts); on += 2 {
		if rle.Counts[on] > 0 {
			return nil
		}
	}
	return errors.New("mask is empty")
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// list writes coordinates as a command does: [1,2.5].
func list(values ...float64) string {
	return strings.ReplaceAll(fmt.Sprint(values), " ", ",")
}
