//go:build !nogstreamer

package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/groundtest"
)

func TestEvalScoresWhatFollowFinds(t *testing.T) {
	model, folder, results := enginetest.RealModel(t), filepath.Join(t.TempDir(), "yard"), filepath.Join(t.TempDir(), "results")
	files := map[string]string{"seqinfo.ini": "[Sequence]\nframeRate=1\n"}
	for n := range 4 { // the last has no label
		img := image.NewRGBA(image.Rect(0, 0, 200, 100))
		draw.Draw(img, img.Rect, image.NewUniform(color.RGBA{70, 90, 110, 255}), image.Point{}, draw.Src)
		draw.Draw(img, image.Rect(40+2*n, 20, 100+2*n, 80), image.NewUniform(color.RGBA{240, 60, 40, 255}), image.Point{}, draw.Src)
		var picture strings.Builder
		if err := png.Encode(&picture, img); err != nil {
			t.Fatal(err)
		}
		if files[fmt.Sprintf("img1/%d.png", n+1)] = picture.String(); n < 3 {
			files["gt/gt.txt"] += fmt.Sprintf("%d,5,%d,21,60,60\n", n+1, 41+2*n)
		}
	}
	for name, content := range files {
		path := filepath.Join(folder, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // or the write fails
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var looks atomic.Int32
	finder := groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		looks.Add(1)
		return []groundtest.Thing{{Box: [4]float64{0.2, 0.2, 0.5, 0.8}}}
	})
	for _, args := range [][]string{
		{"--follow=box", "--finder", finder, "--model", model, "--device=cpu", "--input-size=256", "--results", results},
		{"--tracks", results},
	} {
		var out strings.Builder
		status := run(t.Context(), append([]string{"eval", folder}, args...), console{&out, &out})
		if status != 0 || looks.Load() != 3 || !regexp.MustCompile(`yard +3 +(9\d|100)\.\d +100.0 +100.0 +0 +0 +0 +1\n`).MatchString(out.String()) {
			t.Errorf("%s: status %d after %d looks:\n%s", args[0], status, looks.Load(), &out)
		}
	}
}
