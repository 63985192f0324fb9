package track

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"masktrack/cmd/masktrack/internal/export"
)

const mostTakes = 1024 // in a file

// A take is one run of one camera: its lines for as long as their frames count up. In the next, ids may mean other objects.
type take struct {
	camera string
	run    int // counts from 1
	last   int64
	line   []byte   // the latest
	file   *os.File // a copy of its lines, which is closed once split returns
	sum    hash.Hash

	part          string // tells it from the file's other takes, for good
	label, suffix string // do so in messages and in file names
	notes         []string
}

// split checks a file of result lines, and copies each take into a folder. With a camera's name it leaves out the others.
func split(ctx context.Context, path, camera, folder string, classes *export.Classes) (_ []*take, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var takes []*take
	defer func() {
		for _, t := range takes {
			err = cmp.Or(err, t.file.Close())
		}
	}()
	reader, latest := export.NewReader(file), map[string]*take{} // nil for a camera that is left out
	for {
		f, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		t, known := latest[f.Camera]
		switch {
		case t != nil && f.Number > t.last:
		case t != nil && bytes.Equal(reader.Text, t.line): // videorate repeats a frame with its result
			continue
		case len(takes) == mostTakes || !known && len(latest) == mostTakes:
			return nil, fmt.Errorf("it has more than the limit of %d cameras or runs: each camera's frames must count up", mostTakes)
		case camera != "" && f.Camera != camera:
			latest[f.Camera] = nil
			continue
		default:
			next := &take{camera: f.Camera, run: 1, sum: sha256.New()}
			if t != nil {
				next.run, next.notes = t.run+1, []string{fmt.Sprintf("frame %d follows frame %d, so a new run begins there", f.Number, t.last)}
			}
			if next.file, err = os.CreateTemp(folder, ""); err != nil {
				return nil, err
			}
			t, takes, latest[f.Camera] = next, append(takes, next), next
		}
		for _, o := range f.Objects {
			classes.Number(export.ClassOf(o))
		}
		t.last, t.line = f.Number, append(t.line[:0], reader.Text...)
		if _, err := fmt.Fprintf(io.MultiWriter(t.file, t.sum), "%s\n", reader.Text); err != nil {
			return nil, err
		}
	}
	switch {
	case len(latest) == 0:
		return nil, errors.New(`it has no result lines, whose type is "frame"`)
	case len(takes) == 0:
		return nil, fmt.Errorf("it has no camera %q, only %.80q", camera, slices.Sorted(maps.Keys(latest)))
	case reader.Cut > 0:
		takes[0].notes = append(takes[0].notes, fmt.Sprintf("line %d, the last, breaks off and is left out", reader.Cut))
	}
	for _, t := range takes {
		t.describe(len(latest) > 1)
	}
	return takes, nil
}

func (t *take) describe(amongCameras bool) {
	t.part = fmt.Sprintf(" run %d", t.run)
	if amongCameras {
		t.part, t.label = fmt.Sprintf(" camera %q%s", t.camera, t.part), ", camera "+t.camera
		t.suffix = "-" + strings.Map(func(r rune) rune {
			if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
				return '_'
			}
			return r
		}, t.camera)
	}
	if t.run > 1 {
		t.label, t.suffix = fmt.Sprintf("%s, run %d", t.label, t.run), fmt.Sprintf("%s-run%d", t.suffix, t.run)
	}
}
