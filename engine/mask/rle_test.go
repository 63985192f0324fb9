package mask

import (
	"bytes"
	"encoding/json"
	"image"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func checkAgainstCOCO(t *testing.T, m *Mask, coco []byte) {
	t.Helper()
	var rle RLE
	if err := json.Unmarshal(coco, &rle); err != nil {
		t.Fatalf("%s: %v", coco, err)
	}
	if got, err := rle.Mask(); err != nil || !reflect.DeepEqual(got, m) {
		t.Errorf("%s decodes to %+v, %v; want %+v", coco, got, err, m)
	}
	if got, _ := m.RLE(rle.Width, rle.Height).MarshalJSON(); !bytes.Equal(got, coco) {
		t.Errorf("got %s, want %s", got, coco)
	}
}

func TestRLEMatchesPycocotools(t *testing.T) {
	vectors, err := os.ReadFile("testdata/vectors.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(vectors) {
		var vector struct {
			Pixels string
			RLE    json.RawMessage
		}
		var header struct{ Size [2]int }
		if json.Unmarshal(line, &vector) != nil || json.Unmarshal(vector.RLE, &header) != nil {
			t.Fatalf("bad vector %s", line)
		}
		pix := []byte(strings.ReplaceAll(vector.Pixels, "0", "\x00"))
		checkAgainstCOCO(t, New(image.Rect(0, 0, header.Size[1], header.Size[0]), pix), vector.RLE)
	}
	checkAgainstCOCO(t, drawn(4000, 100, "##", "##", "##"), []byte("{\"size\":[4320,7680],\"counts\":\"TS[_`03mV40l^lT?\"}"))
}

func TestRLECounts(t *testing.T) {
	for _, test := range []struct {
		name string
		mask *Mask
		want []uint32
	}{
		{"nil", nil, []uint32{6}},
		{"full", drawn(0, 0, "###", "###"), []uint32{0, 6}},
		{"run across columns", drawn(0, 0, ".#", "#."), []uint32{1, 2, 3}},
		{"overhanging", drawn(2, -1, "##", "##"), []uint32{4, 1, 1}},
		{"outside", drawn(7, 7, "#"), []uint32{6}},
	} {
		if got := test.mask.RLE(3, 2).Counts; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestRLERoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		width, height := 1+random.IntN(40), 1+random.IntN(20)
		box := image.Rect(random.IntN(width+1), random.IntN(height+1), random.IntN(width+1), random.IntN(height+1))
		m := New(box, randomPixels(random, box.Dx()*box.Dy()))
		rle := m.RLE(width, height)
		if slices.Contains(rle.Counts[1:], 0) {
			t.Fatalf("%v has an empty run", rle.Counts)
		}
		text, _ := rle.MarshalJSON()
		checkAgainstCOCO(t, m, text)
	}
}

func TestRLEReadsListedCounts(t *testing.T) {
	var rle RLE
	if err := json.Unmarshal([]byte(`{"counts": [ 1, 1.0, 0, 1, 3, 0 ], "size": [2.0, 3]}`), &rle); err != nil {
		t.Fatal(err)
	}
	if got, err := rle.Mask(); err != nil || !reflect.DeepEqual(got, drawn(0, 0, ".#", "#.")) {
		t.Errorf("got %+v, %v", got, err)
	}
}

var badRLE = map[string]string{
	`[1,2]`:                                          "mask must be COCO RLE",
	`{"counts":[6]}`:                                 "mask size must be [height,width]",
	`{"size":[2,3,1],"counts":[6]}`:                  "mask size must be [height,width]",
	`{"size":[-2,-3],"counts":[6]}`:                  "mask size must be [height,width]",
	`{"size":[0,3],"counts":[]}`:                     "must be a positive height and width",
	`{"size":[65535,65535],"counts":[0,4294836225]}`: "over the limit",
	`{"size":[4294967295,4294967295],"counts":[1]}`:  "over the limit",
	`{"size":[2,3]}`:                                 "must be a string or a list",
	`{"size":[2,3],"counts":[1,2]}`:                  "add up to 3, but size [2,3] has 6 pixels",
	`{"size":[2,3],"counts":[4294967295,7]}`:         "add up to 4294967302",
	`{"size":[2,3],"counts":[7,-1]}`:                 "item 1 is -1",
	`{"size":[2,3],"counts":[5.5,0.5]}`:              "item 0 is 5.5",
	`{"size":[2,3],"counts":[null,6]}`:               "item 0 is null",
	`{"size":[2,3],"counts":[4294967302]}`:           "item 0 is 4294967302",
	`{"size":[2,3],"counts":"3 3"}`:                  "' ' at offset 1",
	`{"size":[2,3],"counts":"7O"}`:                   "run 1 has the impossible length -1",
	`{"size":[2,3],"counts":"6o"}`:                   "ends in the middle of a run",
	`{"size":[2,3],"counts":"oooooooooooooooo0"}`:    "run 0 is too long",
}

func TestRLERefusals(t *testing.T) {
	for text, want := range badRLE {
		if err := json.Unmarshal([]byte(text), new(RLE)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if m, err := (RLE{Width: 2, Height: 2, Counts: []uint32{1, 9}}).Mask(); err == nil {
		t.Errorf("counts that overrun decoded to %+v", m)
	}
}

func FuzzRLE(f *testing.F) {
	f.Add(`{"size":[4,6],"counts":"9220003"}`)
	f.Add(`{"size":[2,3],"counts":[1,2,0,1,2]}`)
	for text := range badRLE {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var rle RLE
		if json.Unmarshal([]byte(text), &rle) != nil || rle.Counts == nil || rle.Width*rle.Height > 1<<16 {
			return
		}
		m, err := rle.Mask()
		if err != nil {
			t.Fatal(err)
		}
		canonical, _ := m.RLE(rle.Width, rle.Height).MarshalJSON()
		checkAgainstCOCO(t, m, canonical)
	})
}
