package command

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// A transcript records what a Reader emits.
type transcript []string

func (tr *transcript) emit(c Command, err error) {
	*tr = append(*tr, fmt.Sprintf("%v %s %t", c.Origin, c.Name, err == nil))
}

func readInPieces(r *Reader, stream []byte, size int) transcript {
	var got transcript
	for piece := range slices.Chunk(stream, size) {
		piece = bytes.Clone(piece)
		r.Feed(piece, got.emit)
		clear(piece)
	}
	r.End(got.emit)
	return got
}

const sampleStream = `{"op":"drop","name":"犬"}` + "\r\n\r\n \t\n" + "oops\n" +
	"\uFEFF" + `{"op":"drop","name":"b"}` + "\n" + `{"op":"drop","name":"c"}`

func TestReaderAtEveryCut(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleStream)
	if err != nil {
		t.Fatal(err)
	}
	want := transcript{"control line 1 犬 true", "control line 4  false", "control line 5 b true", "control line 6 c true"}
	r := NewReader("control")
	for _, stream := range []string{sampleStream, sampleStream + "\n", "\uFEFF" + sampleStream, utf16} {
		for size := 1; size <= len(stream); size++ {
			if got := readInPieces(r, []byte(stream), size); !slices.Equal(got, want) {
				t.Fatalf("%q in pieces of %d: got %q, want %q", stream, size, got, want)
			}
		}
	}
}

func TestReaderEmitsALineAsSoonAsItEnds(t *testing.T) {
	var got transcript
	r := NewReader("control")
	for i, b := range []byte(`{"op":"drop"}` + "\n") {
		if len(got) != 0 {
			t.Fatalf("got %q after %d bytes", got, i)
		}
		r.Feed([]byte{b}, got.emit)
	}
	if len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestReaderRefusesALongLineOnceAndAtOnce(t *testing.T) {
	var got transcript
	r := NewReader("control")
	full := bytes.Repeat([]byte("x"), MaxLineBytes)
	r.Feed(full, got.emit)
	if len(got) != 0 {
		t.Fatalf("at the limit, got %q", got)
	}
	r.Feed([]byte("x"), got.emit)
	if len(got) != 1 {
		t.Fatalf("past the limit, got %q", got)
	}
	r.Feed(full, got.emit)
	if held := cap(r.lines.line); held != 0 {
		t.Errorf("the reader holds %d bytes of a refused line", held)
	}
	r.Feed([]byte("x\n"+`{"op":"drop","name":"a"}`+"\n"), got.emit)
	if want := (transcript{"control line 1  false", "control line 2 a true"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(sampleStream), uint8(3))
	f.Add([]byte("\xff\xfe{\x00\n\x00\x00\xd8"), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		whole := readInPieces(NewReader("control"), stream, len(stream)+1)
		if cut := readInPieces(NewReader("control"), stream, int(size)+1); !slices.Equal(cut, whole) {
			t.Fatalf("cut: %q, whole: %q", cut, whole)
		}
	})
}
