package detect

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/owlvit"
)

func TestWording(t *testing.T) {
	for phrase, want := range map[string]string{
		"person": person, "A  Person": person, "the people": person, "Pedestrians": person,
		"the red forklift": "a red forklift", "umbrella": "an umbrella", "a apple": "an apple", "theatre": "a theatre",
	} {
		if got := wording(phrase); got != want {
			t.Errorf("%q becomes %q, want %q", phrase, got, want)
		}
	}
}

func TestEverydayNamesAndPluralsAreCOCOsClasses(t *testing.T) {
	for phrase, want := range map[string]string{
		"person": "person", "The People": "person", "pedestrians": "person", "buses": "bus", "a bus": "bus", "knives": "knife",
		"wine glasses": "wine glass", "lorries": "truck", "cell_phone": "cell phone", "skis": "skis", "oranges": "orange",
		"vehicles": "car motorcycle bus truck", "toothbrushes": "toothbrush",
		"man": "", "red car": "", "van": "", "cares": "", "hat": "", "s": "", "": "",
	} {
		var got []string
		for _, class := range classesOf(phrase, coco) {
			got = append(got, coco[class])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q means %q, want %q", phrase, got, want)
		}
	}
	if len(coco) != 91 || coco[18] != "dog" || coco[72] != "tv" {
		t.Errorf("the classes are out of place: %q", coco)
	}
}

func TestTheLeastConfidence(t *testing.T) {
	for _, c := range []struct {
		class       string
		least       float32
		given, want []float32
	}{
		{"van", 0, []float32{0.2, 0.9, 0.3}, []float32{0.9, 0.3}},
		{"van", 0, []float32{0.14, 0.3, 0.16}, []float32{0.3, 0.16}},
		{"van", 0, []float32{0.09, 0.12}, []float32{0.12}},
		{"people", 0, []float32{0.2, 0.12}, nil},
		{"people", 0.15, []float32{0.9, 0.2, 0.12}, []float32{0.9, 0.2}},
	} {
		var all []glimpse
		var got []float32
		for i, confidence := range c.given {
			box := [4]float64{float64(i), 0, float64(i + 1), 1}
			d := find.Detection{Class: c.class, Box: box, Confidence: confidence}
			all = append(all, glimpse{Detection: d, view: box, sure: new(owlModel).sure(d)})
		}
		answer := gather(all, c.least)
		if len(answer.Detections)+len(answer.Unsure) != len(c.given) {
			t.Errorf("%+v: the unsure ones are %v", c, answer.Unsure)
		}
		for _, d := range answer.Detections {
			got = append(got, d.Confidence)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestEachThingIsFoundOnce(t *testing.T) {
	box := func(class string, confidence float32, box ...float64) find.Detection {
		return find.Detection{Class: class, Confidence: confidence, Box: [4]float64(box)}
	}
	want := []find.Detection{box("person", 0.6, 0, 0, 40, 100), box("person", 0.55, 5, 50, 30, 100), box("bicycle", 0.3, 0, 30, 40, 100)}
	again, leg, renamed := box("person", 0.58, 0, 10, 44, 100), box("person", 0.3, 0, 60, 10, 100), box("man", 0.4, 0, 0, 40, 98)
	if got := distinct([]find.Detection{leg, want[2], again, want[1], renamed, want[0]}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFrameKeepsItsShape(t *testing.T) {
	for size, want := range map[image.Point][4]float64{
		{1920, 1080}: {720, 720, 1200, 1080}, {1080, 1920}: {720, 720, 1080, 1200}, {9000, 1}: {},
	} {
		c, err := owlCanvas(filled(7), image.Rectangle{Max: size})
		must(t, err)
		if box, ok := c.place([4]float32{0.5, 0.5, 0.25, 0.25}); ok && box != want || ok != (want != [4]float64{}) {
			t.Errorf("%v: the box is %v, %v; want %v", size, box, ok, want)
		}
		for i, value := range c.pixels {
			if at := image.Pt(i/3%owlvit.Side, i/3/owlvit.Side); (value == 7) != at.In(image.Rectangle{Max: c.used}) {
				t.Fatalf("%v: pixel %v is %d", size, at, value)
			}
		}
	}
}

func TestNobodyWaitsForAnothersLook(t *testing.T) {
	released, nothing := false, func(context.Context) error { return nil }
	w := newWorker(func() { released = true })
	if err := w.do(t.Context(), func(context.Context) error { panic("oh") }); err == nil || !strings.Contains(err.Error(), "oh") {
		t.Errorf("a panic gives %v", err)
	}
	started, first := make(chan struct{}), make(chan error)
	go func() {
		first <- w.do(t.Context(), func(ctx context.Context) error { close(started); <-ctx.Done(); return nil })
	}()
	<-started
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := w.do(ctx, nothing); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled in the queue: %v", err)
	}
	w.close()
	if during, after := <-first, w.do(t.Context(), nothing); !errors.Is(during, errClosed) || !errors.Is(after, errClosed) || !released {
		t.Errorf("closing gives %v and then %v; released: %v", during, after, released)
	}
}
