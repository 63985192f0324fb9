// Package meta carries a frame's results on its buffer, as GstMaskTrackMeta and as GStreamer's standard metas.
package meta

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"time"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

// Name is the name of the GstCustomMeta.
const Name = "GstMaskTrackMeta"

const version = 1

// ErrAbsent is what Read returns for a buffer with no meta.
var ErrAbsent = errors.New("the buffer has no " + Name)

// Register makes the meta known to GStreamer. Call it once.
func Register() { gstc.RegisterMeta(Name, move) }

// Write attaches f to a writable buffer, with a choice of standard metas, in place of any earlier result. What is null in a
// result line is left out.
func Write(b gstc.Buffer, f mask.Frame, standard Standard) {
	standard.write(b, f) // first, so that elements come to ours last, and move can mend the others
	s := b.ReplaceMeta(Name)
	s.SetInt("version", version)
	s.SetText("type", "frame")
	s.SetText("camera", f.Camera)
	s.SetInt64("frame", f.Number)
	if f.PTS != mask.NoPTS {
		s.SetInt64("pts", int64(f.PTS))
	}
	if !f.UTC.IsZero() {
		s.SetText("utc", f.UTC.UTC().Format(time.RFC3339Nano))
	}
	s.SetInt("width", f.Width)
	s.SetInt("height", f.Height)
	s.SetText("state", string(f.State))
	if f.TrackedFrame >= 0 {
		s.SetInt64("tracked_frame", f.TrackedFrame)
	}
	if f.Age != 0 {
		s.SetInt64("age", int64(f.Age))
	}
	writeUnsure(s, f)
	writeCounts(s, f.Counts)
	s.SetInt("count", len(f.Objects))
	for i, o := range f.Objects {
		s.SetStructure(objectField(i), newObject(o))
	}
}

func objectField(i int) string { return "object-" + strconv.Itoa(i) }

func newObject(o mask.Object) gstc.Structure {
	s := gstc.NewStructure("object")
	s.SetInt("id", o.ID)
	s.SetText("name", o.Name)
	if o.Class != "" {
		s.SetText("class", o.Class)
	}
	s.SetBool("visible", o.Mask != nil)
	s.SetFloat("score", float64(o.Score))
	s.SetFloat("quality", float64(o.Quality))
	m := o.Mask
	if m == nil {
		s.SetInt("area", 0)
		return s
	}
	s.SetInts("box", m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y)
	s.SetInt("left", m.Box.Min.X) // again, since plain PyGObject reads an array only through a deprecated type
	s.SetInt("top", m.Box.Min.Y)
	s.SetInt("right", m.Box.Max.X)
	s.SetInt("bottom", m.Box.Max.Y)
	s.SetFloats("centroid", m.Centroid[:]...)
	s.SetInt("area", m.Area)
	s.SetBytes("mask", m.Pix)
	if o.BoxOnly {
		s.SetBool("box_only", true)
	}
	return s
}

// Read returns a buffer's result. The masks' pixels are the meta's own, and last only as long as it does.
func Read(b gstc.Buffer) (mask.Frame, error) {
	s, ok := b.Meta(Name)
	if !ok {
		return mask.Frame{}, ErrAbsent
	}
	if v := s.Int("version"); v != version {
		return mask.Frame{}, fmt.Errorf("%s has version %d, not %d", Name, v, version)
	}
	f := mask.Frame{
		Camera: s.Text("camera"), Number: s.Int64("frame"), PTS: mask.NoPTS,
		Width: s.Int("width"), Height: s.Int("height"),
		State: mask.State(s.Text("state")), TrackedFrame: -1, Age: time.Duration(s.Int64("age")),
	}
	if s.Has("tracked_frame") {
		f.TrackedFrame = s.Int64("tracked_frame")
	}
	if s.Has("pts") {
		f.PTS = time.Duration(s.Int64("pts"))
	}
	if s.Has("utc") {
		if err := f.UTC.UnmarshalText([]byte(s.Text("utc"))); err != nil {
			return mask.Frame{}, fmt.Errorf("%s: utc: %w", Name, err)
		}
	}
	count, ok := s.LookupInt("count")
	if !ok || count < 0 {
		return mask.Frame{}, fmt.Errorf("%s has no count of its objects, as a gint", Name)
	}
	for i := range count {
		o, err := readObject(s, objectField(i), image.Rect(0, 0, f.Width, f.Height))
		if err != nil {
			return mask.Frame{}, fmt.Errorf("%s: %s: %w", Name, objectField(i), err)
		}
		f.Objects = append(f.Objects, o)
	}
	if err := readUnsure(s, &f); err != nil {
		return mask.Frame{}, fmt.Errorf("%s: %w", Name, err)
	}
	var err error
	if f.Counts, err = readCounts(s); err != nil {
		return mask.Frame{}, fmt.Errorf("%s: %w", Name, err)
	}
	return f, nil
}

// Require is Read for an element that can do nothing without a result. Its error says how to get one.
func Require(b gstc.Buffer) (mask.Frame, error) {
	f, err := Read(b)
	if errors.Is(err, ErrAbsent) {
		err = fmt.Errorf("%w: put masktrack upstream, with no cropping, flipping or letterboxing after it", err)
	}
	return f, err
}

// readObject checks what it reads, since any application can write the meta.
func readObject(parent gstc.Structure, field string, bounds image.Rectangle) (mask.Object, error) {
	s, ok := parent.Structure(field)
	if !ok {
		return mask.Object{}, errors.New("it is missing")
	}
	o := mask.Object{
		ID: s.Int("id"), Name: s.Text("name"), Class: s.Text("class"),
		Score: float32(s.Float("score")), Quality: float32(s.Float("quality")),
	}
	if !s.Has("mask") {
		if s.Bool("visible") {
			return mask.Object{}, errors.New("it is visible, but has no mask")
		}
		return o, nil
	}
	m := &mask.Mask{Pix: s.Bytes("mask"), Area: s.Int("area")}
	var box [4]float64
	if !s.Numbers("box", box[:]) || !s.Numbers("centroid", m.Centroid[:]) {
		return mask.Object{}, errors.New("it has a mask, but no box or no centroid")
	}
	m.Box = image.Rect(int(box[0]), int(box[1]), int(box[2]), int(box[3]))
	if m.Box.Empty() || !m.Box.In(bounds) || len(m.Pix) != m.Box.Dx()*m.Box.Dy() {
		return mask.Object{}, fmt.Errorf("a mask of %d bytes does not fit box %v in %v", len(m.Pix), m.Box, bounds)
	}
	o.Mask, o.BoxOnly = m, s.Bool("box_only")
	return o, nil
}
