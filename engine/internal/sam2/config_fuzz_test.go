package sam2

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
)

func miniatureConfig(tb testing.TB) []byte {
	text, err := os.ReadFile("../../enginetest/miniature.json")
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

// loadWithAnyWeights must give a model or an error, whatever the config. It has every tensor that a small file could.
func loadWithAnyWeights(text []byte) error {
	config, err := ParseConfig(text)
	if err != nil {
		return err
	}
	_ = config.CheckSize(config.ImageSize)
	room := 1 << 20
	_, err = New(config, func(_ string, shape []int) ([]float32, error) {
		n := 1
		for _, side := range shape {
			if side < 0 || side > room || n*side > room {
				return nil, errors.New("there is no such tensor")
			}
			n *= side
		}
		room -= n + 100
		return make([]float32, n), nil
	})
	return err
}

func TestAnyNumbersInAConfigGiveAModelOrAnError(t *testing.T) {
	good, random := miniatureConfig(t), rand.New(rand.NewPCG(11, 1))
	if err := loadWithAnyWeights(good); err != nil {
		t.Fatal(err)
	}
	values := []string{"0", "-1", "1", "2", "3", "5", "65536", "4294967296", "9223372036854775807"}
	number := regexp.MustCompile(`[ \[]\d+\b`)
	for range 1500 {
		text, changes := good, ""
		for range 1 + random.IntN(2) {
			places := number.FindAllIndex(text, -1)
			at := places[random.IntN(len(places))]
			value := values[random.IntN(len(values))]
			changes += string(text[bytes.LastIndexByte(text[:at[0]], '\n'):at[0]+1]) + value
			text = slices.Concat(text[:at[0]+1], []byte(value), text[at[1]:])
		}
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%v, with%s", cause, changes)
				}
			}()
			_ = loadWithAnyWeights(text)
		}()
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(miniatureConfig(f))
	f.Add([]byte(`{"model_type":"edgetam_video","perceiver_resampler_num_latents_2d":256,"memory_attention_rope_k_sizes":[16,16]}`))
	f.Fuzz(func(_ *testing.T, text []byte) { _ = loadWithAnyWeights(text) })
}
