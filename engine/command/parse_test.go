package command

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

func wantError(t *testing.T, input any, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.100v: got error %v, want %q", input, err, want)
	}
}

func seedWith(fields string) string { return `{"op":"seed",` + fields + `}` }

func pointList(n int) string { return `"points":[` + strings.Repeat("[1,2],", n-1) + `[1,2]]` }

var goodLines = map[string]Command{
	seedWith(`"camera":"door","name":"courier","box":[410,120,560,480.5],"request":"a1"`): {
		Op: Seed, Camera: "door", Name: "courier", Box: &[4]float64{410, 120, 560, 480.5}, Request: json.RawMessage(`"a1"`),
	},
	seedWith(`"camera":1,"name":7.0,"points":[[310,400],[350,300]],"labels":[1,0.0],"frame":50.0`): {
		Op: Seed, Camera: "1", Name: "7", Points: []Point{{310, 400, false}, {350, 300, true}}, Frame: new(int64(50)),
	},
	seedWith(`"box":[0,0,1,1],"points":[[0.5,1]],"labels":[0],"units":"normalized","pts":2e9`): {
		Op: Seed, Box: &[4]float64{0, 0, 1, 1}, Points: []Point{{0.5, 1, true}}, Normalized: true, PTS: new(2 * time.Second),
	},
	seedWith(`"mask":{"size":[2,3],"counts":"123"},"frame":0`): {
		Op: Seed, Mask: &mask.RLE{Width: 3, Height: 2, Counts: []uint32{1, 2, 3}}, Frame: new(int64(0)),
	},
	seedWith(`"box":[1,2,3,4],"points":[],"labels":[],"mask":null,"name":null,"frame":null,"units":"pixels"`): {
		Op: Seed, Box: &[4]float64{1, 2, 3, 4},
	},
	`{"op":"refine","name":"dog","points":[[3,4]],"labels":[0]}`: {Op: Refine, Name: "dog", Points: []Point{{3, 4, true}}},
	`{"op":"refine","box":[1,2,3,4],"points":[[3,4]]}`:           {Op: Refine, Box: &[4]float64{1, 2, 3, 4}, Points: []Point{{3, 4, false}}},
	`{"op":"refine","name":"dog","box":[1,2,3,4],"part":"cut"}`:  {Op: Refine, Name: "dog", Box: &[4]float64{1, 2, 3, 4}, Part: Cut},
	`{"op":"everything","track":3,"quality":null}`:               {Op: Everything, Track: 3},
	`{"op":"everything","grid":8.0,"quality":0,"stability":1,"stability_offset":0.5,"nms":0,"min_area":9,"limit":5}`: {
		Op: Everything, Options: EverythingOptions{8, new(0.0), new(1.0), new(0.5), new(0.0), 9, 5},
	},
	` { "op" : "drop" , "request" : 12345678901234567890.0 , "pts" : 9007199254740993 } ` + "\r\n": {
		Op: Drop, Request: json.RawMessage(`12345678901234567890.0`), PTS: new(time.Duration(9007199254740993)),
	},
	`{"op":"drop","name":"\"NaN\\ \u72ac\n","request":"<Infinity>"}`: {
		Op: Drop, Name: "\"NaN\\ 犬\n", Request: json.RawMessage(`"<Infinity>"`),
	},
}

func checkRoundTrip(t *testing.T, c Command) {
	t.Helper()
	line, err := c.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	var got Command
	if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got, c) {
		t.Errorf("%s reads back as %+v, %v; want %+v", line, got, err, c)
	}
}

func TestParse(t *testing.T) {
	for line, want := range goodLines {
		if got, err := Parse([]byte(line)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", line, got, err, want)
		}
		checkRoundTrip(t, want)
	}
}

