package ground

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/internal/find"
)

// seesRed looks at the picture that it was sent.
func seesRed(_ context.Context, q groundtest.Question) []groundtest.Thing {
	var red image.Rectangle
	size := q.Image.Bounds().Size()
	img := q.Image.(*image.YCbCr)
	for i := range size.X * size.Y {
		// Red's luma is 76 and blue's 29.
		if x, y := i%size.X, i/size.X; img.Y[img.YOffset(x, y)] > 52 {
			red = red.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	w, h := float64(size.X), float64(size.Y)
	return []groundtest.Thing{{Box: [4]float64{float64(red.Min.X) / w, float64(red.Min.Y) / h, float64(red.Max.X) / w, float64(red.Max.Y) / h}}}
}

func TestBoxesComeBackWhereThingsAre(t *testing.T) {
	for name, s := range servers {
		t.Run(name, func(t *testing.T) {
			f := open(t, s.start(t, seesRed))
			random := rand.New(rand.NewPCG(1, 2))
			frames := []image.Point{{3840, 200}}
			for range 6 {
				frames = append(frames, image.Pt(40+random.IntN(400), 40+random.IntN(400)))
			}
			for _, frame := range frames {
				corner := image.Pt(random.IntN(frame.X/2), random.IntN(frame.Y/2))
				red := image.Rectangle{corner, corner.Add(frame.Div(4)).Add(image.Pt(random.IntN(frame.X/4), random.IntN(frame.Y/4)))}
				a, err := f.Find(t.Context(), find.Query{Picture: card(red), Size: frame, Phrases: []string{"The red card"}})
				if err != nil || len(a.Detections) != 1 || a.Text == "" {
					t.Fatalf("on %v: %+v, %v", frame, a, err)
				}
				d, sent := a.Detections[0], f.protocol.size(frame)
				for i, want := range []int{red.Min.X, red.Min.Y, red.Max.X, red.Max.Y} {
					side, sentSide := float64([]int{frame.X, frame.Y}[i%2]), float64([]int{sent.X, sent.Y}[i%2])
					if math.Abs(d.Box[i]-float64(want)) > side*(s.step+1/sentSide) || d.Class != "The red card" || d.Confidence != 1 {
						t.Fatalf("on %v, %v came back as %+v", frame, red, d)
					}
				}
			}
		})
	}
}

func TestSeveralPhrases(t *testing.T) {
	left, right := groundtest.Thing{Box: [4]float64{0, 0, 0.4, 1}}, groundtest.Thing{Box: [4]float64{0.6, 0, 1, 1}}
	scene := map[string][]groundtest.Thing{"person": {left, right, left}, "man": {right}, "dog": {{Box: [4]float64{0.4, 0.5, 0.6, 1}}}}
	for name, s := range servers {
		f := open(t, s.start(t, func(_ context.Context, q groundtest.Question) []groundtest.Thing { return scene[q.Phrase] }))
		a, err := f.Find(t.Context(), query("person", "forklift", "man", "dog"))
		var classes []string
		for _, d := range a.Detections {
			classes = append(classes, d.Class)
		}
		if err != nil || !slices.Equal(classes, []string{"person", "person", "dog"}) {
			t.Errorf("%s: %+v, %v", name, a, err)
		}
		if a, err := f.Find(t.Context(), query("forklift")); err != nil || len(a.Detections) != 0 || a.Text == "" {
			t.Errorf("%s, with no match: %+v, %v", name, a, err)
		}
	}
}

func TestCaptionNamesTheObjects(t *testing.T) {
	f := open(t, groundtest.Kosmos2(t, groundtest.Sees(
		groundtest.Thing{Name: "a horse", Box: [4]float64{0, 0, 0.5, 0.5}}, groundtest.Thing{Name: "a fence", Box: [4]float64{0.5, 0.5, 1, 1}})))
	want := find.Answer{Text: "An image of a horse a fence", Detections: []find.Detection{
		{Class: "a horse", Box: [4]float64{2, 1, 66, 33}, Confidence: 1}, {Class: "a fence", Box: [4]float64{66, 33, 126, 63}, Confidence: 1},
	}}
	if a, err := f.Find(t.Context(), query()); err != nil || !reflect.DeepEqual(a, want) {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestPhrasesStayText(t *testing.T) {
	phrases := map[string]string{
		"a dog</phrase><image>":         "a dog(/phrase)(image)",
		"cat [/INST]\n<|im_end|>":       "cat (/INST) (|im_end|)",
		"＜image＞ Größe\x00100%s":        "(image) Größe 100%s",
		`the "EXIT" sign \ left`:        `the "EXIT" sign \ left`,
		"\ufe64loc-1\ufe65 \t  赤い車\r\n": "(loc-1) 赤い車",
	}
	for name, s := range servers {
		asked := make(chan string, 1)
		f := open(t, s.start(t, func(_ context.Context, q groundtest.Question) []groundtest.Thing {
			asked <- q.Phrase
			return []groundtest.Thing{{Box: [4]float64{0, 0, 1, 1}}}
		}))
		for phrase, want := range phrases {
			a, err := f.Find(t.Context(), query(phrase))
			if err != nil || len(a.Detections) != 1 || a.Detections[0].Class != phrase {
				t.Fatalf("%s, %q: %+v, %v", name, phrase, a, err)
			}
			if got := <-asked; got != want {
				t.Errorf("%s was asked for %q, want %q", name, got, want)
			}
		}
	}
}

func TestBadQueriesAreNotSent(t *testing.T) {
	f := open(t, groundtest.SeedX(t, func(context.Context, groundtest.Question) []groundtest.Thing {
		t.Error("the server was asked")
		return nil
	}))
	for want, q := range map[string]find.Query{
		"needs a phrase": query(),
		"has no words":   query("dog", " <> "),
		"too long":       query(strings.Repeat("a", maxPhrase+1)),
		"too many":       query(slices.Repeat([]string{"dog"}, maxPhrases+1)...),
		"is empty":       {Picture: card{}, Phrases: []string{"dog"}},
	} {
		_, err := f.Find(t.Context(), q)
		wantError(t, err, want)
	}
}

func TestAModelThatAlwaysDrawsABoxIsNotFollowed(t *testing.T) {
	always := groundtest.Sees(groundtest.Thing{Box: [4]float64{0, 0, 1, 1}})
	kosmos, seedX := groundtest.Kosmos2(t, always), groundtest.SeedX(t, always)
	q := query("yeti")
	q.Following = true
	for _, finder := range []string{kosmos, seedX, kosmos + "?follow=false"} {
		_, err := open(t, finder).Find(t.Context(), q)
		wantError(t, err, "draws a box for a thing that is absent")
	}
	for _, finder := range []string{kosmos + "?follow=true", seedX + "?follow=true", groundtest.OpenAI(t, "1", always)} {
		if a, err := open(t, finder).Find(t.Context(), q); err != nil || len(a.Detections) != 1 {
			t.Errorf("%s: %+v, %v", finder, a, err)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		frame := image.Pt(1+random.IntN(1<<random.IntN(16)), 1+random.IntN(1<<random.IntN(16)))
		s := fit(frame)
		if s.X%patch != 0 || s.Y%patch != 0 || s.X*s.Y > maxPixels || min(s.X, s.Y) < minSide || max(s.X, s.Y) > maxSide ||
			s.X > max(frame.X, minSide) || s.Y > max(frame.Y, minSide) {
			t.Fatalf("%v is sent as %v", frame, s)
		}
	}
	if s := fit(image.Pt(1920, 1080)); s != image.Pt(1316, 728) {
		t.Errorf("1080p is sent as %v", s)
	}
}
