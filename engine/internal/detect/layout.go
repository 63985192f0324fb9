package detect

import (
	"fmt"
	"image"
	"slices"

	"masktrack/engine/internal/ort"
)

// A layout is how a family of detectors is shown a picture, and gives its boxes.
type layout struct {
	padded bool // the picture keeps its shape, as YOLO's does; else it is stretched
	read   func(outputs []ort.Array, found proposal)
}

// A proposal takes a box as canvas.place does.
type proposal func(class int, confidence float32, box [4]float32)

// layoutOf tells the layout from the outputs for a blank picture. The task is that in Ultralytics' metadata, if any.
func layoutOf(outputs []ort.Array, classes int, task string, size image.Point) (layout, error) {
	w, h := float32(size.X), float32(size.Y)
	fromCorners := func(b []float32) [4]float32 {
		return [4]float32{(b[0] + b[2]) / 2 / w, (b[1] + b[3]) / 2 / h, (b[2] - b[0]) / w, (b[3] - b[1]) / h}
	}
	named := func(names ...string) int {
		return slices.IndexFunc(outputs, func(a ort.Array) bool { return slices.Contains(names, a.Name) })
	}
	shaped := func(i int, shape ...int) bool { return i >= 0 && slices.Equal(outputs[i].Shape, shape) }
	// Masks and key points follow a box's own numbers.
	holds := func(width, wanted int) bool {
		return width == wanted || width > wanted && (task == "segment" || task == "pose")
	}
	var rows, width int
	if len(outputs) > 0 && len(outputs[0].Shape) >= 2 && outputs[0].Shape[0] == 1 && task != "obb" {
		if rows = outputs[0].Shape[1]; len(outputs[0].Shape) == 3 {
			width = outputs[0].Shape[2]
		}
	}
	labels, boxes, scores, logits := named("labels"), named("boxes", "pred_boxes"), named("scores"), named("logits", "pred_logits")
	switch {
	case shaped(labels, 1, rows) && shaped(boxes, 1, rows, 4) && shaped(scores, 1, rows): // RT-DETR's and D-FINE's own exports
		return layout{read: func(out []ort.Array, found proposal) {
			for i, score := range out[scores].Values {
				found(int(out[labels].Values[i]), score, fromCorners(out[boxes].Values[4*i:]))
			}
		}}, nil

	case shaped(logits, 1, rows, classes) && shaped(boxes, 1, rows, 4): // the same, from transformers
		return layout{read: func(out []ort.Array, found proposal) {
			for i, logit := range out[logits].Values {
				found(i%classes, sigmoid(logit), [4]float32(out[boxes].Values[i/classes*4:]))
			}
		}}, nil

	case width == 0 || len(outputs) > 1 && task != "segment":

	case holds(rows, 4+classes) && width > rows && width > 6+maxExtras: // YOLO: a row for each number, a column for each box
		return layout{padded: true, read: func(out []ort.Array, found proposal) {
			v := out[0].Values
			for i, score := range v[4*width : (4+classes)*width] {
				at := i % width
				found(i/width, score, [4]float32{v[at] / w, v[width+at] / h, v[2*width+at] / w, v[3*width+at] / h})
			}
		}}, nil

	case holds(width, 6) && every(outputs[0].Values, width, 5, whole): // a box, a score and a class in each row
		shares := inShares(outputs[0].Values, width) // Ultralytics' RT-DETR; else a YOLO that has chosen its boxes
		return layout{padded: !shares, read: func(out []ort.Array, found proposal) {
			for row := range slices.Chunk(out[0].Values, width) {
				if shares {
					found(int(row[5]), row[4], [4]float32(row))
				} else {
					found(int(row[5]), row[4], fromCorners(row))
				}
			}
		}}, nil

	case width == 4+classes && inShares(outputs[0].Values, width): // Ultralytics' RT-DETR, with every class's score
		return layout{read: func(out []ort.Array, found proposal) {
			for row := range slices.Chunk(out[0].Values, width) {
				for class, score := range row[4:] {
					found(class, score, [4]float32(row))
				}
			}
		}}, nil
	}
	return layout{}, fmt.Errorf("it gives %v, which are not the upright boxes of a YOLO (v8 or later), an RT-DETR or a D-FINE with %d classes",
		outputs, classes)
}

// maxExtras is more numbers than follow a box in any row, and fewer than any YOLO has boxes.
const maxExtras = 128

// every reports whether something holds for a column of all the rows.
func every(values []float32, width, column int, holds func(float32) bool) bool {
	for row := range slices.Chunk(values, width) {
		if !holds(row[column]) {
			return false
		}
	}
	return true
}

func whole(x float32) bool { return x == float32(int(x)) }

// inShares reports whether the rows' widths are shares of the picture. Pixels would be more, and a YOLO's empty rows are 0.
func inShares(values []float32, width int) bool {
	return every(values, width, 2, func(x float32) bool { return x > 0 && x <= 1 })
}
