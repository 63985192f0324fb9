package mask

import (
	"fmt"
	"image"
	"math"
	"slices"
)

// Limits on Counts.
const (
	MaxShapes  = 256 // zones and lines together
	MaxCorners = 128 // of a zone
)

// Counts are what has been counted on a camera so far, in its zones and on its lines.
type Counts struct {
	Zones []Zone `json:"zones,omitempty"`
	Lines []Line `json:"lines,omitempty"`
}

// A Zone is a polygon, and who has been in it.
type Zone struct {
	Name      string       `json:"name"`
	Points    [][2]float64 `json:"points"` // its corners, in the frame's pixels
	Occupancy int          `json:"occupancy"`
	Inside    []int        `json:"inside"` // the ids of those objects, in order
	Entered   int64        `json:"entered"`
	Left      int64        `json:"left"`
}

// A Line is a line between two points, and how often it has been crossed each way.
type Line struct {
	Name   string       `json:"name"`
	Points [][2]float64 `json:"points"` // its ends, in the frame's pixels
	In     int64        `json:"in"`     // to the right hand of someone who goes from the first end to the second
	Out    int64        `json:"out"`
}

// CheckCounts refuses shapes that a writer other than ours may have got wrong, or has too many of.
func (c Counts) CheckCounts() error {
	if n := len(c.Zones) + len(c.Lines); n > MaxShapes {
		return fmt.Errorf("%d zones and lines are over the limit of %d", n, MaxShapes)
	}
	for _, z := range c.Zones {
		if len(z.Points) < 3 || len(z.Points) > MaxCorners || !arePoints(z.Points) {
			return fmt.Errorf("zone %.80q does not have from 3 to %d points", z.Name, MaxCorners)
		}
	}
	for _, l := range c.Lines {
		if len(l.Points) != 2 || !arePoints(l.Points) {
			return fmt.Errorf("line %.80q does not have 2 points", l.Name)
		}
	}
	return nil
}

func arePoints(points [][2]float64) bool {
	const far = 1 << 30
	return !slices.ContainsFunc(points, func(p [2]float64) bool { return !(math.Abs(p[0]) < far && math.Abs(p[1]) < far) })
}

func (c Counts) resized(from, to image.Point) Counts {
	c.Zones, c.Lines = slices.Clone(c.Zones), slices.Clone(c.Lines)
	for i, z := range c.Zones {
		c.Zones[i].Points = ResizedPoints(z.Points, from, to)
	}
	for i, l := range c.Lines {
		c.Lines[i].Points = ResizedPoints(l.Points, from, to)
	}
	return c
}

// ResizedPoints is where points lie, to two decimals, when their picture is stretched to another size.
func ResizedPoints(points [][2]float64, from, to image.Point) [][2]float64 {
	resized := make([][2]float64, len(points))
	for i, p := range points {
		resized[i] = [2]float64{hundredths(p[0] * float64(to.X) / float64(from.X)), hundredths(p[1] * float64(to.Y) / float64(from.Y))}
	}
	return resized
}
