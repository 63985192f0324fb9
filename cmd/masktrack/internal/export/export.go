// Package export writes an input's results in the formats that the tool offers.
package export

import (
	"fmt"
	"os"
	"time"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
)

// A Format is a kind of output.
type Format string

// The formats.
const (
	Lines      Format = "jsonl"
	CSV        Format = "csv"
	Overlay    Format = "overlay"
	PNG        Format = "png"
	Candidates Format = "candidates" // all the masks that the model offered
)

// Formats lists them all.
var Formats = []Format{Lines, CSV, Overlay, PNG, Candidates}

// Suffix is what follows an input's name in that of its file, or for PNG of its folder.
func (f Format) Suffix(kind footage.Kind) string {
	if f == Overlay && kind == footage.Still {
		return ".overlay.png"
	}
	return map[Format]string{Lines: ".jsonl", CSV: ".csv", Overlay: ".overlay.mp4", Candidates: ".candidates.jsonl"}[f]
}

// A Result is all that is known of a frame.
type Result struct {
	mask.Frame
	Candidates []Candidate
	Picture    *media.Frame // only Overlay needs it
}

// A Writer takes an input's results in order.
type Writer interface {
	Write(Result) error
	// Finish completes the output, after at least one Write.
	Finish() error
	// Close releases the Writer, whether or not it has finished.
	Close()
}

// Create starts an output at a path that is free. The interval is for frames that have no time of their own.
func (f Format) Create(path string, in footage.Input, interval time.Duration) (Writer, error) {
	switch f {
	case Lines:
		return createText(path, "", func(dst []byte, r Result) []byte { return append(r.AppendJSON(dst), '\n') })
	case CSV:
		return createText(path, csvHeader, appendRows)
	case Candidates:
		return createText(path, "", appendCandidates)
	case PNG:
		return &labels{folder: path, input: in}, os.Mkdir(path, 0o777)
	case Overlay:
		return &painting{path: path, still: in.Kind == footage.Still, live: in.Kind == footage.Live, interval: interval}, nil
	}
	return nil, fmt.Errorf("format %q is unknown", f)
}

// A text is a file with some lines for each frame. They are written at once and together, so that a kill leaves whole
// lines, of every frame so far.
type text struct {
	file   *os.File
	lines  []byte
	append func(dst []byte, r Result) []byte
}

func createText(path, header string, appendLines func([]byte, Result) []byte) (Writer, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &text{file, []byte(header), appendLines}, nil
}

func (t *text) Write(r Result) error {
	lines := t.append(t.lines, r)
	t.lines = lines[:0]
	_, err := t.file.Write(lines)
	return err
}

func (t *text) Finish() error { return t.file.Close() }

func (t *text) Close() { _ = t.file.Close() }
