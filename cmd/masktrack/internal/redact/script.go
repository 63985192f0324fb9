package redact

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"

	"masktrack/engine/mask"
	"masktrack/internal/choice"
	"masktrack/overlay"
)

// A cue is what is hidden on one frame, and who is not.
type cue struct {
	mask.Frame               // as the first pass left it
	hidden     mask.Frame    // that, less those who are freed, and with those who are added
	spared     []mask.Object // whose masks are left in the clear
	added      []mask.Object
	regions    []mask.Unsure
}

// hide covers a picture. The regions go first and by themselves, since nobody is spared from them.
func (c cue) hide(p *overlay.Painter, picture overlay.Picture, privacy overlay.Privacy) {
	p.Hide(picture, mask.Frame{Width: c.Width, Height: c.Height, State: mask.Tracked, Unsure: c.regions}, privacy)
	p.Hide(picture, c.hidden, privacy, c.spared...)
}

func (c cue) size() image.Point { return image.Pt(c.Width, c.Height) }

// A script gives an input's cues in order, from the passes' result lines.
type script struct {
	found, added *lines // the second may be nil
	hiding       *choice.Hiding
	regions      []image.Rectangle
	first        image.Point // the size that those are for
}

func openScript(j *job, regions []image.Rectangle) (*script, error) {
	s := &script{hiding: choice.NewHiding(nil, j.freed), regions: regions}
	var err error
	if s.found, err = openLines(j.masks); err != nil {
		return nil, err
	}
	if j.added != "" {
		if s.added, err = openLines(j.added); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

// next returns io.EOF after the last.
func (s *script) next() (c cue, err error) {
	if c.Frame, err = s.found.next(); err != nil {
		return c, err
	}
	c.hidden, c.spared = s.hiding.Choose(c.Frame)
	if s.added != nil {
		added, err := s.added.next()
		if errors.Is(err, io.EOF) || err == nil && !added.Accounts(c.size()) {
			return c, s.added.unfit(c.Number)
		} else if err != nil {
			return c, err
		}
		c.added = added.Objects
		c.hidden.Objects, c.hidden.Unsure = slices.Concat(c.hidden.Objects, added.Objects), slices.Concat(c.hidden.Unsure, added.Unsure)
	}
	if c.Number == 0 {
		s.first = c.size()
	}
	for _, region := range s.regions {
		inside := region.Intersect(image.Rectangle{Max: s.first})
		if inside.Empty() {
			return c, fmt.Errorf("--region %s is outside the picture, which is %dx%d", edges(region), s.first.X, s.first.Y)
		}
		c.regions = append(c.regions, mask.Unsure{Cause: mask.Seen, Box: mask.ResizedBox(inside, s.first, c.size())})
	}
	return c, nil
}

func (s *script) close() {
	_ = s.found.file.Close() // they were only read
	if s.added != nil {
		_ = s.added.file.Close()
	}
}

func edges(b image.Rectangle) string {
	return fmt.Sprintf("%d,%d,%d,%d", b.Min.X, b.Min.Y, b.Max.X, b.Max.Y)
}

// lines is a file that has a result line for every frame.
type lines struct {
	file    *os.File
	decoder *json.Decoder
	read    int64
}

func openLines(path string) (*lines, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &lines{file: file, decoder: json.NewDecoder(bufio.NewReader(file))}, nil
}

func (l *lines) next() (f mask.Frame, err error) {
	if err := l.decoder.Decode(&f); errors.Is(err, io.EOF) {
		return f, io.EOF
	} else if err != nil {
		return f, fmt.Errorf("%w (%w)", l.unfit(l.read), err)
	} else if f.Number != l.read {
		return f, l.unfit(l.read)
	}
	l.read++
	return f, nil
}

// unfit is the error for a file that has been changed since it was written.
func (l *lines) unfit(frame int64) error {
	return fmt.Errorf("%s does not fit the input at frame %d: delete it, and run this again", l.file.Name(), frame)
}
