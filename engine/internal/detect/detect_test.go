package detect

import (
	"context"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/owlvit"
	"masktrack/internal/box"
	"masktrack/internal/lazy"
)

type picture struct{ image.Image }

func (p picture) Scale(dst []byte, width, height int, region image.Rectangle) error {
	scaled := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(scaled, scaled.Rect, p, region, draw.Src, nil)
	for i := range width * height {
		copy(dst[3*i:], scaled.Pix[4*i:][:3])
	}
	return nil
}

// filled is a picture of any size that costs nothing to scale.
type filled byte

func (f filled) Scale(dst []byte, _, _ int, _ image.Rectangle) error {
	for i := range dst {
		dst[i] = byte(f)
	}
	return nil
}

func query(phrases ...string) find.Query {
	return find.Query{Picture: filled(90), Size: image.Pt(960, 540), Phrases: phrases}
}

func davis(t *testing.T, path string, decode func(io.Reader) (image.Image, error)) image.Image {
	file, err := os.Open(enginetest.Shared(t, "davis/"+path))
	must(t, err)
	defer file.Close()
	img, err := decode(file)
	must(t, err)
	return img
}

func davisQuery(t *testing.T, picturePath string, phrases ...string) find.Query {
	frame := davis(t, "JPEGImages/480p/"+picturePath, jpeg.Decode)
	return find.Query{Picture: picture{frame}, Size: frame.Bounds().Size(), Phrases: phrases}
}

func TestPhrasesFindWhatDAVISLabels(t *testing.T) {
	for _, c := range [][3]string{ // a clip, what is on it and what is not; the first two are DETR's
		{"horsejump-high", "horses", "a dog"}, {"libby", "a dog", "horses"}, {"horsejump-high", "a brown horse", "forklift"},
	} {
		clip, class := c[0], c[1]
		labels := davis(t, "Annotations/480p/"+clip+"/00000.png", png.Decode).(*image.Paletted)
		var labelled image.Rectangle
		for i, label := range labels.Pix {
			if x, y := i%labels.Stride, i/labels.Stride; label == 1 {
				labelled = labelled.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		want := box.Of(labelled)
		answer, err := detector(t).Find(t.Context(), davisQuery(t, clip+"/00000.jpg", c[1:]...))
		must(t, err)
		found := answer.Detections
		if len(found) != 1 || found[0].Class != class {
			t.Fatalf("%s has %v, want only %s", clip, found, class)
		}
		iou := box.IoU(found[0].Box, want)
		t.Logf("%v has an IoU of %.2f with the label", found[0], iou)
		if iou < 0.8 {
			t.Errorf("%s is at %v, want %v", class, found[0].Box, want)
		}
	}
}

func TestBadQueriesAreRefused(t *testing.T) {
	for want, q := range map[string]find.Query{
		"what to look for": query(),
		"has no words":     query("dog", " \t"),
		"reads 13 tokens":  query(strings.Repeat("dog ", 14)),
		"is too long":      query(strings.Repeat("a", 1<<20)),
		"has no pixels":    {Picture: filled(0), Phrases: []string{"dog"}},
	} {
		if _, err := detector(t).Find(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
	if tokens, err := owl(t, detector(t)).tokenize("the " + strings.Repeat("dog ", 13)); len(tokens) != owlvit.MaxTokens {
		t.Errorf("the longest phrase gives %v, %v", tokens, err)
	}
}

func TestACancelledLookLeavesTheDetectorWorking(t *testing.T) {
	d, m := detector(t), owl(t, detector(t))
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	err := d.worker.do(ctx, func(ctx context.Context) error {
		cancel()
		_, err := m.sight(ctx, canvas{})
		stopped <- err
		return err
	})
	if inside := <-stopped; !errors.Is(err, context.Canceled) || !errors.Is(inside, context.Canceled) {
		t.Errorf("the caller got %v, and the run %v", err, inside)
	}
	if answer, err := d.Find(t.Context(), query("person", "forklift")); err != nil || len(answer.Detections) > 0 {
		t.Errorf("a blank picture gives %v, %v", answer, err)
	}
}

func TestEachPhraseLoadsOnlyItsOwnModel(t *testing.T) {
	d := builtin(t, "", Options{})
	defer d.Close()
	must(t, d.Load(t.Context(), []string{"people", "Cars"}))
	if _, err := d.sources[1].loading.Close(); d.sources[0].model == nil || !errors.Is(err, lazy.ErrClosed) {
		t.Error("want DETR alone loaded for COCO's classes")
	}
	only := builtin(t, hub.DETR, Options{})
	defer only.Close()
	if _, err := only.Find(t.Context(), query("forklift")); err == nil || !strings.Contains(err.Error(), `has no class "forklift"`) {
		t.Errorf("DETR, asked for a forklift: %v", err)
	}
}

// BenchmarkView times one view of a 16:9 frame, without its scaling.
func BenchmarkView(b *testing.B) {
	for _, c := range []struct {
		name, model string
		int8        bool
	}{{"detr-int8", hub.DETR, true}, {"detr-fp32", hub.DETR, false}, {"owlvit", hub.OWLViT, false}} {
		b.Run(c.name, func(b *testing.B) {
			d := builtin(b, c.model, Options{Int8: c.int8})
			defer d.Close()
			look := func() {
				_, err := d.Find(b.Context(), query("person"))
				must(b, err)
			}
			look()
			for b.Loop() {
				look()
			}
		})
	}
}
