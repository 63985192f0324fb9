package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"masktrack/engine/mask"
)

// Limits on what is read.
const (
	mostLineBytes = 64 << 20
	mostPixels    = 1 << 27 // of a frame, as for a mask
	lastFrame     = 1 << 53
)

// A Reader gives the frames among lines of JSON, and passes over events. The text is UTF-8, or what its byte-order mark says.
type Reader struct {
	Text []byte // the latest frame's line, until the next
	Cut  int    // the number of a last line that breaks off, as after a kill; it is left out

	scanner *bufio.Scanner
	number  int
}

// NewReader starts at a source's first line.
func NewReader(source io.Reader) *Reader {
	scanner := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, mostLineBytes)
	return &Reader{scanner: scanner}
}

// Next returns io.EOF after the last.
func (r *Reader) Next() (f mask.Frame, err error) {
	for r.scan() {
		var head struct{ Type string }
		number, err := r.number, json.Unmarshal(r.Text, &head)
		switch {
		case err != nil && breaksOff(r.Text) && !r.scan():
			r.Cut = number
			continue
		case err != nil:
			err = fmt.Errorf("it is not a result line: %w", err)
		case head.Type == "":
			err = errors.New("it is not a result line: it has no type")
		case head.Type != "frame":
			continue
		default:
			if err = f.UnmarshalJSON(r.Text); err == nil {
				err = check(f)
			}
		}
		if err != nil {
			return f, fmt.Errorf("line %d: %w", number, err)
		}
		return f, nil
	}
	if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return f, fmt.Errorf("line %d: it is longer than the limit of %d bytes", r.number+1, mostLineBytes)
	} else if err != nil {
		return f, err
	}
	return f, io.EOF
}

// scan goes to the next line that is not blank. A byte-order mark begins one where files were joined, and zeros end one
// after a power cut.
func (r *Reader) scan() bool {
	for r.scanner.Scan() {
		r.number++
		if r.Text = bytes.Trim(r.scanner.Bytes(), " \t\r\x00\uFEFF"); len(r.Text) > 0 {
			return true
		}
	}
	return false
}

// breaksOff reports whether text is the start of a JSON object.
func breaksOff(text []byte) bool {
	return text[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(struct{})), io.ErrUnexpectedEOF)
}

// check refuses what no Writer could make sense of.
func check(f mask.Frame) error {
	switch {
	case f.State != mask.Tracked && f.State != mask.Held && f.State != mask.Stale:
		return fmt.Errorf("state is %.40q, and must be tracked, held or stale", f.State)
	case f.Number < 0 || f.Number > lastFrame:
		return fmt.Errorf("frame is %d, and must be from 0 to %d", f.Number, lastFrame)
	case f.Width < 1 || f.Height < 1 || f.Width > mostPixels/f.Height:
		return fmt.Errorf("a frame of %dx%d is empty, or over the limit of %d pixels", f.Width, f.Height, mostPixels)
	}
	seen := map[int]bool{}
	for _, o := range f.Objects {
		if o.ID < 1 || seen[o.ID] {
			return fmt.Errorf("id %d is below 1, or is there twice", o.ID)
		}
		seen[o.ID] = true
	}
	return nil
}
