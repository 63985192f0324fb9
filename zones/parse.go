package zones

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// A Source is a Layout as users give it to maskzones and to masktrack track.
type Source struct {
	Zones    string // as in "gate:x,y,x,y,x,y yard:…"
	Lines    string // as in "door:x0,y0,x1,y1 …"
	File     string // the path of a Layout in JSON, if there is one
	Defaults Shape  // the rules of the shapes that have none of their own
}

// Layout reads all the shapes, and validates them.
func (s Source) Layout() (l Layout, err error) {
	if s.File != "" {
		if l, err = readFile(s.File); err != nil {
			return Layout{}, err
		}
	}
	if l.Zones, err = appendShapes(l.Zones, s.Zones, "zone", "name:x,y,x,y,x,y…"); err != nil {
		return Layout{}, err
	}
	if l.Lines, err = appendShapes(l.Lines, s.Lines, "line", "name:x0,y0,x1,y1"); err != nil {
		return Layout{}, err
	}
	l = l.WithDefaults(s.Defaults)
	return l, l.Validate()
}

func appendShapes(shapes []Shape, text, kind, form string) ([]Shape, error) {
	for word := range strings.FieldsSeq(text) {
		advice := fmt.Sprintf("write %s, with spaces only between %ss", form, kind)
		colon := strings.LastIndexByte(word, ':')
		parts := strings.Split(word[colon+1:], ",")
		// A comma in the name means shapes that were joined by something other than a space.
		if colon < 1 || strings.Contains(word[:colon], ",") || len(parts)%2 != 0 {
			return nil, fmt.Errorf("%s %.80q: %s", kind, word, advice)
		}
		shape := Shape{Name: word[:colon], Points: make([][2]float64, len(parts)/2)}
		for i, part := range parts {
			var err error
			if shape.Points[i/2][i%2], err = strconv.ParseFloat(part, 64); err != nil {
				return nil, fmt.Errorf("%s %.80q: %.40q is not a number; %s", kind, shape.Name, part, advice)
			}
		}
		shapes = append(shapes, shape)
	}
	return shapes, nil
}

func readFile(path string) (l Layout, err error) {
	file, err := os.Open(path)
	if err != nil {
		return l, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return l, err
	}
	if len(text) > maxFileBytes {
		return l, fmt.Errorf("%s is over the limit of %d bytes", path, maxFileBytes)
	}
	// Unlike a Decoder, Unmarshal also finds what follows the value.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return l, fmt.Errorf("%s, line %d: %w", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), syntax)
	}
	if err := decodeStrictly(text, &l); err != nil {
		return l, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

func decodeStrictly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimSpace("the value "+strings.TrimPrefix(wrong.Field, "plain.")), wrong.Value)
	}
	return err
}

// UnmarshalJSON refuses an unknown field, and a point that is not two numbers, which Go would cut or fill with zeros.
// A whole number may be written as 50.0.
func (s *Shape) UnmarshalJSON(text []byte) error {
	type plain Shape
	given := struct {
		*plain
		Points [][]*float64 `json:"points"`
		Loiter *float64     `json:"loiter_ms"`
		Hold   *float64     `json:"hold_ms"`
	}{plain: (*plain)(s)}
	if err := decodeStrictly(text, &given); err != nil {
		return fmt.Errorf("%.80q: %w", s.Name, err)
	}
	s.Points, s.Loiter, s.Hold = nil, wholeMillis(given.Loiter), wholeMillis(given.Hold)
	for i, p := range given.Points {
		if len(p) != 2 || p[0] == nil || p[1] == nil {
			return fmt.Errorf("%.80q: point %d is not [x, y]", s.Name, i+1)
		}
		s.Points = append(s.Points, point{*p[0], *p[1]})
	}
	return nil
}

// wholeMillis rounds away from 0, which has a meaning of its own.
func wholeMillis(v *float64) *int {
	if v == nil {
		return nil
	}
	return new(int(math.Copysign(min(math.Ceil(math.Abs(*v)), 1<<53), *v)))
}