var badLines = []struct{ line, want string }{
	{`hello`, `malformed JSON: a command is one object on one line, but this line begins "hello"`},
	{`{"op":"drop"`, "the line ends before the command does"},
	{`{"op":"drop",}`, "malformed JSON: invalid character '}'"},
	{`{'op':'drop'}`, `malformed JSON: invalid character '\''`},
	{`{"op":"drop"}{"op":"drop"}`, "text follows the command"},
	{`{"op":"drop","name":None}`, `at field "name"`},
	{`{"op":"drop","frame":NaNaN}`, "malformed JSON"},
	{`{"op":"drop","name":"a","name":"b"}`, `field "name" is given twice`},
	{"{\"op\":\"drop\",\"name\":\"caf\xe9\"}", `field "name" is not UTF-8`},
	{`{}`, "op is missing"},
	{`{"op":1}`, "op is 1"},
	{`{"op":"Seed"}`, `unknown op "Seed"`},
	{`{"op":"refine","name":"dog"}`, "refine needs a box or points"},
	{`{"op":"refine","mask":{"size":[2,3],"counts":[1,5]}}`, "refine takes no mask"},
	{`{"op":"refine","box":[5,2,5,4]}`, "box [5,2,5,4] is empty"},
	{`{"op":"refine","name":"a","box":[1,2,3,4],"part":1}`, `part is 1, but must be "add" or "cut"`},
	{`{"op":"refine","name":"a","box":[1,2,3,4],"part":"remove"}`, `part is "remove", but must be "add" or "cut"`},
	{`{"op":"refine","box":[1,2,3,4],"part":"add"}`, "a part needs its object's name and a box"},
	{`{"op":"seed","box":[1,2,3,4],"part":"add"}`, "seed takes no part"},
	{`{"op":"find","text":7}`, `text is 7, but must be a string`},
	{`{"op":"find","text":"a","confidence":1.5}`, `confidence is 1.5, but must be from 0 to 1`},
	{`{"op":"find","text":"a","box":[1,2,3,4]}`, `find takes no name, box, points or mask`},
	{`{"op":"find","text":"a","grid":4}`, `find takes none of the fields of everything`},
	{`{"op":"find","text":"a","url":"x"}`, `unknown field "url"`},
	{`{"op":"drop","text":"a"}`, `drop takes no text`},
	{`{"op":"drop","id":3}`, `drop takes no id`},
	{`{"op":"refine","class":"a","box":[1,2,3,4]}`, `refine takes no class`},
	{`{"op":"seed","id":0,"box":[1,2,3,4]}`, `id is 0, but must be a whole number from 1`},
	{`{"op":"seed","followed":1,"box":[1,2,3,4]}`, `followed is 1, but must be true or false`},
	{`{"op":"rename","name":"a"}`, `rename needs the object's name, and its new one`},
	{`{"op":"rename","name":"a","to":""}`, `to is empty`},
	{`{"op":"rename","name":"a","to":"b","points":[[1,1]]}`, `rename takes no box`},
	{`{"op":"drop","to":"b"}`, `drop takes no "to"`},
	{`{"op":"reserve"}`, `reserve takes an id`},
	{`{"op":"everything","name":"a"}`, "everything takes no name"},
	{`{"op":"everything","box":[1,2,3,4]}`, "everything takes no name, box"},
	{`{"op":"everything","grid":0}`, "grid is 0, but must be from 1 to 128"},
	{`{"op":"everything","grid":129}`, "grid is 129, but must be from 1 to 128"},
	{`{"op":"everything","grid":1.5}`, "grid is 1.5, but must be a whole number"},
	{`{"op":"everything","quality":80}`, "quality is 80, but must be from 0 to 1"},
	{`{"op":"everything","stability":NaN}`, "stability is NaN or infinite"},
	{`{"op":"everything","stability_offset":-1}`, "stability_offset is -1"},
	{`{"op":"everything","nms":"0.5"}`, `nms is "0.5"`},
	{`{"op":"everything","min_area":-1}`, "min_area is -1"},
	{`{"op":"everything","limit":1025}`, "limit is 1025"},
	{`{"op":"everything","track":0}`, "track is 0, but must be from 1 to 1024"},
	{`{"op":"everything","track":true}`, "track is true, but must be a whole number"},
	{`{"op":"everything","track":2,"limit":3}`, "limit or track, not both"},
	{`{"op":"drop","track":2}`, "drop takes none of the fields of everything"},
	{seedWith(`"box":[1,2,3,4],"quality":0`), "seed takes none of the fields of everything"},
	{`{"op":"drop","frmae":3}`, `unknown field "frmae"`},
	{`{"op":"drop","name":""}`, "name is empty"},
	{`{"op":"drop","name":"a\u0000b"}`, "name contains a NUL"},
	{`{"op":"drop","camera":1.5}`, "camera is 1.5"},
	{`{"op":"drop","request":{"a":1}}`, `request is {"a":1}`},
	{`{"op":"drop","request":NaN}`, "request is NaN or infinite"},
	{`{"op":"drop","box":[1,2,3,4]}`, "drop takes no box"},
	{`{"op":"drop","frame":1,"pts":1}`, "frame or pts, not both"},
	{`{"op":"drop","frame":-1}`, "frame -1 is negative"},
	{`{"op":"drop","frame":"3"}`, `frame is "3"`},
	{`{"op":"drop","frame":9223372036854775808}`, "frame is 9223372036854775808"},
	{`{"op":"drop","pts":-1}`, "pts -1 is negative"},
	{`{"op":"drop","pts":1.5}`, "pts is 1.5, but must be a whole number of nanoseconds"},
	{seedWith(`"points":[]`), "seed needs a box, points or a mask"},
	{seedWith(`"box":[1,2,3]`), "box must be 4 numbers"},
	{seedWith(`"box":[1,2,3,4,5]`), "box must be 4 numbers"},
	{seedWith(`"box":[1,NaN,3,4]`), "box[1] is NaN or infinite"},
	{seedWith(`"box":[-Infinity,2,Infinity,4]`), "box[0] is NaN or infinite"},
	{seedWith(`"box":[1,2,1e999,4]`), "box[2] is NaN or infinite"},
	{seedWith(`"box":[1,2,3,null]`), "box[3] is null"},
	{seedWith(`"box":["1",2,3,4]`), `box[0] is "1"`},
	{seedWith(`"box":[5,2,5,4]`), "box [5,2,5,4] is empty"},
	{seedWith(`"box":[0,0,300,200],"units":"normalized"`), "looks like pixels"},
	{seedWith(`"box":[1,2,3,4],"units":"percent"`), `units is "percent"`},
	{seedWith(`"points":"1,2"`), "points must be a list"},
	{seedWith(`"points":[1,2]`), "points[0] must be 2 numbers"},
	{seedWith(`"points":[[1,2],[3,NaN]]`), "points[1][1] is NaN or infinite"},
	{seedWith(`"points":[[1.5,0]],"units":"normalized"`), "points[0] [1.5,0] is outside the frame"},
	{seedWith(`"points":[[1,2]],"labels":[1,0]`), "labels must be a list as long as points, which has 1"},
	{seedWith(`"points":[[1,2]],"labels":[2]`), "labels[0] is 2"},
	{seedWith(`"points":[[1,2]],"labels":[0]`), "labels are all 0"},
	{seedWith(`"mask":{"size":[2,3],"counts":[1,2]}`), "mask counts add up to 3"},
	{seedWith(`"mask":{"size":[2,3],"counts":[3,0,3]}`), "mask is empty"},
	{seedWith(`"mask":{"size":[2,3],"counts":[1,5]},"box":[0,0,1,1]`), "mask cannot be combined"},
}

