package detect

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// The confidences of a user's detector. These families score each class by itself, and are about right at a half.
const (
	fileSure  = 0.5
	fileFaint = 0.2
)

const (
	usualSide = 640 // of a picture whose size the file leaves open
	mostSide  = 4096
	yoloGrey  = 114
)

// A fileModel is a user's detector, in one of the layouts that layout.go knows.
type fileModel struct {
	worker *worker
	name   string
	file   *ort.File
	size   image.Point
	names  []string
	layout layout
}

func (d *Detector) loadFile(ctx context.Context, path string) (_ model, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a file", path)
	}
	m := &fileModel{worker: d.worker, name: fmt.Sprintf("%q", filepath.Base(path))}
	if m.file, err = ort.OpenFile(path, d.sessionOptions()); err != nil {
		return nil, fmt.Errorf("%q is not a network that ONNX Runtime can run: %w", path, err)
	}
	if err := m.examine(ctx, path); err != nil {
		m.close()
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return m, nil
}

// examine runs the network once, since an export may leave its outputs' shapes open.
func (m *fileModel) examine(ctx context.Context, path string) (err error) {
	in := m.file.Inputs
	if len(in) == 0 || len(in) > 2 || len(in) == 2 && in[1].Name != "orig_target_sizes" || !takesPicture(in[0].Shape) {
		return fmt.Errorf("it takes %v, and not one picture [1 3 height width] of up to %d pixels a side", in, mostSide)
	}
	side := func(n int) int {
		if n == graph.Any {
			return usualSide
		}
		return n
	}
	m.size = image.Pt(side(in[0].Shape[3]), side(in[0].Shape[2]))
	if m.names, err = classNames(path, m.file.Metadata("names")); err != nil {
		return err
	}
	outputs, err := m.run(ctx, canvas{pixels: slices.Repeat([]byte{yoloGrey}, 3*m.size.X*m.size.Y)})
	if err == nil {
		m.layout, err = layoutOf(outputs, len(m.names), m.file.Metadata("task"), m.size)
	}
	return err
}

func takesPicture(shape []int) bool {
	return len(shape) == 4 && shape[0] <= 1 && shape[1] == 3 && !slices.Contains(shape, 0) && slices.Max(shape) <= mostSide
}

// run gives the network planes of red, green and blue, from 0 to 1.
func (m *fileModel) run(ctx context.Context, c canvas) ([]ort.Array, error) {
	picture, err := newInput(true, c)
	if err != nil {
		return nil, err
	}
	defer picture.release()

	in, plane := slices.Clone(m.file.Inputs), m.size.X*m.size.Y
	in[0].Shape, in[0].Values = []int{1, 3, m.size.Y, m.size.X}, make([]float32, len(c.pixels))
	for i, level := range c.pixels {
		in[0].Values[i%3*plane+i/3] = float32(level) / 255
	}
	if picture.orders != nil {
		if in[0].Address, err = m.worker.scaler.Make(picture.orders); err != nil {
			return nil, err
		}
	}
	if len(in) == 2 {
		in[1].Shape, in[1].Values = []int{1, 2}, []float32{float32(m.size.X), float32(m.size.Y)}
	}
	return m.file.Run(ctx, in)
}

func (m *fileModel) close()                    { m.file.Close() }
func (*fileModel) sure(find.Detection) float32 { return fileSure }
func (*fileModel) faint() float32              { return fileFaint }

func (m *fileModel) see(ctx context.Context, q find.Query, views []image.Rectangle) ([][]find.Detection, error) {
	wanted, err := wantedOf(q.Phrases, m.names, m.name)
	if err != nil {
		return nil, err
	}
	phrases := map[int][]string{}
	for _, w := range wanted {
		for _, class := range w.classes {
			phrases[class] = append(phrases[class], w.phrase)
		}
	}
	return m.worker.each(ctx, views, func(view image.Rectangle) (canvas, error) {
		if m.layout.padded {
			return padded(q.Picture, view, m.size, yoloGrey)
		}
		return stretched(q.Picture, view, m.size)
	}, func(ctx context.Context, c canvas) (seen []find.Detection, err error) {
		outputs, err := m.run(ctx, c)
		if err != nil {
			return nil, err
		}
		m.layout.read(outputs, func(class int, confidence float32, b [4]float32) {
			if !(confidence >= q.Confidence) {
				return
			}
			if class < 0 || class >= len(m.names) {
				err = fmt.Errorf("%s has found class %d, but has names for only %d", m.name, class, len(m.names))
			}
			for _, phrase := range phrases[class] {
				if box, ok := c.place(b); ok {
					seen = append(seen, find.Detection{Class: phrase, Box: box, Confidence: min(confidence, 1)})
				}
			}
		})
		return unrepeated(seen), err
	})
}
