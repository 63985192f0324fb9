package label

import (
	"bytes"
	"io"
	"log"
	"os"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"golang.org/x/image/font/gofont/gomedium"
)

// fonts choose a face for each character, as a shaping.FontmapScript. They are not safe for concurrent use.
type fonts struct {
	builtin *font.Face
	system  *fontscan.FontMap // may be nil
}

// builtinFont covers Latin, Greek and Cyrillic. It is part of the program, so it always parses.
var builtinFont = sync.OnceValue(func() *font.Font {
	face, _ := font.ParseTTF(bytes.NewReader(gomedium.TTF))
	return face.Font
})

func builtinFonts() fonts { return fonts{builtin: font.NewFace(builtinFont())} }

// systemLock guards systemFonts, which are shared so that a process loads each font once.
var systemLock sync.Mutex

// systemFonts are only the built-in one on a system that has none.
var systemFonts = sync.OnceValue(func() fonts {
	f := builtinFonts()
	// The scan fails unless it can save its index, and a service often has no cache folder.
	dir, err := os.MkdirTemp("", "masktrack-fonts")
	if err != nil {
		return f
	}
	defer os.RemoveAll(dir)
	system := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if system.UseSystemFonts(dir) == nil {
		system.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
		f.system = system
	}
	return f
})

// SetScript implements shaping.FontmapScript.
func (f fonts) SetScript(script language.Script) {
	if f.system != nil {
		f.system.SetScript(script)
	}
}

// ResolveFace implements shaping.Fontmap. The system's fonts go first, so that a word is not set in two.
func (f fonts) ResolveFace(r rune) *font.Face {
	if f.system != nil {
		if face := f.system.ResolveFace(r); face != nil && draws(face, r) {
			return face
		}
	}
	return f.builtin
}

func (f fonts) has(r rune) bool {
	f.SetScript(language.LookupScript(r))
	return draws(f.ResolveFace(r), r)
}

// draws reports whether a face has an outline for r. Colour emoji have none.
func draws(face *font.Face, r rune) bool {
	glyph, ok := face.NominalGlyph(r)
	if !ok {
		return false
	}
	outline, _ := face.GlyphDataOutline(glyph)
	return len(outline.Segments) > 0
}
