package ground

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
)

// A convention is how a chat model writes a box. A model keeps to the one it was trained on whatever it is asked, and
// most boxes make sense in several, so the user says which it is.
type convention struct {
	key    string  // of the box, in a JSON object
	side   float64 // of the picture, or 0 for its pixels
	yFirst bool
}

var conventions = map[string]convention{
	"pixels": {key: "bbox_2d"},
	"1":      {key: "bbox_2d", side: 1},
	"1000":   {key: "bbox_2d", side: 1000},
	"yx1000": {key: "box_2d", side: 1000, yFirst: true},
}

// describe tells the model what to write.
func (c convention) describe(sent image.Point) string {
	order, units := "x1, y1, x2, y2", fmt.Sprintf("normalized from 0 to %g", c.side)
	if c.yFirst {
		order = "ymin, xmin, ymax, xmax"
	}
	if c.side == 0 {
		units = fmt.Sprintf("in pixels of the %dx%d image", sent.X, sent.Y)
	}
	return fmt.Sprintf(`{%q: [%s], "label": "..."} for each, with coordinates %s`, c.key, order, units)
}

var fourNumbers = regexp.MustCompile(`\d(?:\D{1,16}\d+){3}`)

// read takes the boxes from a model's answer: JSON values, in code fences if it has any, perhaps among words.
// Words alone ("There are none.") are no match, unless they seem to hold a box in some other form.
func (c convention) read(answer string, sent image.Point) ([]thing, error) {
	text := unfenced(answer)
	if !strings.ContainsAny(text, "[{") && fourNumbers.MatchString(answer) {
		return nil, errors.New("its boxes are not JSON")
	}
	var things []thing
	for start := strings.IndexAny(text, "[{"); start >= 0; start = strings.IndexAny(text, "[{") {
		var value any
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(&value)
		if err != nil {
			return nil, errors.New("its boxes are not valid JSON")
		}
		if things, err = c.gather(things, value, sent); err != nil {
			return nil, err
		}
		text = text[start+int(decoder.InputOffset()):]
	}
	return things, nil
}

// unfenced gives what is inside code fences, or all of a text that has none.
func unfenced(text string) string {
	parts := strings.Split(text, "```")
	if len(parts) == 1 {
		return text
	}
	var inside strings.Builder
	for i := 1; i < len(parts); i += 2 {
		inside.WriteString(parts[i])
	}
	return inside.String()
}

// gather appends the boxes of a value: a list of numbers, an object that has one, or a list of such values.
func (c convention) gather(things []thing, value any, sent image.Point) ([]thing, error) {
	if object, ok := value.(map[string]any); ok {
		if value, ok = object[c.key]; !ok {
			return nil, fmt.Errorf("an object has no %q (is the address's boxes= right?)", c.key)
		}
	}
	list, ok := value.([]any)
	if !ok {
		return nil, errors.New("a box is not a list of numbers")
	}
	var numbers []float64
	for _, item := range list {
		if n, ok := item.(float64); ok {
			numbers = append(numbers, n)
		}
	}
	if len(list) > 0 && len(numbers) == len(list) {
		b, err := c.box(numbers, sent)
		if err != nil {
			return nil, fmt.Errorf("%w (is the address's boxes= right?)", err)
		}
		return append(things, thing{box: b}), nil
	}
	for _, item := range list {
		var err error
		if things, err = c.gather(things, item, sent); err != nil {
			return nil, err
		}
	}
	return things, nil
}

func (c convention) box(n []float64, sent image.Point) (box, error) {
	if most := slices.Max(n); c.side != 1 && most > 0 && most <= 1 {
		return box{}, errors.New("a box's numbers are all from 0 to 1")
	}
	if c.side == 0 {
		return corners(n, float64(sent.X), float64(sent.Y))
	}
	b, err := corners(n, c.side, c.side)
	if c.yFirst {
		b = box{b[1], b[0], b[3], b[2]}
	}
	return b, err
}
