package mask

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"time"
)

const frameType = "frame"

// frameJSON is the layout of a result line. A nil pointer is written as null.
type frameJSON struct {
	Type         string         `json:"type"`
	Camera       string         `json:"camera"`
	Frame        int64          `json:"frame"`
	PTS          *time.Duration `json:"pts"`
	UTC          *string        `json:"utc"`
	Width        int            `json:"width"`
	Height       int            `json:"height"`
	State        State          `json:"state"`
	TrackedFrame *int64         `json:"tracked_frame"`
	Age          time.Duration  `json:"age,omitzero"`
	Objects      []objectJSON   `json:"objects"`
	Unsure       []unsureJSON   `json:"unsure,omitzero"`
	Watched      bool           `json:"watched,omitzero"`
	Counts
}

type objectJSON struct {
	ID       int         `json:"id"`
	Name     string      `json:"name"`
	Class    *string     `json:"class"`
	Visible  bool        `json:"visible"`
	Score    float32     `json:"score"`
	Quality  float32     `json:"quality"`
	Box      *[4]int     `json:"box"`
	Centroid *[2]float64 `json:"centroid"`
	Area     int         `json:"area"`
	Mask     *RLE        `json:"mask"`
}

// AppendJSON appends the frame's result line to dst, with no newline.
func (f Frame) AppendJSON(dst []byte) []byte {
	line := frameJSON{
		Type: frameType, Camera: f.Camera, Frame: f.Number, Width: f.Width, Height: f.Height, State: f.State,
		Age: f.Age, Objects: make([]objectJSON, len(f.Objects)), Unsure: encodeUnsure(f.Unsure), Watched: f.Watched,
		Counts: f.Counts,
	}
	if f.PTS != NoPTS {
		line.PTS = &f.PTS
	}
	if !f.UTC.IsZero() {
		line.UTC = new(f.UTC.UTC().Format(time.RFC3339Nano))
	}
	if f.TrackedFrame >= 0 {
		line.TrackedFrame = &f.TrackedFrame
	}
	for i, object := range f.Objects {
		line.Objects[i] = encodeObject(object, f.Width, f.Height)
	}
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // RLE is full of < and >
	_ = encoder.Encode(line)     // only a number that is not finite could fail, and there is none
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func encodeObject(o Object, width, height int) objectJSON {
	out := objectJSON{ID: o.ID, Name: o.Name, Score: float32(finite(float64(o.Score))), Quality: float32(finite(float64(o.Quality)))}
	if o.Class != "" {
		out.Class = &o.Class
	}
	if m := o.Mask; m != nil {
		out.Visible = true
		out.Box = &[4]int{m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y}
		out.Centroid = &[2]float64{hundredths(m.Centroid[0]), hundredths(m.Centroid[1])}
		out.Area = m.Area
		if !o.BoxOnly {
			out.Mask = new(m.RLE(width, height))
		}
	}
	return out
}

// finite replaces the numbers that JSON cannot hold with 0.
func finite(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return v
}

func hundredths(v float64) float64 { return finite(math.Round(v*100) / 100) }

// MarshalJSON returns the frame's result line.
func (f Frame) MarshalJSON() ([]byte, error) { return f.AppendJSON(nil), nil }

// UnmarshalJSON reads a result line, ignoring fields that it does not know.
// Each object's box, area and centroid are measured afresh from its mask, if it has one.
func (f *Frame) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var line frameJSON
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	if line.Type != frameType {
		return fmt.Errorf("type is %q, not %q", line.Type, frameType)
	}
	frame := Frame{
		Camera: line.Camera, Number: line.Frame, PTS: NoPTS, Width: line.Width, Height: line.Height,
		State: line.State, TrackedFrame: -1, Age: line.Age, Unsure: decodeUnsure(line.Unsure), Watched: line.Watched,
		Counts: line.Counts,
	}
	if err := cmp.Or(frame.CheckUnsure(), frame.CheckCounts()); err != nil {
		return err
	}
	if line.PTS != nil {
		frame.PTS = *line.PTS
	}
	if line.UTC != nil {
		if err := frame.UTC.UnmarshalText([]byte(*line.UTC)); err != nil {
			return fmt.Errorf("utc: %w", err)
		}
	}
	if line.TrackedFrame != nil {
		frame.TrackedFrame = *line.TrackedFrame
	}
	if err := checkPixels(line.Objects); err != nil {
		return err
	}
	for _, encoded := range line.Objects {
		object, err := decodeObject(encoded, line.Width, line.Height)
		if err != nil {
			return fmt.Errorf("object %d: %w", encoded.ID, err)
		}
		frame.Objects = append(frame.Objects, object)
	}
	*f = frame
	return nil
}

// checkPixels refuses masks that are too large, before any is decoded.
func checkPixels(objects []objectJSON) error {
	pixels := 0.0 // a box may be of any size
	for _, o := range objects {
		var box image.Rectangle
		if o.Mask != nil {
			box = o.Mask.box()
		} else if b := o.Box; b != nil {
			box = image.Rect(b[0], b[1], b[2], b[3])
		}
		if pixels += float64(box.Dx()) * float64(box.Dy()); pixels > MaxFramePixels {
			return fmt.Errorf("the masks' boxes are over the limit of %d pixels", MaxFramePixels)
		}
	}
	return nil
}

func decodeObject(o objectJSON, width, height int) (Object, error) {
	object := Object{ID: o.ID, Name: o.Name, Score: o.Score, Quality: o.Quality}
	if o.Class != nil {
		object.Class = *o.Class
	}
	var err error
	if o.Mask == nil {
		if object.BoxOnly = o.Box != nil; object.BoxOnly {
			object.Mask, err = standIn(o, width, height)
		} else if o.Visible {
			err = errors.New("it is visible, but has neither a mask nor a box")
		}
		return object, err
	}
	if o.Mask.Width != width || o.Mask.Height != height {
		return Object{}, fmt.Errorf("mask size [%d,%d] is not the frame's [%d,%d]", o.Mask.Height, o.Mask.Width, height, width)
	}
	object.Mask, err = o.Mask.Mask()
	return object, err
}
