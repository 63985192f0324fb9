package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"masktrack/engine/mask"
)

var (
	knownFields = slices.Concat([]string{"op", "camera", "name", "request", "box", "points", "labels", "mask", "units", "frame", "pts", "to", "part"},
		findFields, everythingFields)

	errLineTooLong = fmt.Errorf("the line is longer than the limit of %d bytes", MaxLineBytes)
)

// Parse reads and validates one command. On error, the Command holds only the Request, Camera and Name
// that could be read, for the refusal to carry.
func Parse(line []byte) (Command, error) {
	if len(line) > MaxLineBytes {
		return Command{}, errLineTooLong
	}
	found, syntaxErr := readFields(trim(line))
	request, requestErr := parseRequest(found.get("request"))
	camera, cameraErr := parseName("camera", found.get("camera"))
	name, nameErr := parseName("name", found.get("name"))
	known := Command{Request: request, Camera: camera, Name: name}
	if err := cmp.Or(syntaxErr, requestErr, cameraErr, nameErr); err != nil {
		return known, err
	}
	c := known
	err := cmp.Or(c.parseOp(found), checkFieldNames(found), c.parsePrompt(found), c.parseFind(found), c.parseEverything(found),
		c.parseRename(found), c.parsePart(found), c.parseMoment(found))
	if err != nil {
		return known, err
	}
	if err := c.Validate(); err != nil {
		return known, err
	}
	return c, nil
}

// trim removes space, and the byte-order mark that begins a line wherever files have been joined.
func trim(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
}

func checkFieldNames(found fields) error {
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if !slices.Contains(knownFields, key) {
			return fmt.Errorf("unknown field %.40q; the fields are %s", key, strings.Join(knownFields, ", "))
		}
	}
	return nil
}

func parseRequest(raw json.RawMessage) (json.RawMessage, error) {
	if err := checkRequest(raw); err != nil {
		return nil, err
	}
	return raw, nil
}

func parseName(field string, raw json.RawMessage) (string, error) {
	if raw == nil {
		return "", nil
	}
	if n, ok := asInteger(raw); ok {
		return strconv.FormatInt(n, 10), nil
	}
	name, ok := asString(raw)
	if !ok {
		return "", fmt.Errorf("%s is %s, but must be a string or a whole number", field, show(raw))
	}
	if name == "" { // taking it as absent would let a blank name drop every object
		return "", fmt.Errorf("%s is empty; give one or leave the field out", field)
	}
	if err := checkName(field, name); err != nil {
		return "", err
	}
	return name, nil
}

func (c *Command) parseOp(found fields) error {
	if raw := found.get("op"); raw != nil {
		op, ok := asString(raw)
		if !ok {
			return fmt.Errorf("op is %s, but must be %s", show(raw), knownOps)
		}
		c.Op = Op(op)
	}
	return checkOp(c.Op)
}

func (c *Command) parsePrompt(found fields) (err error) {
	if raw := found.get("box"); raw != nil {
		c.Box = new([4]float64)
		if err := parseCoordinates(c.Box[:], "box", "[left,top,right,bottom]", raw); err != nil {
			return err
		}
	}
	if c.Points, err = parsePoints(found.get("points")); err != nil {
		return err
	}
	if err := parseLabels(c.Points, found.get("labels")); err != nil {
		return err
	}
	if raw := found.get("mask"); raw != nil {
		c.Mask = new(mask.RLE)
		if err := c.Mask.UnmarshalJSON(raw); err != nil {
			return err
		}
	}
	if raw := found.get("units"); raw != nil {
		units, _ := asString(raw)
		if units != "pixels" && units != "normalized" {
			return fmt.Errorf(`units is %s, but must be "pixels" or "normalized"`, show(raw))
		}
		c.Normalized = units == "normalized"
	}
	return nil
}

// parseCoordinates fills dst from a list of exactly as many numbers, whose layout is named in errors.
func parseCoordinates(dst []float64, field, layout string, raw json.RawMessage) error {
	items, ok := asList(raw, len(dst))
	if !ok || len(items) != len(dst) {
		return fmt.Errorf("%s must be %d numbers, %s", field, len(dst), layout)
	}
	for i, item := range items {
		if dst[i], ok = asNumber(item); !ok {
			return fmt.Errorf("%s[%d] is %s, but must be a finite number", field, i, show(item))
		}
	}
	return nil
}

func parsePoints(raw json.RawMessage) ([]Point, error) {
	if raw == nil {
		return nil, nil
	}
	items, ok := asList(raw, MaxPoints)
	if !ok {
		return nil, errors.New("points must be a list, [[x,y],…]")
	}
	if len(items) > MaxPoints {
		return nil, errTooManyPoints
	}
	var points []Point
	for i, item := range items {
		var xy [2]float64
		if err := parseCoordinates(xy[:], fmt.Sprintf("points[%d]", i), "[x,y]", item); err != nil {
			return nil, err
		}
		points = append(points, Point{X: xy[0], Y: xy[1]})
	}
	return points, nil
}

func parseLabels(points []Point, raw json.RawMessage) error {
	if raw == nil {
		return nil
	}
	items, ok := asList(raw, len(points))
	if !ok || len(items) != len(points) {
		return fmt.Errorf("labels must be a list as long as points, which has %d", len(points))
	}
	for i, item := range items {
		label, ok := asInteger(item)
		if !ok || label != 0 && label != 1 {
			return fmt.Errorf("labels[%d] is %s, but must be 1 (on the object) or 0 (off it)", i, show(item))
		}
		points[i].Off = label == 0
	}
	return nil
}

func (c *Command) parseMoment(found fields) error {
	if raw := found.get("frame"); raw != nil {
		frame, ok := asInteger(raw)
		if !ok {
			return fmt.Errorf("frame is %s, but must be a whole number below 2^63", show(raw))
		}
		c.Frame = &frame
	}
	if raw := found.get("pts"); raw != nil {
		pts, ok := asInteger(raw)
		if !ok {
			return fmt.Errorf("pts is %s, but must be a whole number of nanoseconds below 2^63", show(raw))
		}
		c.PTS = new(time.Duration(pts))
	}
	return nil
}
