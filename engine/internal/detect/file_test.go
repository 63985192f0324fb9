package detect

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/graph"
)

// An export is a network with an exporter's inputs, outputs and metadata. It always proposes a car, at 16,8 to 48,24 of its
// picture of 64×64, and nothing else. The confidence is how red the picture's first pixel is.
type export struct {
	outputs  []output
	sizes    bool // it takes orig_target_sizes
	metadata []string
}

type output struct {
	name   string
	shape  []int
	values []float32 // the first ones; red stands for the confidence
}

const red = -7

func (e export) write(t *testing.T, labels string) string {
	enginetest.Runtime(t)
	g := graph.New("export", graph.Float32)
	first := g.Input("images", graph.Float32, 1, 3, 64, 64).Reshape(3*64*64).Slice(0, 0, 1)
	if e.sizes {
		g.Input("orig_target_sizes", graph.Int64, 1, 2)
	}
	for _, o := range e.outputs {
		fixed, varied := make([]float32, graph.Elements(o.shape)), make([]float32, graph.Elements(o.shape))
		for i, v := range o.values {
			if fixed[i] = v; v == red {
				fixed[i], varied[i] = 0, 1
			}
		}
		v := g.Floats(varied, o.shape...).Mul(first).Add(g.Floats(fixed, o.shape...))
		if o.name == "labels" {
			v = v.Cast(graph.Int64)
		}
		g.Output(o.name, v)
	}
	model := g.Marshal()
	for entry := range slices.Chunk(e.metadata, 2) {
		field := func(b []byte, n protowire.Number, text string) []byte {
			return protowire.AppendString(protowire.AppendTag(b, n, protowire.BytesType), text)
		}
		model = field(model, 14, string(field(field(nil, 1, entry[0]), 2, entry[1])))
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "own.onnx"), model, 0o600))
	if labels != "" {
		must(t, os.WriteFile(filepath.Join(dir, "labels.txt"), []byte(labels), 0o600))
	}
	return filepath.Join(dir, "own.onnx")
}

// columns is YOLO's raw output, with so many numbers a box.
func columns(numbers int) output {
	const boxes = 200
	o := output{"output0", []int{1, numbers, boxes}, make([]float32, numbers*boxes)}
	for i, v := range []float32{32, 16, 32, 16, 0, red, 0.9}[:min(numbers, 7)] {
		o.values[i*boxes+3], o.values[i*boxes+4] = v, v // twice, as it does
	}
	return o
}

func row(values ...float32) []output { return []output{{"output0", []int{1, 1, len(values)}, values}} }

func TestUsersDetectors(t *testing.T) {
	const padded, stretched = "[{cars [64 32 192 96] 0.8}]", "[{cars [64 16 192 48] 0.8}]"
	named := []string{"names", `{0: "men's hat", 1: 'car'}`}
	frame := image.NewRGBA(image.Rect(0, 0, 256, 128))
	draw.Draw(frame, frame.Rect, image.NewUniform(color.RGBA{204, 0, 0, 255}), image.Point{}, draw.Src)
	for name, c := range map[string]struct {
		export
		labels, want string
	}{
		"YOLO":                {export{outputs: []output{columns(6)}, metadata: named}, "", padded},
		"YOLO with masks":     {export{outputs: []output{columns(38), {"output1", []int{1, 32, 4, 4}, nil}}, metadata: append(named, "task", "segment")}, "", padded},
		"YOLO, end to end":    {export{outputs: []output{{"output0", []int{1, 300, 6}, []float32{16, 8, 48, 24, red, 1}}}, metadata: named}, "", padded},
		"RT-DETR, a class":    {export{outputs: row(0.5, 0.25, 0.5, 0.25, red, 1), metadata: named}, "", stretched},
		"RT-DETR, scores":     {export{outputs: row(0.5, 0.25, 0.5, 0.25, 0.1, red), metadata: named}, "", stretched},
		"D-FINE":              {export{sizes: true, outputs: []output{{"labels", []int{1, 2}, []float32{3}}, {"boxes", []int{1, 2, 4}, []float32{16, 8, 48, 24}}, {"scores", []int{1, 2}, []float32{red}}}}, "0 hat\n3 car", stretched},
		"from transformers":   {export{outputs: []output{{"logits", []int{1, 1, 2}, []float32{-9, 1.3863}}, {"pred_boxes", []int{1, 1, 4}, []float32{0.5, 0.25, 0.5, 0.25}}}}, "hat\ncar\n", stretched},
		"labels from Notepad": {export{outputs: []output{columns(6)}}, "\ufeffhat \r\nCar\r\n\r\n", padded},
		"labels in UTF-16":    {export{outputs: []output{columns(6)}}, "\xff\xfeh\x00\n\x00c\x00a\x00r\x00", padded},

		"no names":          {export{outputs: []output{columns(6)}}, "", "does not name its classes"},
		"too few names":     {export{outputs: []output{columns(7)}, metadata: named}, "", `gives ["output0" [1 7 200]], which are not`},
		"no such class":     {export{outputs: []output{columns(6)}}, "hat\ncat", `has no class "cars": its 2 classes begin with ["hat" "cat"]`},
		"a nameless one":    {export{outputs: row(16, 8, 48, 24, red, 5), metadata: named}, "", "found class 5, but has names for only 2"},
		"YOLOv5":            {export{outputs: row(32, 16, 32, 16, 0.9, 0.7)}, "car", `"output0" [1 1 6]`},
		"slanted boxes":     {export{outputs: []output{columns(7)}, metadata: append(named, "task", "obb")}, "", "not the upright boxes"},
		"a classifier":      {export{outputs: []output{{"output0", []int{1, 2}, nil}}, metadata: named}, "", `"output0" [1 2]`},
		"a vast number":     {export{outputs: []output{columns(6)}}, "99999999999 car", "past the limit"},
		"labels in Latin-1": {export{outputs: []output{columns(6)}}, "caf\xe9\ncar", "not text in UTF-8"},
	} {
		var answer find.Answer
		d, err := File(t.Context(), c.write(t, c.labels), Options{})
		if err == nil {
			answer, err = d.Find(t.Context(), find.Query{Picture: picture{frame}, Size: frame.Rect.Max, Phrases: []string{"cars"}})
			d.Close()
		}
		if got := fmt.Sprintf("%.4v", answer.Detections); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestAUsersDetectorNamesThingsItself(t *testing.T) {
	d, err := File(t.Context(), export{outputs: []output{columns(6)}}.write(t, "hat\nfire engine"), Options{})
	must(t, err)
	defer d.Close()
	answer, err := d.Find(t.Context(), find.Query{Picture: filled(255), Size: image.Pt(64, 64)})
	if err != nil || len(answer.Detections) != 1 || answer.Detections[0].Class != "fire engine" {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestWhatIsNoNetworkIsRefused(t *testing.T) {
	enginetest.Runtime(t)
	for path, want := range map[string]string{"absent.onnx": "no such file", ".": "is not a file", "file.go": "is not a network"} {
		if _, err := File(t.Context(), path, Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
