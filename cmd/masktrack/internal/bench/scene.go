package bench

import (
	"fmt"
	"image"
	"math"
	"slices"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/scale"
)

const (
	width, height = 1920, 1080
	cycle         = 12 // the frames after which a scene repeats
)

// The sizes of a Load's objects, in pixels. Objects shrink when there are too many to fit.
var (
	Small = image.Pt(80, 200) // a pedestrian across a street
	Large = image.Pt(600, 640)
)

// A scene is a loop of decoded NV12 frames, in which textured ovals circle about their own places in a grid. All the
// cameras share one, each at its own point in the loop.
type scene struct {
	objects int
	size    image.Point
	frames  [cycle][]byte
}

func newScene(objects int, size image.Point) *scene {
	s := &scene{objects: objects, size: size}
	ground := make([]byte, width*height*3/2)
	for y := range height {
		for x := range width {
			paint(ground, x, y, 70+50*y/height+grain(x/24, y/24)/24+grain(x, y)/32, 134-10*y/height, 122)
		}
	}
	for n := range s.frames {
		s.frames[n] = slices.Clone(ground)
		for i := range objects {
			draw(s.frames[n], s.shape(i, n), i)
		}
	}
	return s
}

// frame is a camera's frame, with a seed for every object on its first.
func (s *scene) frame(camera, n int) engine.Frame {
	picture := scale.NV12(s.frames[(camera+n)%cycle], width, height)
	f := engine.Frame{Number: int64(n), PTS: mask.NoPTS, Width: width, Height: height, Picture: picture}
	if n > 0 {
		return f
	}
	for i := range s.objects {
		b := s.shape(i, camera).Box
		box := [4]float64{float64(b.Min.X), float64(b.Min.Y), float64(b.Max.X), float64(b.Max.Y)}
		f.Commands = append(f.Commands, command.Command{Op: command.Seed, Name: fmt.Sprint(i), Box: &box})
	}
	return f
}

// accuracy is the mean IoU of a camera's result with what was drawn.
func (s *scene) accuracy(camera int, f mask.Frame) (mean float64) {
	for i, o := range f.Objects {
		mean += mask.IoU(o.Mask, s.shape(i, camera+int(f.Number))) / float64(s.objects)
	}
	return mean
}

// shape is the pixels of object i at a point in the loop.
func (s *scene) shape(i, n int) *mask.Mask {
	const room, orbit = 0.7, 0.15 // the most of its cell that an object takes, and its path's radius over its width
	side := int(math.Ceil(math.Sqrt(float64(s.objects))))
	cellW, cellH := width/float64(side), height/float64(side)
	shrink := min(1, room*cellW/float64(s.size.X), room*cellH/float64(s.size.Y))
	w, h := shrink*float64(s.size.X), shrink*float64(s.size.Y)
	sin, cos := math.Sincos(2 * math.Pi * float64((n+i)%cycle) / cycle)
	centreX, centreY := (float64(i%side)+0.5)*cellW+orbit*w*cos, (float64(i/side)+0.5)*cellH+orbit*w*sin

	box := image.Rect(0, 0, int(w), int(h)).Add(image.Pt(int(centreX-w/2), int(centreY-h/2)))
	pix := make([]byte, box.Dx()*box.Dy())
	for y := range box.Dy() {
		for x := range box.Dx() {
			if dx, dy := float64(2*x+1)/w-1, float64(2*y+1)/h-1; dx*dx+dy*dy < 1 {
				pix[y*box.Dx()+x] = 255
			}
		}
	}
	return mask.New(box, pix)
}

// draw paints object i in its own colour, with a texture that moves along with it.
func draw(frame []byte, shape *mask.Mask, i int) {
	for at, on := range shape.Pix {
		if x, y := at%shape.Box.Dx(), at/shape.Box.Dx(); on != 0 {
			paint(frame, shape.Box.Min.X+x, shape.Box.Min.Y+y, 150+grain(x/6, y/6+i)/12, 60+37*i%50, 200-53*i%90)
		}
	}
}

func paint(frame []byte, x, y, luma, u, v int) {
	chroma := width*(height+y/2) + x&^1
	frame[y*width+x], frame[chroma], frame[chroma+1] = byte(luma), byte(u), byte(v)
}

// grain is repeatable noise from 0 to 255.
func grain(x, y int) int {
	h := uint32(x)*0x9e3779b1 ^ uint32(y)*0x85ebca6b
	return int((h ^ h>>15) * 0xc2b2ae35 >> 24)
}
