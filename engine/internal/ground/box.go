package ground

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"masktrack/engine/internal/find"
	geometry "masktrack/internal/box"
)

const (
	// slack is how far a model's box may pass the picture's edge, as a share of its side. Further out, the model
	// is counting in other units than we are.
	slack = 0.05
	// sameThing is the overlap (IoU) from which two boxes are one.
	sameThing = 0.9
)

// A box is left, top, right and bottom. Parsers give it as shares of the picture's sides.
type box [4]float64

// corners makes a box of a server's numbers, in which the picture is width × height.
func corners(n []float64, width, height float64) (box, error) {
	if len(n) != 4 {
		return box{}, fmt.Errorf("a box has %d numbers, not 4", len(n))
	}
	b := box{n[0] / width, n[1] / height, n[2] / width, n[3] / height}
	if slices.Min(b[:]) < -slack || slices.Max(b[:]) > 1+slack {
		return box{}, fmt.Errorf("a box lies outside the picture, which is %g by %g", width, height)
	}
	if b[0] > b[2] || b[1] > b[3] {
		return box{}, errors.New("a box ends before it starts")
	}
	return b, nil
}

// on gives the part of the box that is on a frame, in its pixels.
func (b box) on(frame image.Point) box {
	sides := [2]float64{float64(frame.X), float64(frame.Y)}
	for i := range b {
		b[i] = min(max(b[i], 0), 1) * sides[i%2]
	}
	return b
}

func (b box) among(detections []find.Detection) bool {
	return slices.ContainsFunc(detections, func(d find.Detection) bool { return geometry.IoU(b, d.Box) >= sameThing })
}
