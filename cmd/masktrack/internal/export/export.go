// Package export writes an input's results in the formats that the tool offers, and reads result lines back.
package export

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/command"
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
	COCO       Format = "coco"
	YOLO       Format = "yolo"
	MOT        Format = "mot"
	CVAT       Format = "cvat"
	Frames     Format = "frames"     // the pictures that COCO refers to
	Candidates Format = "candidates" // all the masks that the model offered
)

// Formats lists those that can be asked for.
var Formats = []Format{Lines, CSV, Overlay, PNG, COCO, YOLO, MOT, CVAT, Frames, Candidates}

var suffixes = map[Format]string{
	Lines: ".jsonl", CSV: ".csv", Overlay: ".overlay.mp4", PNG: "", COCO: ".coco.json", YOLO: ".yolo", MOT: ".mot.txt",
	CVAT: ".cvat.xml", Frames: ".frames", Candidates: ".candidates.jsonl", Events: ".events.csv", Counts: ".counts.csv",
}

// Suffix is what follows an input's name in that of its file or folder.
func (f Format) Suffix(kind footage.Kind) string {
	if f == Overlay && kind == footage.Still {
		return ".overlay.png"
	}
	return suffixes[f]
}

// NeedsPicture reports whether a format's Writer reads a Result's Picture.
func (f Format) NeedsPicture() bool { return f == Overlay || f == YOLO || f == Frames }

// Labels reports whether a format says that masks were found on a frame, and so takes only Tracked ones.
func (f Format) Labels() bool { return f != Lines && f != Overlay }

// WithFrames adds the pictures to a list that has COCO.
func WithFrames(formats []Format) []Format {
	if slices.Contains(formats, COCO) && !slices.Contains(formats, Frames) {
		return append(slices.Clone(formats), Frames)
	}
	return formats
}

// A Result is all that is known of a frame.
type Result struct {
	mask.Frame
	Candidates []Candidate
	Events     []command.Event // of zones and lines
	Ended      bool            // it is a Clip's Ending
	Picture    *media.Frame    // nil unless a format needs it
}

// A Clip is what an input's Writers know of it.
type Clip struct {
	footage.Input
	Name     string        // of its outputs
	Interval time.Duration // between frames that have no time of their own
	Classes  []string      // that get the first numbers, so that several clips agree on them
	Scratch  string        // a folder for drafts, on the outputs' disk

	Longer bool   // it has frames after the last that was written; set before Finish
	Ending Result // the events and counts of its end, with no objects; likewise
}

// A Writer takes an input's results in order.
type Writer interface {
	Write(Result) error
	// Finish completes the output, after at least one Write.
	Finish() error
	// Close releases the Writer, whether or not it has finished.
	Close()
}

// Create starts an output at a path that is free.
func (f Format) Create(path string, clip *Clip) (Writer, error) {
	switch f {
	case Lines:
		return createText(path, "", func(dst []byte, r Result) []byte { return append(r.AppendJSON(dst), '\n') })
	case CSV:
		return createText(path, csvHeader, appendRows)
	case MOT:
		return createText(path, "", appendBoxes)
	case Candidates:
		return createText(path, "", appendCandidates)
	case Events:
		return createEvents(path, clip)
	case Counts:
		return createCounts(path, clip)
	case PNG:
		return &labels{folder: path, clip: clip}, os.Mkdir(path, 0o777)
	case Frames:
		return &frames{folder: path, clip: clip}, os.Mkdir(path, 0o777)
	case Overlay:
		return &painting{path: path, still: clip.Kind == footage.Still, live: clip.Kind == footage.Live, interval: clip.Interval}, nil
	case COCO:
		return createCOCO(path, clip)
	case YOLO:
		return createYOLO(path, clip)
	case CVAT:
		return createCVAT(path, clip)
	}
	return nil, fmt.Errorf("format %q is unknown", f)
}

// frameName is a frame's file name with no extension: that of its own file, or else its number.
func (c *Clip) frameName(n int64) string {
	if c.Kind == footage.Folder || c.Kind == footage.Still {
		return footage.Stem(c.Files[n])
	}
	return fmt.Sprintf("%05d", n)
}

// put writes a file that gets its name only when it is whole.
func (c *Clip) put(path string, write func(*bufio.Writer) error) error {
	draft, err := os.Create(filepath.Join(c.Scratch, ".draft"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(draft) // it keeps the first error for Flush
	if err := cmp.Or(write(out), out.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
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
