package onvif

import (
	"encoding/xml"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

type document struct {
	Frame struct {
		UtcTime time.Time `xml:",attr"`
		Camera  string    `xml:"urn:masktrack:1 Camera,attr"`
		Objects []struct {
			ID   int    `xml:"ObjectId,attr"`
			Name string `xml:"urn:masktrack:1 Name,attr"`
			Type string `xml:"Appearance>Class>Type"`
		} `xml:"Object"`
		Deleted []struct {
			ID int `xml:"ObjectId,attr"`
		} `xml:"ObjectTree>Delete"`
	} `xml:"VideoAnalytics>Frame"`
}

func describe(t *testing.T, s *Scene, f mask.Frame) (d document) {
	t.Helper()
	text := s.Append(nil, f)
	if err := xml.Unmarshal(text, &d); err != nil || strings.ContainsAny(string(text), "\r\n") {
		t.Fatalf("%q is not one line of XML: %v", text, err)
	}
	return d
}

// frameOf has an object for each id, which is hidden if the id is negative.
func frameOf(number int64, state mask.State, ids ...int) mask.Frame {
	f := mask.Frame{Camera: "door", Number: number, Width: 8, Height: 4, State: state}
	for _, id := range ids {
		o := mask.Object{ID: max(id, -id), Name: "courier", Score: 0.98}
		if id > 0 {
			o.Mask = drawn("......", "..####")
		}
		f.Objects = append(f.Objects, o)
	}
	return f
}

func TestADocument(t *testing.T) {
	f := frameOf(12, mask.Tracked, 1, -2)
	f.PTS, f.Objects[0].Class = 400*time.Millisecond, "person"
	const polygon = `<tt:Polygon><tt:Point x="-0.5" y="0"/><tt:Point x="0.5" y="0"/><tt:Point x="0.5" y="0.5"/><tt:Point x="-0.5" y="0.5"/></tt:Polygon>`
	const want = header + `<tt:Frame UtcTime="2026-01-02T12:00:00.400Z" Source="masktrack" mt:Camera="door" mt:Frame="12" mt:State="tracked">` +
		`<tt:Object ObjectId="1" mt:Name="courier"><tt:Appearance><tt:Shape>` +
		`<tt:BoundingBox left="-0.5" top="0.5" right="0.5" bottom="0"/><tt:CenterOfGravity x="0" y="0.25"/>` + polygon +
		`</tt:Shape><tt:Class><tt:Type Likelihood="0.98">person</tt:Type></tt:Class></tt:Appearance></tt:Object></tt:Frame>` + footer
	s := Scene{Start: noon}
	if got := string(s.Append([]byte("before "), f)); got != "before "+want {
		t.Errorf("got  %s\nwant before %s", got, want)
	}
	if got := string(s.Append(nil, f.WithoutMasks())); got != strings.Replace(want, polygon, "", 1) {
		t.Errorf("without masks it is %s", got)
	}
}

func TestObjectsAreDeletedOnceAndIdsNeverReused(t *testing.T) {
	other := frameOf(9, mask.Tracked, 1)
	other.Camera = "yard"
	var s Scene
	for i, step := range []struct {
		frame mask.Frame
		want  string
	}{
		{frameOf(0, mask.Tracked, 1, 2, -3), "1 2"},
		{frameOf(1, mask.Held, 1, -2), "1"},
		{frameOf(2, mask.Stale), ""},
		{frameOf(3, mask.Tracked, 1), "1 -2"},
		{frameOf(4, mask.Tracked), "-1"},
		{frameOf(5, mask.Tracked, 4), "4"},
		{frameOf(0, mask.Tracked, 1), "5 -4"},
		{other, "6 -5"},
	} {
		var ids []int
		d := describe(t, &s, step.frame)
		for _, o := range d.Frame.Objects {
			ids = append(ids, o.ID)
		}
		for _, o := range d.Frame.Deleted {
			ids = append(ids, -o.ID)
		}
		if got := strings.Trim(fmt.Sprint(ids), "[]"); got != step.want {
			t.Errorf("step %d describes and deletes %q, want %q", i, got, step.want)
		}
	}
}

func TestTimes(t *testing.T) {
	s := Scene{Start: noon.In(time.FixedZone("", 3600))}
	for _, step := range []struct {
		frame mask.Frame
		want  time.Duration
	}{
		{mask.Frame{PTS: mask.NoPTS}, 0},
		{mask.Frame{PTS: 2 * time.Second / 30}, 67 * time.Millisecond},
		{mask.Frame{PTS: mask.NoPTS}, 67 * time.Millisecond},
		{mask.Frame{PTS: time.Second, UTC: noon.Add(time.Hour)}, time.Hour},
	} {
		if got := describe(t, &s, step.frame).Frame.UtcTime; got.Sub(noon) != step.want {
			t.Errorf("%+v is at %v", step.frame, got)
		}
	}

	s = Scene{}
	before := time.Now().Add(-time.Millisecond)
	first := describe(t, &s, mask.Frame{PTS: time.Hour}).Frame.UtcTime
	second := describe(t, &s, mask.Frame{PTS: 2 * time.Hour}).Frame.UtcTime
	if first.Before(before) || time.Until(first) > time.Millisecond || second.Sub(first) != time.Hour {
		t.Errorf("with no start, the frames are at %v and %v", first, second)
	}
}

// names are what users write, and what a reader of the XML gets.
var names = map[string]string{
	`"a" & 'b' <c/> ]]> &amp;`: `"a" & 'b' <c/> ]]> &amp;`,
	" one\ntwo\r\n\tthree ":    " one\ntwo\r\n\tthree ",
	"犬 🐕 كلب":                  "犬 🐕 كلب",
	"nul\x00 bell\a esc\x1b":   "nul␀ bell␇ esc␛",
	"\xff\uffff":               "\ufffd\ufffd",
}

func named(name string) mask.Frame {
	f := frameOf(0, mask.Tracked, 1)
	f.Camera, f.Objects[0].Name = name, name
	return f
}

func TestNamesStayText(t *testing.T) {
	for name, want := range names {
		f := describe(t, new(Scene), named(name)).Frame
		if o := f.Objects[0]; f.Camera != want || o.Name != want || o.Type != want {
			t.Errorf("%q is read as %q, %q and %q", name, f.Camera, o.Name, o.Type)
		}
	}
}

func TestDocumentsFitTheSchema(t *testing.T) {
	schema := enginetest.Shared(t, "onvif/ver10/schema/metadatastream.xsd")
	t.Setenv("XML_CATALOG_FILES", "testdata/catalog.xml")
	validate := func(documents ...string) ([]byte, error) {
		args := []string{"--noout", "--nonet", "--schema", schema}
		for i, text := range documents {
			args = append(args, filepath.Join(t.TempDir(), fmt.Sprintf("%d.xml", i)))
			if err := os.WriteFile(args[len(args)-1], []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		return exec.Command("xmllint", args...).CombinedOutput()
	}

	large := mask.Frame{Width: 1920, Height: 1080, Objects: []mask.Object{
		{ID: 1, Score: float32(math.NaN()), Mask: blob(rand.New(rand.NewPCG(1, 2)), image.Pt(960, 540), 200)},
		{ID: 2, Mask: drawn("#.#.#")},
	}}
	frames := []mask.Frame{frameOf(0, mask.Tracked, 1, 2), frameOf(1, mask.Stale), frameOf(2, mask.Held, 2), large, large.WithoutMasks()}
	for name := range names {
		frames = append(frames, named(name))
	}
	var s Scene
	var documents []string
	for _, f := range frames {
		documents = append(documents, string(s.Append(nil, f)))
	}
	if out, err := validate(documents...); err != nil {
		t.Fatalf("xmllint: %v\n%s", err, out)
	}
	out, _ := validate(strings.Replace(documents[0], "<tt:CenterOfGravity", "<tt:Centre", 1))
	if !strings.Contains(string(out), "fails to validate") {
		t.Errorf("of a spoilt document, xmllint says %s", out)
	}
}
