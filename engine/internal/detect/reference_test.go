package detect

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/detr"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/hub"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/owlvit"
	"masktrack/engine/internal/runner"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// builtin opens the published model of that name, or with none both. With -short it skips the test.
func builtin(tb testing.TB, name string, o Options) *Detector {
	tb.Helper()
	if testing.Short() {
		tb.Skip("-short leaves out the tests on real weights")
	}
	enginetest.Runtime(tb)
	d, err := Builtin(tb.Context(), name, hub.Options{NoDownload: true}, o)
	must(tb, err)
	return d
}

var shared *Detector

// detector has the default settings. The tests share it, and do not close it.
func detector(tb testing.TB) *Detector {
	tb.Helper()
	if shared == nil {
		shared = builtin(tb, "", Options{Int8: runner.Int8Gains()})
	}
	return shared
}

// owl is the OWL-ViT of a Detector.
func owl(tb testing.TB, d *Detector) *owlModel {
	tb.Helper()
	must(tb, d.Load(tb.Context(), []string{"forklift"}))
	return d.sources[len(d.sources)-1].model.(*owlModel)
}

// A reference is what testdata/owlvit.py wrote.
type reference struct {
	Tokens                    map[string][]int32
	Phrases                   []string
	Stride                    int
	Embeddings, Logits, Boxes []float32
}

func readReference(t *testing.T) (r reference) {
	text, err := os.ReadFile(filepath.Join(enginetest.Root(t), "testdata", "owlvit.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &r))
	return r
}

// ball is the reference's picture.
func ball() (pixels []byte) {
	for y := range owlvit.Side {
		for x := range owlvit.Side {
			if (x-300)*(x-300)+(y-400)*(y-400) < 120*120 {
				pixels = append(pixels, byte(250-y/16), byte(180+x/8), 40)
			} else {
				pixels = append(pixels, byte(40+(x*7+y*3)%32), byte(70+y/8), byte(90+(x/48+y/48)%2*30))
			}
		}
	}
	return pixels
}

func TestTokensAreTransformers(t *testing.T) {
	for text, want := range readReference(t).Tokens {
		if got := owl(t, detector(t)).tokenizer.Encode(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
}

func TestOutputsAreTransformers(t *testing.T) { compare(t, owl(t, detector(t))) }

func TestOpenVINOOutputsAreTransformers(t *testing.T) {
	enginetest.OpenVINO(t)
	device := func() (Device, error) { return Device{Provider: ort.Provider{OpenVINO: "CPU"}}, nil }
	d := builtin(t, "", Options{Device: device})
	defer d.Close()
	compare(t, owl(t, d))
	compareDETR(t, detrOf(t, d), detr.Form{Float: graph.Float32}, 1e-4)
}

func compare(t *testing.T, d *owlModel) {
	r := readReference(t)
	sight, err := d.sight(t.Context(), canvas{pixels: ball()})
	must(t, err)
	var embeddings, logits []float32
	for _, phrase := range r.Phrases {
		embedding, err := d.embed(t.Context(), d.tokenizer.Encode(phrase))
		must(t, err)
		embeddings = append(embeddings, embedding...)
	}
	for patch := range owlvit.Patches {
		for embedding := range slices.Chunk(embeddings, owlvit.Channels) {
			logits = append(logits, sight.Logit(patch, embedding))
		}
	}
	for name, c := range map[string][2][]float32{
		"embeddings": {embeddings, r.Embeddings}, "logits": {logits, r.Logits}, "boxes": {sight.Boxes, r.Boxes},
	} {
		var off, size float64
		for i, want := range c[1] {
			off, size = math.Hypot(off, float64(c[0][i*r.Stride]-want)), math.Hypot(size, float64(want))
		}
		t.Logf("the %s are off by %.1e", name, off/size)
		if !(off/size < 1e-4) {
			t.Errorf("the %s are not transformers'", name)
		}
	}
}
