package bench

import (
	"fmt"
	"image"
	"math"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// The size of a scene's frames, and so of its masks.
const width, height = 1280, 720

// A scene is one frame of coloured ovals that circle about their own places in a grid. It is drawn straight at the
// model's size, so that no time goes into decoding or scaling.
type scene struct {
	camera, objects int
	frame           int64
}

func (s scene) asFrame() engine.Frame {
	f := engine.Frame{Number: s.frame, PTS: mask.NoPTS, Width: width, Height: height, Picture: s}
	if s.frame > 0 {
		return f
	}
	for i := range s.objects {
		x, y, r := s.oval(i)
		box := [4]float64{x - r, y - r, x + r, y + r}
		f.Commands = append(f.Commands, command.Command{Op: command.Seed, Name: fmt.Sprint(i), Box: &box, Normalized: true})
	}
	return f
}

// oval is an object's centre and radius, from 0 to 1.
func (s scene) oval(i int) (x, y, radius float64) {
	side := int(math.Ceil(math.Sqrt(float64(s.objects))))
	cell := 1 / float64(side)
	sin, cos := math.Sincos(float64(s.frame)/8 + float64(s.camera+i))
	return (float64(i%side) + 0.5 + 0.15*cos) * cell, (float64(i/side) + 0.5 + 0.15*sin) * cell, 0.25 * cell
}

// Scale draws the whole scene, which is the only region that the engine asks for.
func (s scene) Scale(dst []byte, w, h int, _ image.Rectangle) error {
	for y := range h {
		fill(dst[3*y*w:][:3*w], [3]byte{byte(30 + 7*s.camera%40), byte(60 + 80*y/h), 100})
	}
	for i := range s.objects {
		cx, cy, r := s.oval(i)
		colour := [3]byte{240, byte(60 + 70*i%190), byte(20 + 110*i%200)}
		for y := int((cy - r) * float64(h)); y < int((cy+r)*float64(h)); y++ {
			dy := (float64(y)+0.5)/float64(h) - cy
			half := math.Sqrt(max(r*r-dy*dy, 0))
			fill(dst[3*(y*w+int((cx-half)*float64(w))):3*(y*w+int((cx+half)*float64(w)))], colour)
		}
	}
	return nil
}

func fill(row []byte, colour [3]byte) {
	for n := copy(row, colour[:]); n < len(row); {
		n += copy(row[n:], row[:n])
	}
}
