package export

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// palette is that of PASCAL VOC and DAVIS: an index's bits are dealt to red, green and blue, from their top bits down.
var palette = func() (p color.Palette) {
	for index := range 256 {
		var rgb [3]uint8
		for bit := range 8 {
			rgb[bit%3] |= uint8(index>>bit&1) << (7 - bit/3)
		}
		p = append(p, color.RGBA{rgb[0], rgb[1], rgb[2], 255})
	}
	return p
}()

// labels is a folder with a PNG for each frame, in which an object's palette index is its id.
type labels struct {
	folder string
	clip   *Clip
}

func (l *labels) Write(r Result) error {
	const void = 255 // what DAVIS leaves unlabelled
	img := image.NewPaletted(image.Rect(0, 0, r.Width, r.Height), palette)
	for _, o := range largestFirst(r.Objects) {
		if o.ID >= void {
			return fmt.Errorf("a palette PNG has room for %d objects, and %q is number %d: use another format", void-1, o.Name, o.ID)
		}
		if o.BoxOnly {
			return errors.New("the lines have boxes and no masks, as from maskenc masks=false: use another format")
		}
		box := o.Mask.Box
		for y := range box.Dy() {
			row := img.Pix[img.PixOffset(box.Min.X, box.Min.Y+y):]
			for x, on := range o.Mask.Pix[y*box.Dx():][:box.Dx()] {
				if on != 0 {
					row[x] = uint8(o.ID)
				}
			}
		}
	}
	return writePNG(filepath.Join(l.folder, l.clip.frameName(r.Number)+".png"), img)
}

func (*labels) Finish() error { return nil }
func (*labels) Close()        {}

// largestFirst returns the visible objects, in the order that leaves a part in view on top of its whole.
func largestFirst(objects []mask.Object) []mask.Object {
	objects = slices.DeleteFunc(slices.Clone(objects), func(o mask.Object) bool { return o.Mask == nil })
	slices.SortStableFunc(objects, func(a, b mask.Object) int { return b.Mask.Area - a.Mask.Area })
	return objects
}

func writePNG(path string, img image.Image) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return cmp.Or(encoder.Encode(file, img), file.Close())
}

// A painting is the input with its objects drawn on it.
type painting struct {
	path     string
	still    bool
	live     bool
	interval time.Duration
	painter  overlay.Painter
	encoder  *media.Encoder // nil until the first frame
}

func (p *painting) Write(r Result) error {
	canvas, err := r.Picture.Copy()
	if err != nil {
		return err
	}
	p.painter.Draw(canvas.Picture, largestFirst(r.Objects), overlay.DefaultStyle())
	p.painter.DrawCounts(canvas.Picture, r.Counts)
	if p.still {
		defer canvas.Close()
		img, err := canvas.Image(canvas.Size())
		if err != nil {
			return err
		}
		return writePNG(p.path, img)
	}
	if p.encoder == nil {
		if p.encoder, err = media.NewEncoder(p.path, p.interval, p.live); err != nil {
			canvas.Close()
			return err
		}
	}
	return p.encoder.Write(canvas)
}

func (p *painting) Finish() error {
	if p.still {
		return nil
	}
	return p.encoder.Finish()
}

func (p *painting) Close() {
	if p.encoder != nil {
		p.encoder.Close()
	}
}
