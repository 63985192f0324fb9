package lines

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func split(s *Splitter, stream []byte, size int) (found []Line) {
	for piece := range slices.Chunk(stream, size) {
		piece = bytes.Clone(piece)
		found = append(found, s.Feed(piece)...)
		clear(piece)
	}
	return append(found, s.End()...)
}

func TestLinesAreTheSameHoweverSavedAndCut(t *testing.T) {
	random, s := rand.New(rand.NewPCG(7, 1)), new(Splitter)
	for range 300 {
		var want []Line
		var stream []byte
		ending := []string{"\n", "\r\n", " \t\n"}[random.IntN(3)]
		for n := range 1 + random.IntN(6) {
			text := []byte([]string{"", `{"name":"犬 \n"}`, "x", "a b"}[random.IntN(4)])
			if stream = append(append(stream, text...), ending...); len(text) > 0 {
				want = append(want, Line{Number: n + 1, Text: text})
			}
		}
		switch random.IntN(4) {
		case 0:
			stream = bytes.TrimSuffix(stream, []byte(ending))
		case 1:
			stream = append([]byte("\uFEFF"), stream...)
		case 2:
			stream, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(stream)
		}
		if got := split(s, stream, 1+random.IntN(20)); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %+v, want %+v", stream, got, want)
		}
	}
}

func TestALongLineIsRefusedOnceAndAtOnce(t *testing.T) {
	s, full := new(Splitter), bytes.Repeat([]byte("x"), MaxBytes)
	if got := s.Feed(full); got != nil {
		t.Fatalf("at the limit, got %d lines", len(got))
	}
	if got := s.Feed(full); len(got) != 1 || !errors.Is(got[0].Err, ErrTooLong) || s.cutter.text != nil {
		t.Fatalf("past the limit, got %d lines", len(got))
	}
	if got := s.Feed([]byte("x\nnext\n")); !reflect.DeepEqual(got, []Line{{Number: 2, Text: []byte("next")}}) {
		t.Errorf("then got %+v", got)
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add([]byte("a\r\n\n\uFEFFb"), uint8(1))
	f.Add([]byte("\xff\xfe{\x00\n\x00\x00\xd8"), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		whole := split(new(Splitter), stream, len(stream)+1)
		if cut := split(new(Splitter), stream, int(size)+1); !reflect.DeepEqual(cut, whole) {
			t.Fatalf("cut: %+v, whole: %+v", cut, whole)
		}
	})
}
