package detect

import (
	"context"
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/detr"
	"masktrack/engine/internal/graph"
	"masktrack/internal/box"
)

func detrOf(tb testing.TB, d *Detector) *detrModel {
	tb.Helper()
	must(tb, d.Load(tb.Context(), []string{"person"}))
	return d.sources[0].model.(*detrModel)
}

// compareDETR holds each stage to what testdata/detr.py wrote.
func compareDETR(t *testing.T, m *detrModel, f detr.Form, bound float64) {
	var reference map[string]struct {
		Stride int
		Values []float32
	}
	text, err := os.ReadFile(filepath.Join(enginetest.Root(t), "testdata", "detr.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &reference))
	stages, err := m.stages(t.Context(), f, m.options)
	must(t, err)
	for name, values := range stages {
		want := reference[name]
		got := make([]float32, len(want.Values))
		for i := range got {
			got[i] = values[i*want.Stride]
		}
		off := relativeError(got, want.Values)
		if t.Logf("%+v: %s is off by %.1e", f, name, off); !(off < bound) {
			t.Errorf("%+v: %s is not transformers'", f, name)
		}
	}
}

func TestDETRsStagesAreTransformers(t *testing.T) {
	m := detrOf(t, detector(t))
	compareDETR(t, m, detr.Form{Float: graph.Float32}, 1e-4)
	compareDETR(t, m, detr.Form{Float: graph.Float32, Batched: true}, 1e-4)
	compareDETR(t, m, detr.Form{Float: graph.Float16, Batched: true}, agreement/2)
}

func TestAFormThatDisagreesWithTheCPUIsPassedOver(t *testing.T) {
	shared := detrOf(t, detector(t))
	m := newDETR(shared.worker, shared.dir, shared.options, detr.Form{})
	// 8 bits do no harm on real pictures, but on the drawn one they are as far off as a fault would be.
	rough, good := detr.Form{Float: graph.Float32, Int8: true}, detr.Form{Float: graph.Float32, Batched: true}
	if err := m.chooseForm(t.Context(), rough); err == nil || !strings.Contains(err.Error(), "off the CPU's result") {
		t.Errorf("with no good form: %v", err)
	}
	if err := m.chooseForm(t.Context(), rough, good); err != nil || m.form != good {
		t.Errorf("it chose %+v: %v", m.form, err)
	}
}

func TestViewsOfOneShapeShareABatchAndKeepTheirOwnResults(t *testing.T) {
	shared := detrOf(t, detector(t))
	m := newDETR(shared.worker, shared.dir, shared.options, detr.Form{Float: graph.Float32, Batched: true})
	defer m.close()
	plain := func(level byte, size image.Point) *request {
		c, err := stretched(filled(level), image.Rectangle{Max: size}, size)
		must(t, err)
		return &request{canvas: c}
	}
	ball := &request{canvas: canvas{pixels: trialPicture(), size: trialSize}}
	alone, other := *ball, plain(9, image.Pt(64, 64))
	must(t, m.serve(t.Context(), &alone))
	m.waiting = []*request{other, plain(200, trialSize), ball, plain(30, trialSize)}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.serve(cancelled, m.waiting[3]); err == nil || ball.boxes != nil {
		t.Errorf("a cancelled batch gives %v", err)
	}
	must(t, m.serve(t.Context(), m.waiting[3]))
	if other.boxes != nil || m.waiting[1].boxes == nil || ball.boxes == nil || !(relativeError(ball.boxes, alone.boxes) < 1e-4) {
		t.Error("want all views of the shape served at once, each as it would be alone")
	}
}

func TestInt8FindsWhatFP32Does(t *testing.T) {
	exact, rough := builtin(t, "", Options{}), builtin(t, "", Options{Int8: true})
	defer exact.Close()
	defer rough.Close()
	for clip, phrase := range map[string]string{"horsejump-high": "horse", "scooter-black": "person"} {
		q := davisQuery(t, clip+"/00015.jpg", phrase)
		want, err := exact.Find(t.Context(), q)
		must(t, err)
		got, err := rough.Find(t.Context(), q)
		must(t, err)
		if len(want.Detections) == 0 || len(got.Detections) == 0 || box.IoU(got.Detections[0].Box, want.Detections[0].Box) < 0.9 {
			t.Errorf("%s: int8 finds %v, and fp32 %v", clip, got.Detections, want.Detections)
		}
	}
}