func TestParseRefusals(t *testing.T) {
	for _, test := range badLines {
		_, err := Parse([]byte(test.line))
		wantError(t, test.line, err, test.want)
	}
}

func TestParseLimits(t *testing.T) {
	const drop = `{"op":"drop"}`
	for limit, line := range map[string]func(over int) string{
		"the line is longer": func(over int) string { return drop + strings.Repeat(" ", MaxLineBytes-len(drop)+over) },
		"points has more":    func(over int) string { return seedWith(pointList(MaxPoints + over)) },
		"name is longer": func(over int) string {
			return `{"op":"drop","name":"` + strings.Repeat("a", MaxNameBytes+over) + `"}`
		},
		"request is longer": func(over int) string {
			return `{"op":"drop","request":"` + strings.Repeat("a", MaxNameBytes-2+over) + `"}`
		},
	} {
		if _, err := Parse([]byte(line(0))); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		_, err := Parse([]byte(line(1)))
		wantError(t, line(1), err, limit)
	}
}

func TestRefusalKeepsWhatIdentifiesTheCommand(t *testing.T) {
	want := Command{Camera: "2", Name: "dog", Request: json.RawMessage(`9`)}
	for _, line := range []string{
		`{"op":"seed","box":[NaN,1,2,3],"camera":2,"name":"dog","request":9}`,
		`{"op":"jump","camera":2,"name":"dog","request":9}`,
		`{"op":"seed","camera":2,"name":"dog","request":9,"box":[1,2`,
	} {
		if got, err := Parse([]byte(line)); err == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range goodLines {
		f.Add([]byte(line))
	}
	for _, test := range badLines {
		f.Add([]byte(test.line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		c, err := Parse(line)
		if reply := c.Reply(err).AppendJSON(nil); !json.Valid(reply) {
			t.Fatalf("the reply is %q", reply)
		}
		if err != nil {
			return
		}
		checkRoundTrip(t, c)
		if prompt, err := c.Prompt(3, 2); err == nil && prompt.Box == nil && prompt.Points == nil && prompt.Mask == nil {
			t.Fatal("the prompt is empty")
		}
	})
}
