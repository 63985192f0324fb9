package zones

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func inFile(t *testing.T, text string) Source {
	path := filepath.Join(t.TempDir(), "zones.json")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Source{File: path}
}

func TestBadShapesAreRefusedWithTheCause(t *testing.T) {
	line := func(more string) Source { return inFile(t, `{"lines":[{"name":"a","points":[[0,0],[1,1]]`+more+`}]}`) }
	for want, source := range map[string]Source{
		`zone "1,2,3,4,5,6": write name:x,y`:             {Zones: "1,2,3,4,5,6"},
		`zone "a:1,2,3,4,5": write name:x,y`:             {Zones: "a:1,2,3,4,5"},
		`with spaces only between lines`:                 {Lines: "a:1,2,30,4,b:1,2,30,4"},
		`line "a": "x" is not a number`:                  {Lines: "a:1,2,x,4"},
		`line "a": the point NaN,4`:                      {Lines: "a:1,2,NaN,4"},
		`zone "a": a zone has from 3 to 128 corners`:     {Zones: "a:10,10,50,50"},
		`zone "a": the edges from corners 2 and 4 cross`: {Zones: "a:0,0,50,0,0,50,50,50"},
		`zone "a": it encloses nothing`:                  {Zones: "a:0.1,0.1,0.2,0.2,0.7,0.7"},
		`line "a": a line has 2 different points, not 1`: {Lines: "a:5,5,5,5"},
		`line "a": a line has 2 different points, not 3`: {Lines: "a:5,5,50,5,50,50"},
		`normalized numbers must all be from 0 to 1`:     {Lines: "a:0.5,0,0.5,1.1"},
		`line "gate": the name is used twice`:            {Zones: square, Lines: "gate:0,0,1,1"},
		`the name is over the limit of 128 bytes`:        {Lines: strings.Repeat("a", 129) + ":0,0,1,1"},
		`line "a\x1b": the name has a control character`: {Lines: "a\x1b:0,0,1,1"},
		`65 zones and lines are over the limit of 64`:    {Lines: strings.Repeat(door+" ", 65)},
		`no such file`:                             {File: "absent.json"},
		`is over the limit of 1048576 bytes`:       inFile(t, strings.Repeat(" ", 2<<20)),
		`zones.json, line 2: invalid character`:    inFile(t, "{}\n{}"),
		`unknown field "zone"`:                     inFile(t, `{"zone":[]}`),
		`line "": it has no name`:                  inFile(t, `{"lines":[{"points":[[0,0],[1,1]]}]}`),
		`"a": point 2 is not [x, y]`:               inFile(t, `{"lines":[{"name":"a","points":[[0,0],[1]]}]}`),
		`unknown field "loiter"`:                   line(`,"loiter":5`),
		`the value objects cannot be a JSON array`: line(`,"objects":["dog"]`),
		`objects: "id:x": an id is`:                line(`,"objects":"id:x"`),
		`anchor is "feet", not ground or mask`:     line(`,"anchor":"feet"`),
		`line "a": hold_ms is -1, not from 0 to`:   line(`,"hold_ms":-1`),
	} {
		if _, err := source.Layout(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, want %s", err, want)
		}
	}
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const text = "{\r\n\"zones\":[{\"name\":\"犬 yard\",\"points\":[[0,0],[1,0],[1,1],[1,1],[0,0]],\"loiter_ms\":0.0}]\r\n}\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	want := Layout{
		Zones: []Shape{{Name: "犬 yard", Points: [][2]float64{{0, 0}, {1, 0}, {1, 1}, {1, 1}, {0, 0}}, Objects: "dog", Loiter: new(0)}},
		Lines: []Shape{{Name: "door", Points: [][2]float64{{300, 400}, {300, 200}}, Objects: "dog", Loiter: new(7)}},
	}
	for _, saved := range []string{text, "\ufeff" + text, wide} {
		source := inFile(t, saved)
		source.Lines, source.Defaults = door, Shape{Objects: "dog", Loiter: new(7)}
		if got, err := source.Layout(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", saved, got, err)
		}
	}
}
