package command

import (
	"image"
	"math"
	"reflect"
	"testing"

	"masktrack/engine/mask"
)

func TestPrompt(t *testing.T) {
	dot := mask.New(image.Rect(7, 9, 8, 10), []byte{1})
	for _, test := range []struct {
		name string
		seed Command
		want Prompt
	}{
		{"swapped", Command{Box: &[4]float64{30, 40, 10, 20}}, Prompt{Box: &[4]float64{10, 20, 30, 40}}},
		{"overhanging", Command{Box: &[4]float64{-5, -5, 1e300, 101}}, Prompt{Box: &[4]float64{0, 0, 200, 100}}},
		{"clicks", Command{Points: []Point{{0, 0, false}, {199.5, 99, true}}}, Prompt{Points: []Point{{0, 0, false}, {199.5, 99, true}}}},
		{
			"normalized",
			Command{Normalized: true, Box: &[4]float64{0.25, 0.5, 1.25, 0.75}, Points: []Point{{0.5, 0.5, false}, {1, 1, true}}},
			Prompt{Box: &[4]float64{50, 50, 200, 75}, Points: []Point{{100, 50, false}, {199.5, 99.5, true}}},
		},
		{"mask", Command{Mask: new(dot.RLE(200, 100))}, Prompt{Mask: dot}},
	} {
		test.seed.Op = Seed
		if got, err := test.seed.Prompt(200, 100); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v; want %+v", test.name, got, err, test.want)
		}
	}
}

func TestPromptRefusals(t *testing.T) {
	for want, seed := range map[string]Command{
		"seed needs a box": {},
		"box [200,0,300,50] is outside the 200x100 frame": {Box: &[4]float64{200, 0, 300, 50}},
		`use "units":"normalized"`:                        {Box: &[4]float64{0.1, 0.2, 0.5, 0.6}},
		"box[2] is NaN":                                   {Box: &[4]float64{0, 0, math.NaN(), 5}},
		"points[1] [200,5] is outside":                    {Points: []Point{{X: 1, Y: 1}, {X: 200, Y: 5}}},
		"points[0] [1,-1] is outside":                     {Points: []Point{{X: 1, Y: -1}}},
		"points[0] is [+Inf,0]":                           {Points: []Point{{X: math.Inf(1)}}},
		"more than the limit":                             {Points: make([]Point, MaxPoints+1)},
		"[200,100] is not the frame's [100,200]":          {Mask: &mask.RLE{Width: 100, Height: 200, Counts: []uint32{0, 20000}}},
		"mask is empty":                                   {Mask: &mask.RLE{Width: 200, Height: 100, Counts: []uint32{20000}}},
		"add up to 5":                                     {Mask: &mask.RLE{Width: 200, Height: 100, Counts: []uint32{0, 5}}},
	} {
		seed.Op = Seed
		_, err := seed.Prompt(200, 100)
		wantError(t, seed, err, want)
	}
	_, err := Command{Op: Drop}.Prompt(200, 100)
	wantError(t, Drop, err, "drop has no prompt")
}
