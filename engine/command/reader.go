package command

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Reader turns a stream of bytes, cut anywhere, into commands: one for each line that is not blank.
// The text is UTF-8, or what its byte-order mark says. A Reader is not safe for concurrent use.
type Reader struct {
	decoder *transform.Writer // writes to lines; neither of them can fail
	lines   lineParser
}

// NewReader returns a Reader whose commands have source in their Origin.
func NewReader(source string) *Reader {
	r := new(Reader)
	r.reset(source)
	return r
}

func (r *Reader) reset(source string) {
	r.lines = lineParser{origin: Origin{Source: source, Line: 1}}
	r.decoder = transform.NewWriter(&r.lines, unicode.BOMOverride(transform.Nop))
}

// Feed calls emit with the result of Parse for each line that data completes, and does not keep data.
// The command's Origin is set even on error. A line is refused as soon as it passes MaxLineBytes.
func (r *Reader) Feed(data []byte, emit func(Command, error)) {
	r.lines.emit = emit
	_, _ = r.decoder.Write(data)
}

// End emits a last line that has no newline, and makes the Reader ready for a new stream.
func (r *Reader) End(emit func(Command, error)) {
	r.lines.emit = emit
	_ = r.decoder.Close()
	r.lines.endLine()
	r.reset(r.lines.origin.Source)
}

// A lineParser parses each line of the text written to it.
type lineParser struct {
	emit    func(Command, error)
	origin  Origin // of the current line
	line    []byte
	refused bool // the current line is too long, and is being skipped
}

func (p *lineParser) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		piece, complete := bytes.CutSuffix(piece, []byte("\n"))
		p.extendLine(piece)
		if complete {
			p.endLine()
		}
	}
	return len(text), nil
}

func (p *lineParser) extendLine(piece []byte) {
	switch {
	case p.refused:
	case len(p.line)+len(piece) > MaxLineBytes:
		p.line, p.refused = nil, true
		p.emit(Command{Origin: p.origin}, errLineTooLong)
	default:
		p.line = append(p.line, piece...)
	}
}

func (p *lineParser) endLine() {
	if len(trim(p.line)) > 0 {
		c, err := Parse(p.line)
		c.Origin = p.origin
		p.emit(c, err)
	}
	p.line, p.refused = nil, false
	p.origin.Line++
}
