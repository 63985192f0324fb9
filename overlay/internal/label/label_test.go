package label

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTextInTheBuiltInFont(t *testing.T) {
	for _, test := range []struct {
		name  string
		width int
		want  string
	}{
		{"dog", 500, "dog"},
		{"Ærø собака σκύλος", 500, "Ærø собака σκύλος"},
		{"cafe\u0301", 500, "café"},
		{`<b a="1">'&amp;%s\n</b>`, 500, `<b a="1">'&amp;%s\n</b>`},
		{"a\nb\x1bc\u2028d", 500, "a b c d"},
		{"", 500, "#7"},
		{" \n", 500, "#7"},
		{"犬 a", 500, "#7 ? a"},
		{strings.Repeat("i", 32), 500, strings.Repeat("i", 32)},
		{strings.Repeat("i", 1000), 500, strings.Repeat("i", 32) + "…"},
		{"0123456789", 51, "0123…"},
		{"0123456789", -5, "0…"},
	} {
		l, fonts := Label{ID: 7, Name: test.name, Size: 12, MaxWidth: test.width}, builtinFonts()
		text, _ := l.text(fonts)
		if got := string(l.fit(text, fonts)); got != test.want {
			t.Errorf("%.20q in %d pixels: got %q, want %q", test.name, test.width, got, test.want)
		}
	}
}

// withFonts fails the test unless the system has fonts for a name.
func withFonts(t *testing.T, name string) []rune {
	t.Helper()
	text, complete := Label{Name: name}.text(systemFonts())
	if !complete {
		t.Fatalf("no font has %q: install those that scripts/test lists", name)
	}
	return text
}

func TestGlyphsAreInReadingOrder(t *testing.T) {
	for name, want := range map[string]string{ // in want, capitals stand for the Hebrew letters from alef on
		"אבג":             "CBA",
		"אב 12":           "12 BA",
		"אב xy גד":        "DC xy BA",
		"xy אב גד z":      "xy DC BA z",
		"x אב 12 גד":      "x DC 12 BA",
		"x אב 1.5 y גד z": "x 1.5 BA y DC z",
	} {
		text := withFonts(t, name)
		var got []rune
		for _, run := range shape(text, systemFonts(), 12) {
			for _, glyph := range run.Glyphs {
				r := text[glyph.TextIndex()]
				if r >= 'א' {
					r += 'A' - 'א'
				}
				got = append(got, r)
			}
		}
		if string(got) != want {
			t.Errorf("%q is set as %q, want %q", name, string(got), want)
		}
	}
}

func TestLettersJoin(t *testing.T) {
	arabic := shape(withFonts(t, "ببب"), systemFonts(), 12)[0].Glyphs
	if len(arabic) < 3 || arabic[0].GlyphID == arabic[1].GlyphID || arabic[1].GlyphID == arabic[2].GlyphID {
		t.Errorf("an Arabic letter has the same form at the start, middle and end: %+v", arabic)
	}
	if conjunct := shape(withFonts(t, "क्ष"), systemFonts(), 12)[0].Glyphs; len(conjunct) != 1 {
		t.Errorf("a Devanagari conjunct is %d glyphs", len(conjunct))
	}
}

func TestEveryScriptIsDrawn(t *testing.T) {
	for _, name := range []string{"犬", "개", "كلب", "כלב", "कुत्ता", "chó bự", "a" + strings.Repeat("\u0308", 500)} {
		withFonts(t, name)
		l := Label{ID: 7, Name: name, Size: 24, MaxWidth: 1000}
		quick, complete := l.Quick()
		full := l.Full()
		if complete || bytes.Equal(quick.Pix, full.Pix) || slices.Max(full.Pix) < 200 || full.Rect.Dy() > 60 {
			t.Errorf("%.20q: complete in the built-in font: %v; in full it is %v, up to level %d",
				name, complete, full.Rect, slices.Max(full.Pix))
		}
	}
}

func TestACutLeavesMarksWithTheirLetter(t *testing.T) {
	text := withFonts(t, strings.Repeat("कु", 40))
	if got := string(Label{Size: 12, MaxWidth: 5000}.fit(text, systemFonts())); got != strings.Repeat("कु", 32)+"…" {
		t.Errorf("got %q", got)
	}
}

func checkLabel(t *testing.T, name string) {
	l := Label{ID: 1, Name: name, Size: 12, MaxWidth: 200}
	for _, fonts := range []fonts{builtinFonts(), systemFonts()} {
		text, _ := l.text(fonts)
		if size := l.render(text, fonts).Rect.Size(); size.X < 2 || size.X%2+size.Y%2 != 0 || size.Y > 30 {
			t.Errorf("%q is %v", name, size)
		}
	}
}

// Random bytes seldom spell the characters that steer direction and shaping.
func TestAnyMixOfDirectionsAndMarksIsDrawn(t *testing.T) {
	alphabet := []rune("a1 ()[]-.,%\nאب٣कि्犬🐕\u0301\u00ad\u061c\u200b\u200d\u200e\u200f\ufe0f" +
		"\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		name := make([]rune, random.IntN(16))
		for i := range name {
			name[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkLabel(t, string(name))
	}
}

func FuzzLabel(f *testing.F) {
	for _, name := range []string{"", "\u202eab\u2067", "\u200d", "\xff\x00", "(א 1) [a", "\u0301", "🐕\ufe0f"} {
		f.Add(name)
	}
	f.Fuzz(checkLabel)
}
