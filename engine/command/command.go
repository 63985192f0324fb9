// Package command holds what a user tells the tracker and what it answers, as plain values with their JSON.
package command

import (
	"encoding/json"
	"fmt"
	"time"

	"masktrack/engine/mask"
)

// Limits on commands. Anything beyond them is refused at once.
const (
	MaxLineBytes = 4 << 20 // one command's text
	MaxPoints    = 256     // clicks in one command
	MaxQueued    = 100_000 // commands waiting on one camera
	MaxNameBytes = 1024    // a camera's name, an object's name or a request
)

// An Op says what a Command does.
type Op string

// The operations.
const (
	Seed   Op = "seed"   // start tracking an object, or start a known one afresh
	Refine Op = "refine" // correct an object's mask, and keep its history
	Drop   Op = "drop"   // stop tracking an object, or all of a camera's

	Everything Op = "everything" // find all that is on a frame, and report it or track the best of it
	Find       Op = "find"       // ask the finder for what some words describe, and track it
	Reserve    Op = "reserve"    // give no new object an id up to ID
	Rename     Op = "rename"     // call an object To, and keep its id and its history
)

// A Command is one instruction for one camera.
type Command struct {
	Op      Op
	Camera  string          // may be empty when there is one camera
	Name    string          // when empty, a Seed is given a name, a Refine leaves the choice to the engine and a Drop drops all
	Request json.RawMessage // a JSON string or number, echoed in the reply

	// A Seed has a box, points or both, or else a mask. A Refine has a box, points or both.
	Box        *[4]float64 // left, top, right, bottom
	Points     []Point
	Mask       *mask.RLE
	Normalized bool // Box and Points run from 0 to 1, not in pixels

	Part Part // of a Refine with a name and a box alone

	To string // a Rename's new name

	// A Seed may have these.
	ID       int // the id that the object had elsewhere
	Class    string
	Followed bool // it is let go like an object that follow has started

	// Only a Go program can give a Seed these. A Restored one says where an object was some time ago: that is hidden until it
	// is known again, by the Likeness of its last Learned event or else by the Mask's outline.
	Restored bool
	Likeness []byte

	// A Find may have these, and Options.Limit.
	Text       string  // as Phrases reads it
	Confidence float64 // the least, or 0 for the finder's choice

	// An Everything may have these.
	Options EverythingOptions
	Track   int // how many of the best masks to start tracking; with 0 they are only reported

	// At most one of these says which frame is meant. With neither, it is the next.
	Frame *int64
	PTS   *time.Duration // the first frame at or after this stream time

	Origin Origin
}

// A Point is a click.
type Point struct {
	X, Y float64
	Off  bool // it marks what is not the object: label 0
}

// An Origin says where a Command came from.
type Origin struct {
	Source string // such as "control" or "seeds"
	Line   int    // counts from 1; 0 when the source has no lines
}

// String returns text such as "control line 3".
func (o Origin) String() string {
	source := o.Source
	if source == "" {
		source = "command"
	}
	if o.Line == 0 {
		return source
	}
	return fmt.Sprintf("%s line %d", source, o.Line)
}

// MarshalJSON writes the command as Parse reads it. The Origin is left out.
func (c Command) MarshalJSON() ([]byte, error) {
	line := struct {
		Op         Op           `json:"op"`
		Camera     string       `json:"camera,omitempty"`
		Name       string       `json:"name,omitempty"`
		To         string       `json:"to,omitempty"`
		Box        *[4]float64  `json:"box,omitempty"`
		Part       Part         `json:"part,omitempty"`
		Points     [][2]float64 `json:"points,omitempty"`
		Labels     []int        `json:"labels,omitempty"`
		Mask       *mask.RLE    `json:"mask,omitempty"`
		Units      string       `json:"units,omitempty"`
		ID         int          `json:"id,omitempty"`
		Class      string       `json:"class,omitempty"`
		Followed   bool         `json:"followed,omitempty"`
		Text       string       `json:"text,omitempty"`
		Confidence float64      `json:"confidence,omitempty"`
		EverythingOptions
		Track   int             `json:"track,omitempty"`
		Frame   *int64          `json:"frame,omitempty"`
		PTS     *time.Duration  `json:"pts,omitempty"`
		Request json.RawMessage `json:"request,omitempty"`
	}{
		Op: c.Op, Camera: c.Camera, Name: c.Name, To: c.To, Box: c.Box, Part: c.Part, Mask: c.Mask, EverythingOptions: c.Options, Track: c.Track,
		ID: c.ID, Class: c.Class, Followed: c.Followed, Text: c.Text, Confidence: c.Confidence,
		Frame: c.Frame, PTS: c.PTS, Request: c.Request,
	}
	for _, point := range c.Points {
		label := 1
		if point.Off {
			label = 0
		}
		line.Points = append(line.Points, [2]float64{point.X, point.Y})
		line.Labels = append(line.Labels, label)
	}
	if c.Normalized {
		line.Units = "normalized"
	}
	return appendJSON(nil, line)
}

// UnmarshalJSON is Parse.
func (c *Command) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err != nil {
		return err
	}
	*c = parsed
	return nil
}
