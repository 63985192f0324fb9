package picker

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"masktrack/engine/command"
	"masktrack/overlay"
)

// The window has the picture at its top left, and four lines of text below.
const (
	mostWidth, mostHeight = 1280, 720 // of the picture
	leastWidth            = 640       // of the window, for the text
	lineHeight            = 16
	mouseHelp             = "click or drag: new object   shift-click: add to it   ctrl-click: take from it"
	choiceHelp            = "Tab: choose which object that is   shift-drag: its box   Delete: end it here"
	keysHelp              = "arrows, page keys: other frames   Backspace: undo   Enter: save   Esc: skip"
)

// repaint draws this frame's masks on it, and shows it.
func (p *picker) repaint() error {
	canvas, err := p.frame.Copy()
	if err != nil {
		return err
	}
	defer canvas.Close()
	new(overlay.Painter).Draw(canvas.Picture, p.objects(), overlay.DefaultStyle())
	width, height := float64(canvas.Width)*canvas.PixelAspect(), float64(canvas.Height)
	shrink := min(1, mostWidth/width, mostHeight/height)
	if p.painted, err = canvas.Image(image.Pt(int(math.Ceil(width*shrink)), int(math.Ceil(height*shrink)))); err != nil {
		return err
	}
	return p.show("", image.Rectangle{})
}

// show puts the painted frame in the window, with its edits' marks, a remark and the box that is being dragged.
func (p *picker) show(remark string, dragged image.Rectangle) error {
	size := p.painted.Rect.Size()
	img := image.NewRGBA(image.Rect(0, 0, max(size.X, leastWidth), size.Y+4*lineHeight+4))
	draw.Draw(img, p.painted.Rect, p.painted, image.Point{}, draw.Src)
	picture := overlay.Picture{Width: size.X, Height: size.Y, Depth: 8}
	for i := range 3 {
		picture.Components = append(picture.Components, overlay.Component{Pix: img.Pix[i:], Stride: img.Stride, Step: 4})
	}
	for _, e := range p.edits {
		if *e.Frame != p.number {
			continue
		}
		if b := e.Box; b != nil {
			overlay.DrawBox(picture, image.Rectangle{p.toWindow(b[0], b[1]), p.toWindow(b[2], b[3])})
		}
		for _, click := range e.Points {
			overlay.DrawClick(picture, p.toWindow(click.X, click.Y), click.Off)
		}
	}
	if !dragged.Empty() {
		overlay.DrawBox(picture, dragged)
	}
	status := fmt.Sprintf("frame %d   objects: %d   chosen: %s   %s", p.number, len(p.objects()), cmp.Or(p.chosen, "the nearest"), cmp.Or(remark, p.Title))
	for i, line := range []string{status, mouseHelp, choiceHelp, keysHelp} {
		pen := font.Drawer{Dst: img, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(6, size.Y+(i+1)*lineHeight-2)}
		pen.DrawString(line)
	}
	return p.window.Show(img)
}

// toFrame and toWindow convert between the window's pixels and the frame's.
func (p *picker) toFrame(at image.Point) command.Point {
	size := p.painted.Rect.Size()
	return command.Point{X: float64(at.X * p.frame.Width / size.X), Y: float64(at.Y * p.frame.Height / size.Y)}
}

func (p *picker) toWindow(x, y float64) image.Point {
	size := p.painted.Rect.Size()
	return image.Pt(int(x)*size.X/p.frame.Width, int(y)*size.Y/p.frame.Height)
}
