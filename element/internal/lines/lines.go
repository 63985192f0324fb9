// Package lines finds the lines in a stream of bytes that may be cut anywhere.
package lines

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"masktrack/engine/command"
)

// MaxBytes is the longest line.
const MaxBytes = command.MaxLineBytes

// ErrTooLong is reported once for a line, as soon as it passes MaxBytes.
var ErrTooLong = fmt.Errorf("it is longer than the limit of %d bytes", MaxBytes)

// A Line is one that is not blank, without the space round it.
type Line struct {
	Number int // counts from 1
	Text   []byte
	Err    error // in place of Text
}

// A Splitter reads UTF-8, or what a byte-order mark says. The zero value is ready to use, and must not be copied.
type Splitter struct {
	decoder *transform.Writer // writes to cutter; neither of them can fail
	cutter  cutter
}

// Feed returns the lines that data completes. It does not keep data.
func (s *Splitter) Feed(data []byte) []Line {
	if s.decoder == nil {
		s.decoder = transform.NewWriter(&s.cutter, unicode.BOMOverride(transform.Nop))
	}
	_, _ = s.decoder.Write(data)
	found := s.cutter.found
	s.cutter.found = nil
	return found
}

// End returns a last line that has no newline, and makes the Splitter ready for a new stream.
func (s *Splitter) End() []Line {
	if s.decoder != nil {
		_ = s.decoder.Close()
	}
	s.cutter.endLine()
	found := s.cutter.found
	*s = Splitter{}
	return found
}

type cutter struct {
	found   []Line
	ended   int // how many lines have
	text    []byte
	refused bool // the current line is too long, and is being skipped
}

func (c *cutter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		piece, complete := bytes.CutSuffix(piece, []byte("\n"))
		switch {
		case c.refused:
		case len(c.text)+len(piece) > MaxBytes:
			c.text, c.refused = nil, true
			c.found = append(c.found, Line{Number: c.ended + 1, Err: ErrTooLong})
		default:
			c.text = append(c.text, piece...)
		}
		if complete {
			c.endLine()
		}
	}
	return len(data), nil
}

func (c *cutter) endLine() {
	c.ended++
	// A byte-order mark begins a line wherever files have been joined.
	if text := bytes.TrimSpace(bytes.TrimPrefix(c.text, []byte("\uFEFF"))); len(text) > 0 {
		c.found = append(c.found, Line{Number: c.ended, Text: text})
	}
	c.text, c.refused = nil, false
}
