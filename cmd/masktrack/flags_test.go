package main

import (
	"flag"
	"math/rand/v2"
	"reflect"
	"testing"
)

// checkReadsBack sets a new option from what another prints.
func checkReadsBack(t *testing.T, option flag.Value) {
	again := reflect.New(reflect.TypeOf(option).Elem()).Interface().(flag.Value)
	if err := again.Set(option.String()); err != nil || !reflect.DeepEqual(again, option) {
		t.Fatalf("%v reads back as %v, %v", option, again, err)
	}
}

func TestAnyListOrSizeSurvivesItsOption(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	for range 200 {
		var n numbers
		var w words
		for range 1 + random.IntN(4) {
			n, w = append(n, 1+random.IntN(4095)), append(w, []string{"near", "cuda:1", "a b"}[random.IntN(3)])
		}
		for _, option := range []flag.Value{&n, &w, &frameSize{X: 1 + random.IntN(8192), Y: 1 + random.IntN(8192)}} {
			checkReadsBack(t, option)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("1, 20,4095")
	f.Add("3840x2160")
	f.Fuzz(func(t *testing.T, text string) {
		for _, option := range []flag.Value{new(numbers), new(words), new(frameSize)} {
			if option.Set(text) == nil {
				checkReadsBack(t, option)
			}
		}
	})
}
