package mask

import (
	"encoding/json"
	"image"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

var frameLines = []struct {
	frame Frame
	line  string
}{
	{
		Frame{Camera: "0", PTS: NoPTS, Width: 6, Height: 4, State: Stale, TrackedFrame: -1},
		`{"type":"frame","camera":"0","frame":0,"pts":null,"utc":null,"width":6,"height":4,"state":"stale","tracked_frame":null,"objects":[]}`,
	},
	{
		Frame{Camera: "0", Number: 3, PTS: NoPTS, Width: 6, Height: 4, State: Held, TrackedFrame: 1, Age: 80 * time.Millisecond},
		`{"type":"frame","camera":"0","frame":3,"pts":null,"utc":null,"width":6,"height":4,"state":"held","tracked_frame":1,` +
			`"age":80000000,"objects":[]}`,
	},
	{
		Frame{
			Camera: "door", Number: 12, PTS: 400 * time.Millisecond, UTC: time.Date(2026, 1, 2, 3, 4, 5, 6e7, time.UTC),
			Width: 6, Height: 4, State: Tracked, TrackedFrame: 12,
			Objects: []Object{
				{ID: 1, Name: "courier", Class: "person", Score: 0.98, Quality: 0.91, Mask: drawn(2, 1, "###", "###")},
				{ID: 2, Name: "<\"犬\"\\\n>", Score: 0.02},
			},
		},
		`{"type":"frame","camera":"door","frame":12,"pts":400000000,"utc":"2026-01-02T03:04:05.06Z","width":6,"height":4,` +
			`"state":"tracked","tracked_frame":12,"objects":[` +
			`{"id":1,"name":"courier","class":"person","visible":true,"score":0.98,"quality":0.91,"box":[2,1,5,3],` +
			`"centroid":[3.5,2],"area":6,"mask":{"size":[4,6],"counts":"9220003"}},` +
			`{"id":2,"name":"<\"犬\"\\\n>","class":null,"visible":false,"score":0.02,"quality":0,"box":null,` +
			`"centroid":null,"area":0,"mask":null}]}`,
	},
}

func TestFrameJSON(t *testing.T) {
	for _, test := range frameLines {
		if got := string(test.frame.AppendJSON([]byte("before "))); got != "before "+test.line {
			t.Errorf("got  %s\nwant before %s", got, test.line)
		}
		var got Frame
		if err := json.Unmarshal([]byte(test.line), &got); err != nil || !reflect.DeepEqual(got, test.frame) {
			t.Errorf("read %+v, %v; want %+v", got, err, test.frame)
		}
	}
}

func TestFrameJSONWritesNonFiniteScoresAsZero(t *testing.T) {
	frame := Frame{Objects: []Object{{Score: float32(math.NaN()), Quality: float32(math.Inf(1))}}}
	if got, err := json.Marshal(frame); err != nil || !strings.Contains(string(got), `"score":0,"quality":0,`) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFrameJSONRefusals(t *testing.T) {
	for line, want := range map[string]string{
		`{"type":"reply"}`:              `type is "reply"`,
		`{"type":"frame","utc":"noon"}`: "utc: ",
		`{"type":"frame","width":2,"height":2,"objects":[{"id":3,"mask":{"size":[1,1],"counts":"01"}}]}`: "object 3: mask size [1,1] is not the frame's [2,2]",
	} {
		if err := json.Unmarshal([]byte(line), new(Frame)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func FuzzFrame(f *testing.F) {
	for _, test := range frameLines {
		f.Add(test.line)
	}
	f.Add(boxLine)
	f.Fuzz(func(t *testing.T, line string) {
		var first, second Frame
		if line == "null" || first.UnmarshalJSON([]byte(line)) != nil {
			return
		}
		written := first.AppendJSON(nil)
		if err := second.UnmarshalJSON(written); err != nil || string(second.AppendJSON(nil)) != string(written) {
			t.Fatalf("%s reads back as %+v, %v", written, second, err)
		}
	})
}

func BenchmarkAppendJSON(b *testing.B) {
	box := image.Rect(700, 200, 1100, 900)
	frame := Frame{Width: 1920, Height: 1080, Objects: []Object{{ID: 1, Name: "courier", Mask: New(box, disc(box))}}}
	var line []byte
	for b.Loop() {
		line = frame.AppendJSON(line[:0])
	}
}
