package mot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	const plain = "1,7,11,21.5,30,80\n3,2,-4,1,10,20\n"
	want := []Box{
		{Frame: 0, ID: 7, Edges: [4]float64{10, 20.5, 40, 100.5}, Class: Pedestrian, Visibility: 1},
		{Frame: 2, ID: 2, Edges: [4]float64{-5, 0, 5, 20}, Class: Pedestrian, Visibility: 1},
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	with := func(old, replacement string) string { return strings.ReplaceAll(plain, old, replacement) }
	for what, text := range map[string]string{
		"six columns": plain, "nine": with("\n", ",1,1,1.0\n"), "nine, unknown": with("\n", ",1,-1,-1\n"),
		"ten, with a place": with("\n", ",1,7,0.5,0\n"), "a trailing comma": with("\n", ",\n"),
		"a BOM": "\ufeff" + plain, "UTF-16": wide, "CRLF": with("\n", "\r\n"), "CR": with("\n", "\r"),
		"spaces": with(",", "  "), "commas and spaces": with(",", " , "), "tabs": with(",", "\t"), "semicolons": with(",", ";"),
		"quotes": with("21.5", `"21.5"`), "NumPy's": with("1,7,", "1.000e+00,7.0,"),
		"empty rows": "# frame, id\n\n" + with("\n", "\n,,,,,\n \n"), "no last line break": strings.TrimSpace(plain),
	} {
		if got, err := Read(write(t, filepath.Join(t.TempDir(), "gt.txt"), text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v", what, got, err)
		}
	}
	got, err := Read(write(t, filepath.Join(t.TempDir(), "gt.txt"), "1,1,1,1,2,2,0,7,0.25"))
	if err != nil || !got[0].Excuses() || got[0].Visibility != 0.25 {
		t.Errorf("a person who sits: %v, %v", got, err)
	}
}

func TestBadRowsAreNamed(t *testing.T) {
	const result = `{"type":"frame","frame":4,"objects":[]}` + "\n"
	for text, want := range map[string]string{
		"frame,id,x,y,w,h\n1,1,1,1,1,1":       `line 1: column 1 is "frame"`,
		"1;1;10,5;20,5;30,5;80":               `line 1: column 3 is "10,5"`,
		"1\t1\t10,5\t20,5\t30,5\t80,5\t1,0\n": `line 1: column 1 is "1\t1\t10"`,
		"1,1,1,1,1":                           "line 1: it has 5 columns",
		"1,1,1,1,9,90,1,1,1\r\n2,1,1,1,9,9":   "line 2: it has 6 columns, and the rows before it have 9",
		"0,1,1,1,1,1":                         "the frame is 0",
		"1.5,1,1,1,1,1":                       "the frame is 1.5",
		"1,-1,1,1,1,1":                        "the id is -1",
		"1,1,NaN,1,1,1":                       `column 3 is "NaN"`,
		"1,1,1,1,-3,1":                        "-3 wide",
		"1,1,1,1,1,1\n\n1,1,5,5,1,1":          "line 3: id 1 is on frame 1 already, in line 1",
		result + result:                       "line 2: frame 4 follows frame 4",
		result + `{"type":"reply"}`:           "line 2: it is not a result line",
		result + result[:20]:                  "line 2: unexpected end",
	} {
		if _, _, err := ReadTracks(write(t, filepath.Join(t.TempDir(), "a"), text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestResultLinesAreTracks(t *testing.T) {
	got, frames, err := ReadTracks(write(t, filepath.Join(t.TempDir(), "a"), "\ufeff"+
		`{"type":"frame","frame":0,"objects":[{"id":1,"box":null},{"id":2,"box":[2,1,5,3]}]}`+"\r\n"+`{"type":"frame","frame":1,"objects":[]}`))
	if err != nil || frames != 2 || !slices.Equal(got, []Box{{ID: 2, Edges: [4]float64{2, 1, 5, 3}}}) {
		t.Errorf("%v on %d frames, %v", got, frames, err)
	}
}

func TestASequenceSaysWhereItsFramesAre(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "yard")
	write(t, labelsIn(folder), "1,1,1,1,2,2")
	write(t, filepath.Join(folder, "seqinfo.ini"), "\ufeff[Sequence]\r\nimDir = frames\r\nframeRate=7.5\r\n")
	if s, err := Open(folder); err != nil || s.Name != "yard" || s.Rate != 7.5 || s.Pictures != filepath.Join(folder, "frames") {
		t.Errorf("%+v, %v", s, err)
	}
	write(t, labelsIn(folder), "1,1,1,1,2,2,0")
	if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), "no box that counts") {
		t.Errorf("with nothing to find: %v", err)
	}
}
