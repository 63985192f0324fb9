package command

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseSeeds(t *testing.T) {
	origin := Origin{Source: "seeds"}
	for text, want := range map[string][]Command{
		" ": nil,
		" dog:300,380,420,470.5 \t bay:2:10,20\n": {
			{Op: Seed, Name: "dog", Box: &[4]float64{300, 380, 420, 470.5}, Origin: origin},
			{Op: Seed, Name: "bay:2", Points: []Point{{X: 10, Y: 20}}, Origin: origin},
		},
	} {
		if got, err := ParseSeeds(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestParseSeedsRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"1,2,3,4":         `seed "1,2,3,4": write name:x0,y0,x1,y1`,
		":1,2":            "write name:",
		"dog:1,2,3":       "write name:",
		"dog:1,2;cat:3,4": "spaces only between seeds",
		"dog:1, 2":        "spaces only between seeds",
		"dog:1,two":       `"two" is not a number`,
		"dog:nan,2":       "must be finite",
		"dog:1,2,1,4":     "box [1,2,1,4] is empty",
		"a:1,2 a:3,4":     `seed "a:3,4": the name is used twice`,
	} {
		_, err := ParseSeeds(text)
		wantError(t, text, err, want)
	}
}

func FuzzParseSeeds(f *testing.F) {
	f.Add("dog:300,380,420,470 ball:1.5,2e1")
	f.Fuzz(func(t *testing.T, text string) {
		seeds, err := ParseSeeds(text)
		if err == nil && len(seeds) != len(strings.Fields(text)) {
			t.Fatalf("got %d seeds", len(seeds))
		}
		for _, seed := range seeds {
			seed.Origin = Origin{}
			checkRoundTrip(t, seed)
		}
	})
}
