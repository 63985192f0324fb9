// Package onvif writes results as ONVIF scene descriptions.
package onvif

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"masktrack/engine/mask"
	"masktrack/internal/outline"
)

const (
	header = `<?xml version="1.0" encoding="UTF-8"?>` +
		`<tt:MetadataStream xmlns:tt="http://www.onvif.org/ver10/schema" xmlns:mt="urn:masktrack:1"><tt:VideoAnalytics>`
	footer     = `</tt:VideoAnalytics></tt:MetadataStream>`
	timeLayout = "2006-01-02T15:04:05.000Z"
)

// A Scene describes the frames of one stream, in order. The zero Scene is ready for use.
type Scene struct {
	// Start is the time of stream time 0, for frames that do not know their own. If it is zero, it is set so that the
	// first such frame is now.
	Start time.Time

	camera       string
	number       int64
	pts          time.Duration // the latest that was known
	described    []int         // the ObjectIds that are yet to be deleted
	base, lastID int           // what is added to ids, and the highest ObjectId so far
}

// Append appends a frame's document to dst. It has no line breaks.
func (s *Scene) Append(dst []byte, f mask.Frame) []byte {
	gone := s.follow(f)
	dst = append(dst, header+`<tt:Frame UtcTime="`...)
	dst = s.timeOf(f).UTC().Round(time.Millisecond).AppendFormat(dst, timeLayout)
	dst = appendText(append(dst, `" Source="masktrack" mt:Camera="`...), f.Camera)
	dst = appendText(fmt.Appendf(dst, `" mt:Frame="%d" mt:State="`, f.Number), string(f.State))
	dst = append(dst, `">`...)
	for _, o := range f.Objects {
		if o.Mask != nil {
			dst = appendObject(dst, s.base+o.ID, o, view{f.Width, f.Height})
		}
	}
	if len(gone) > 0 {
		dst = append(dst, `<tt:ObjectTree>`...)
		for _, id := range gone {
			dst = fmt.Appendf(dst, `<tt:Delete ObjectId="%d"/>`, id)
		}
		dst = append(dst, `</tt:ObjectTree>`...)
	}
	return append(dst, `</tt:Frame>`+footer...)
}

// follow notes a frame's objects, and returns the ObjectIds of those that have gone for good.
func (s *Scene) follow(f mask.Frame) (gone []int) {
	if f.Camera != s.camera || f.Number < s.number { // another run, whose ids start again
		gone, s.described, s.base = s.described, nil, s.lastID
	}
	s.camera, s.number = f.Camera, f.Number
	if f.State != mask.Stale { // which says nothing of what is there
		s.described = slices.DeleteFunc(s.described, func(id int) bool {
			listed := slices.ContainsFunc(f.Objects, func(o mask.Object) bool { return s.base+o.ID == id })
			if !listed {
				gone = append(gone, id)
			}
			return !listed
		})
	}
	for _, o := range f.Objects {
		if id := s.base + o.ID; o.Mask != nil && !slices.Contains(s.described, id) {
			s.described, s.lastID = append(s.described, id), max(s.lastID, id)
		}
	}
	return gone
}

func (s *Scene) timeOf(f mask.Frame) time.Time {
	if !f.UTC.IsZero() {
		return f.UTC
	}
	if f.PTS != mask.NoPTS {
		s.pts = f.PTS
	}
	if s.Start.IsZero() {
		s.Start = time.Now().Add(-s.pts)
	}
	return s.Start.Add(s.pts)
}

func appendObject(dst []byte, id int, o mask.Object, v view) []byte {
	dst = appendText(fmt.Appendf(dst, `<tt:Object ObjectId="%d" mt:Name="`, id), o.Name)
	dst = append(dst, `"><tt:Appearance><tt:Shape><tt:BoundingBox`...)
	topLeft, bottomRight := v.corner(o.Mask.Box.Min.Mul(outline.Quarters)), v.corner(o.Mask.Box.Max.Mul(outline.Quarters))
	dst = appendNumber(appendNumber(dst, "left", topLeft.X), "top", topLeft.Y)
	dst = appendNumber(appendNumber(dst, "right", bottomRight.X), "bottom", bottomRight.Y)
	dst = appendPoint(append(dst, `/>`...), "tt:CenterOfGravity", v.point(o.Mask.Centroid[0], o.Mask.Centroid[1]))
	if !o.BoxOnly {
		for _, polygon := range polygons(o.Mask, v) {
			dst = append(dst, `<tt:Polygon>`...)
			for _, p := range polygon {
				dst = appendPoint(dst, "tt:Point", p)
			}
			dst = append(dst, `</tt:Polygon>`...)
		}
	}
	likelihood := 0
	if o.Score > 0 {
		likelihood = int(math.Round(float64(min(o.Score, 1)) * unit))
	}
	dst = appendNumber(append(dst, `</tt:Shape><tt:Class><tt:Type`...), "Likelihood", likelihood)
	dst = appendText(append(dst, '>'), cmp.Or(o.Class, o.Name))
	return append(dst, `</tt:Type></tt:Class></tt:Appearance></tt:Object>`...)
}

// unit is 1 in the fixed point in which numbers are written.
const unit = 100_000

// A view maps a frame's pixels to ONVIF's coordinates, which run from -unit to unit with y upward.
type view struct{ width, height int }

func (v view) point(x, y float64) image.Point {
	return image.Pt(int(math.Round((2*x/float64(v.width)-1)*unit)), int(math.Round((1-2*y/float64(v.height))*unit)))
}

// corner is point for quarter pixels.
func (v view) corner(p image.Point) image.Point {
	return v.point(float64(p.X)/outline.Quarters, float64(p.Y)/outline.Quarters)
}
