package export

import (
	"bufio"
	"cmp"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"masktrack/engine/mask"
	"masktrack/internal/outline"
)

// mostRings is how many of a mask's largest pieces and holes its polygon has.
const mostRings = 128

// yolo is a data set in Ultralytics' layout. It is whole after every frame.
type yolo struct {
	frames
	root    string
	classes Classes
	listed  int // how many of them data.yaml has
}

func createYOLO(root string, clip *Clip) (Writer, error) {
	y := &yolo{frames: frames{filepath.Join(root, "images"), clip}, root: root, classes: classesOf(clip)}
	return y, cmp.Or(os.MkdirAll(y.folder, 0o777), os.Mkdir(filepath.Join(root, "labels"), 0o777), y.describe())
}

func (y *yolo) Write(r Result) error {
	var rows []byte
	for _, o := range r.Objects {
		if class := y.classes.Number(ClassOf(o)); o.Mask != nil {
			rows = append(appendShape(fmt.Append(rows, class), o, float64(r.Width), float64(r.Height)), '\n')
		}
	}
	if y.listed < len(y.classes.Names) {
		if err := y.describe(); err != nil {
			return err
		}
	}
	err := y.clip.put(filepath.Join(y.root, "labels", y.clip.jpegStem(r.Number)+".txt"), func(out *bufio.Writer) error {
		_, err := out.Write(rows)
		return err
	})
	if err != nil {
		return err
	}
	return y.frames.Write(r) // last, since a picture with no labels is taken to show nothing
}

// appendShape adds an object's one polygon, or else its box, in fractions of the frame.
func appendShape(dst []byte, o mask.Object, width, height float64) []byte {
	pair := func(x, y float64) { dst = fmt.Appendf(dst, " %.6f %.6f", x/width, y/height) }
	if box := o.Mask.Box; o.BoxOnly {
		pair(float64(box.Min.X+box.Max.X)/2, float64(box.Min.Y+box.Max.Y)/2)
		pair(float64(box.Dx()), float64(box.Dy()))
		return dst
	}
	var rings [][]image.Point
	for _, c := range outline.Trace(o.Mask, outline.Options{Most: mostRings, Holes: true, Within: true}) {
		rings = append(rings, c.Corners)
	}
	for _, p := range outline.Join(rings) {
		// Readers round or cut these to whole pixels. Half a quarter more gives the same one either way.
		pair((float64(p.X)+0.5)/outline.Quarters, (float64(p.Y)+0.5)/outline.Quarters)
	}
	return dst
}

// describe writes data.yaml. With no path in it, Ultralytics looks beside the file, so the folder can be moved.
func (y *yolo) describe() error {
	y.listed = len(y.classes.Names)
	return y.clip.put(filepath.Join(y.root, "data.yaml"), func(out *bufio.Writer) error {
		text := []byte("train: images\nval: images # point this at other footage: these frames are all alike\nnames: {\n")
		for i, name := range y.classes.Names {
			text = fmt.Appendf(text, "  %d: %q,\n", i, name) // YAML has all of Go's escapes
		}
		_, err := out.Write(append(text, "  }\n"...))
		return err
	})
}
