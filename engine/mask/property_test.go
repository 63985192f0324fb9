package mask

import (
	"bytes"
	"encoding/json"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAnyFrameSurvivesItsLine(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 1))
	name := func() (text string) {
		for range random.IntN(6) {
			text += []string{"a", `"`, `\`, "<", ">", "&", "\n", "\r", "\u2028", "犬"}[random.IntN(10)]
		}
		return text
	}
	for range 500 {
		want := Frame{
			Camera: name(), Number: random.Int64(), PTS: time.Duration(random.Int64()), UTC: time.Unix(0, random.Int64()).UTC(),
			Width: 1 + random.IntN(30), Height: 1 + random.IntN(30), State: Tracked, TrackedFrame: random.Int64(),
		}
		for id := range random.IntN(4) {
			box := image.Rect(random.IntN(want.Width), random.IntN(want.Height), want.Width, want.Height)
			want.Objects = append(want.Objects, Object{
				ID: id + 1, Name: name(), Class: name(), Score: random.Float32(), Quality: random.Float32(),
				Mask: New(box, randomPixels(random, box.Dx()*box.Dy())),
			})
		}
		line := want.AppendJSON(nil)
		var got Frame
		err := json.Unmarshal(line, &got)
		for _, o := range slices.Concat(got.Objects, want.Objects) {
			if m := o.Mask; m != nil { // its last bits depend on the box that it was measured in
				m.Centroid = [2]float64{math.Round(m.Centroid[0] * 1e6), math.Round(m.Centroid[1] * 1e6)}
			}
		}
		if err != nil || !reflect.DeepEqual(got, want) || bytes.ContainsAny(line, "\r\n") {
			t.Fatalf("%s reads back as %+v, %v", line, got, err)
		}
	}
}

func TestAShortLineCannotAskForAllTheMemory(t *testing.T) {
	for _, object := range []string{`{"mask":{"size":[8192,8192],"counts":[0,67108864]}}`, `{"box":[0,0,8192,8192]}`} {
		line := `{"type":"frame","width":8192,"height":8192,"objects":[` + strings.Repeat(object+",", 5000) + object + `]}`
		if err := json.Unmarshal([]byte(line), new(Frame)); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Errorf("%s: got %v", object, err)
		}
	}
}
