package mask

import (
	"bytes"
	"encoding/json"
	"image"
	"strings"
	"testing"
)

const boxLine = `{"type":"frame","width":6,"height":4,"objects":[{"id":1,"visible":true,"box":[2,1,5,3],"centroid":[3,2],"area":4,"mask":null}]}`

func TestALineWithoutMasksKeepsAllElse(t *testing.T) {
	frame := Frame{Width: 6, Height: 4, Objects: []Object{{ID: 1, Mask: drawn(2, 1, "###", "#..")}, {ID: 2}}}
	line := frame.WithoutMasks().AppendJSON(nil)
	for _, want := range []string{
		`"visible":true,"score":0,"quality":0,"box":[2,1,5,3],"centroid":[3.25,1.75],"area":4,"mask":null}`,
		`"visible":false,"score":0,"quality":0,"box":null,"centroid":null,"area":0,"mask":null}`,
	} {
		if !bytes.Contains(line, []byte(want)) {
			t.Errorf("%s lacks %s", line, want)
		}
	}
	if frame.Objects[0].BoxOnly {
		t.Error("the original has changed")
	}

	var read Frame
	if err := json.Unmarshal(line, &read); err != nil {
		t.Fatal(err)
	}
	if o := read.Objects[0]; !o.BoxOnly || !bytes.Equal(o.Mask.Pix, bytes.Repeat([]byte{255}, 6)) || read.Objects[1].Mask != nil {
		t.Errorf("it reads as %+v, with the mask %+v", read.Objects, o.Mask)
	}
	if again := read.AppendJSON(nil); !bytes.Equal(again, line) {
		t.Errorf("it is written again as %s", again)
	}
	if m := read.Resized(image.Pt(12, 12)).Objects[0].Mask; m.Box != image.Rect(4, 3, 10, 9) || m.Area != 24 || m.Centroid != [2]float64{6.5, 5.25} {
		t.Errorf("resized, it is %+v", m)
	}
}

func TestABoxMustFitItsFrame(t *testing.T) {
	for change, want := range map[[2]string]string{
		{"[2,1,5,3]", "[2,1,7,3]"}:         "not inside a frame of 6x4",
		{"[2,1,5,3]", "[5,1,2,3]"}:         "is empty",
		{`"width":6`, `"width":-6`}:        "not inside",
		{`"width":6`, `"width":600000000`}: "over the limit",
	} {
		line := strings.Replace(boxLine, change[0], change[1], 1)
		if err := json.Unmarshal([]byte(line), new(Frame)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

// Read as hidden, it would be left in the clear by an overlay that is to blur it.
func TestAVisibleObjectMustSayWhereItIs(t *testing.T) {
	var f Frame
	err := f.UnmarshalJSON([]byte(strings.Replace(boxLine, "[2,1,5,3]", "null", 1)))
	if err == nil || !strings.Contains(err.Error(), "object 1: it is visible, but has neither a mask nor a box") {
		t.Errorf("got %+v and the error %v", f, err)
	}
}
