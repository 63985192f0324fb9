package eval

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"masktrack/engine"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

var (
	clipBounds = image.Rect(0, 0, 63, 47)
	redBox     = image.Rect(8, 10, 30, 40)
)

// drawDataset makes sequences a and b, each of six frames with objects 1 and 3 and a void strip.
func drawDataset(t *testing.T) string {
	frame, labels := image.NewRGBA(clipBounds), image.NewPaletted(clipBounds, palette.Plan9)
	draw.Draw(frame, redBox, image.NewUniform(color.RGBA{255, 0, 0, 255}), image.Point{}, draw.Src)
	for index, box := range map[int]image.Rectangle{1: redBox, 3: image.Rect(40, 0, 63, 20), void: image.Rect(0, 45, 63, 47)} {
		draw.Draw(labels, box, image.NewUniform(palette.Plan9[index]), image.Point{}, draw.Src)
	}
	root := t.TempDir()
	for _, name := range []string{"a", "b"} {
		for n := range 6 {
			save(t, root, fmt.Sprintf("JPEGImages/tiny/%s/%05d.jpg", name, n), frame)
			save(t, root, fmt.Sprintf("Annotations/tiny/%s/%05d.png", name, n), labels)
		}
	}
	return root
}

func save(t *testing.T, root, name string, img image.Image) {
	var data bytes.Buffer
	if strings.HasSuffix(name, ".png") {
		must(t, png.Encode(&data, img))
	} else {
		must(t, jpeg.Encode(&data, img, nil))
	}
	path := filepath.Join(root, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, data.Bytes(), 0o666))
}

func evaluate(t *testing.T, root string, options Options) (Report, error) {
	plan, err := NewPlan(root, options)
	if err != nil {
		return Report{}, err
	}
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.Miniature(t), Device: "cpu", MaxObjects: plan.MaxObjects()})
	must(t, err)
	defer e.Close()
	return plan.Run(t.Context(), e, nil)
}

func TestResultLinesAreWhatWasScored(t *testing.T) {
	root := drawDataset(t)
	for name, c := range map[string]struct {
		options       Options
		given, scored []int64
	}{
		"all":    {Options{}, []int64{0, 1, 2, 3, 4, 5}, []int64{1, 2, 3, 4}},
		"every":  {Options{Every: 2, ByBox: true}, []int64{0, 2, 4}, []int64{2, 4}},
		"canvas": {Options{Frames: 3, Canvas: image.Pt(200, 100)}, []int64{0, 1, 2}, []int64{1, 2}},
	} {
		c.options.Results, c.options.Exclude = filepath.Join(t.TempDir(), "new"), []string{"a 3"}
		report, err := evaluate(t, root, c.options)
		must(t, err)
		sequences, err := Find(root, []string{"b"})
		must(t, err)
		truth, err := sequences[0].Labels(0)
		must(t, err)
		data, err := os.ReadFile(filepath.Join(c.options.Results, "b.jsonl"))
		must(t, err)

		var given []int64
		want := newTally("b", truth)
		for line := range bytes.Lines(data) {
			var f mask.Frame
			must(t, f.UnmarshalJSON(line))
			if given = append(given, f.Number); slices.Contains(c.scored, f.Number) {
				want.add(f.Objects, truth)
			}
			if image.Pt(f.Width, f.Height) != truth.Size {
				t.Errorf("%s: a result is %dx%d", name, f.Width, f.Height)
			}
		}
		if !slices.Equal(given, c.given) || report.Frames != 2*len(given) || len(report.Steps) != report.Frames {
			t.Errorf("%s: got frames %v, and %d in all", name, given, report.Frames)
		}
		if len(report.Objects) != 4 || !report.Objects[1].Excluded || !slices.Equal(report.Objects[2:], want.scores) {
			t.Errorf("%s: got %+v, want b to have %+v", name, report.Objects, want.scores)
		}
	}
}

func TestACanvasMovesPixelsAndMasksTogether(t *testing.T) {
	sequences, err := Find(drawDataset(t), nil)
	must(t, err)
	labels, err := sequences[0].Labels(0)
	must(t, err)
	c, err := newCanvas(image.Pt(301, 203), labels.Size)
	must(t, err)
	picture, err := c.load(sequences[0].Frames[0])
	must(t, err)
	moved := c.fromClip(labels)

	for region, want := range map[image.Rectangle][3]int{
		moved.Objects[0].Mask.Box.Inset(7): {255, 0, 0},
		moved.Objects[1].Mask.Box.Inset(7): {0, 0, 0},
		image.Rect(0, 0, 50, 50):           {128, 128, 128},
	} {
		var got [3]byte
		must(t, picture.Scale(got[:], 1, 1, region))
		for i := range got {
			if d := int(got[i]) - want[i]; d < -8 || d > 8 {
				t.Errorf("%v is %v, want %v", region, got, want)
			}
		}
	}
	back := c.toClip(mask.Frame{Objects: append(moved.Objects, mask.Object{Mask: block(0, 0, 301, 203)}, mask.Object{Mask: block(0, 0, 9, 9)})}).Objects
	if back[0].Mask.Box != redBox || back[2].Mask.Box != clipBounds || back[3].Mask != nil {
		t.Errorf("got back %v, %v and %v", back[0].Mask.Box, back[2].Mask.Box, back[3].Mask)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const frame, label, firstLabel = "JPEGImages/tiny/a/00002.jpg", "Annotations/tiny/a/00002.png", "Annotations/tiny/a/00000.png"
	small := image.NewPaletted(image.Rect(0, 0, 8, 8), palette.Plan9)
	for want, c := range map[string]struct {
		options Options
		path    string      // is removed
		with    image.Image // or replaced
	}{
		"not a folder in the DAVIS layout":      {path: "JPEGImages"},
		"one folder of another resolution":      {path: "JPEGImages/huge/a/0.jpg", with: small},
		"reading an annotation":                 {path: "Annotations"},
		"frame 2 has no annotation":             {path: label},
		"00002.png has no palette":              {path: label, with: image.NewGray(clipBounds)},
		"00002.png is 8x8, but":                 {path: label, with: small},
		"00002.jpg is 8x8, but":                 {path: frame, with: small},
		"00000.png has no object":               {path: firstLabel, with: small},
		`no sequence "c"`:                       {options: Options{Sequences: []string{"c"}}},
		"listed twice":                          {options: Options{Sequences: []string{"a", "a"}}},
		"no frame is left to score":             {options: Options{Every: 5}},
		"63x47 do not fit on a canvas of 99x40": {options: Options{Canvas: image.Pt(99, 40)}},
		`no object "a 2"`:                       {options: Options{Exclude: []string{"a 2"}}},
		`no object "c 1"`:                       {options: Options{Exclude: []string{"c 1"}}},
		"every object is excluded":              {options: Options{Sequences: []string{"a"}, Exclude: []string{"a 1", "a 3", "b 1"}}},
	} {
		root := drawDataset(t)
		if c.with != nil {
			save(t, root, c.path, c.with)
		} else if c.path != "" {
			must(t, os.RemoveAll(filepath.Join(root, c.path)))
		}
		if _, err := evaluate(t, root, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAGreyJPEGKeepsItsLevels(t *testing.T) {
	grey := image.NewGray(image.Rect(0, 0, 2, 2))
	copy(grey.Pix, []byte{0, 70, 140, 255})
	if got := asYCbCr(grey); !bytes.Equal(got.Y, grey.Pix) || bytes.Count(got.Cb, []byte{128}) != 4 {
		t.Errorf("got %+v", got)
	}
}
