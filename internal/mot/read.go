package mot

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read reads labels or tracks in MOTChallenge's text format.
func Read(path string) ([]Box, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseRows(path, text)
}

// ReadTracks reads masktrack's result lines, or else MOTChallenge's text format. Only result lines say how many frames were
// tracked; otherwise that is 0.
func ReadTracks(path string) (tracks []Box, frames int, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, 0, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseResults(path, text)
	}
	tracks, err = parseRows(path, text)
	return tracks, 0, err
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}

// lines numbers a text's lines, and leaves out blank ones and comments.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
			if rest := strings.TrimSpace(line); rest != "" && rest[0] != '#' && !yield(i+1, line) {
				return
			}
		}
	}
}

func parseRows(path, text string) (boxes []Box, err error) {
	columns, seen := 0, map[[2]int]int{}
	for n, line := range lines(text) {
		fields := split(line)
		if len(fields) == 0 {
			continue
		}
		b, err := parseRow(fields)
		key := [2]int{b.Frame, b.ID}
		switch {
		case err != nil:
		case len(boxes) > 0 && len(fields) != columns:
			err = fmt.Errorf("it has %d columns, and the rows before it have %d", len(fields), columns)
		case seen[key] != 0:
			err = fmt.Errorf("id %d is on frame %d already, in line %d", b.ID, b.Frame+1, seen[key])
		}
		if err != nil {
			return nil, fmt.Errorf("%s line %d: %w", path, n, err)
		}
		boxes, columns, seen[key] = append(boxes, b), len(fields), n
	}
	return boxes, nil
}

// split cuts a row at one kind of separator only, so that a decimal comma cannot pass for one.
func split(line string) []string {
	fields := strings.Fields(line)
	for _, separator := range []string{";", ","} {
		if strings.Contains(line, separator) {
			fields = strings.Split(line, separator)
			break
		}
	}
	for i, field := range fields {
		fields[i] = strings.Trim(strings.TrimSpace(field), `"`)
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

const rowLayout = "a row is frame, id, left, top, width and height, and then perhaps counted, class and visibility"

func parseRow(fields []string) (b Box, err error) {
	const withClass, withPlace = 9, 10 // columns. MOT15's last three are a place on the ground
	if len(fields) < 6 || len(fields) > withPlace {
		return b, fmt.Errorf("it has %d columns: %s", len(fields), rowLayout)
	}
	n := [withPlace]float64{6: 1, 7: -1, 8: -1}
	for i, field := range fields {
		if n[i], err = strconv.ParseFloat(field, 64); err != nil || !(math.Abs(n[i]) <= math.MaxInt32) {
			return b, fmt.Errorf("column %d is %.40q, which is not a number in range: %s", i+1, field, rowLayout)
		}
	}
	switch {
	case n[0] < 1 || n[0] != math.Trunc(n[0]):
		return b, fmt.Errorf("the frame is %s, and must be a whole number from 1", fields[0])
	case n[1] < 0 || n[1] != math.Trunc(n[1]):
		return b, fmt.Errorf("the id is %s, and must be a whole number from 0", fields[1])
	case n[4] < 0 || n[5] < 0:
		return b, fmt.Errorf("the box is %s wide and %s high", fields[4], fields[5])
	}
	left, top := n[2]-1, n[3]-1
	b = Box{
		Frame: int(n[0]) - 1, ID: int(n[1]), Edges: [4]float64{left, top, left + n[4], top + n[5]},
		Ignored: n[6] == 0, Class: Pedestrian, Visibility: 1,
	}
	if len(fields) <= withClass && n[7] > 0 {
		b.Class = int(n[7])
	}
	if len(fields) <= withClass && n[8] >= 0 {
		b.Visibility = n[8]
	}
	return b, nil
}

func parseResults(path, text string) (boxes []Box, frames int, err error) {
	for n, line := range lines(text) {
		var r struct {
			Type    string
			Frame   int
			Objects []struct {
				ID  int
				Box *[4]float64
			}
		}
		switch err = json.Unmarshal([]byte(line), &r); {
		case err != nil:
		case r.Type != "frame":
			err = errors.New("it is not a result line")
		case r.Frame < frames:
			err = fmt.Errorf("frame %d follows frame %d: give the lines of one run on one camera", r.Frame, frames-1)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%s line %d: %w", path, n, err)
		}
		frames = r.Frame + 1
		for _, o := range r.Objects {
			if o.Box != nil {
				boxes = append(boxes, Box{Frame: r.Frame, ID: o.ID, Edges: *o.Box})
			}
		}
	}
	return boxes, frames, nil
}
