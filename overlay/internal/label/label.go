// Package label sets one short line of text, in any script.
package label

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/segmenter"
	"golang.org/x/text/unicode/norm"
)

const (
	maxCharacters = 32
	maxRunes      = 8 * maxCharacters // a character may be a letter with any number of marks
)

// A Label is an object's name, and the room for it.
type Label struct {
	ID       int
	Name     string
	Size     int // of the text, in pixels
	MaxWidth int
}

// Quick returns the coverage of the text in the built-in font, with margins and an even size. If that is not complete,
// Full may do better.
func (l Label) Quick() (text *image.Alpha, complete bool) {
	fonts := builtinFonts()
	runes, complete := l.text(fonts)
	return l.render(runes, fonts), complete
}

// Full is Quick with the system's fonts. It may have to wait while they are listed and loaded.
func (l Label) Full() (text *image.Alpha) {
	defer func() {
		if recover() != nil { // a damaged font must not end the host
			text, _ = l.Quick()
		}
	}()
	systemLock.Lock()
	defer systemLock.Unlock()
	runes, _ := l.text(systemFonts())
	return l.render(runes, systemFonts())
}

func (l Label) margin() int { return l.Size / 3 }

func (l Label) render(runes []rune, fonts fonts) *image.Alpha {
	return rasterize(shape(l.fit(runes, fonts), fonts, l.Size), l.Size, l.margin())
}

// text makes the name one line. When it is blank or the fonts lack some of it, the id goes first, so that objects can
// still be told apart.
func (l Label) text(fonts fonts) (runes []rune, complete bool) {
	complete = true
	blank := true
	for _, r := range norm.NFC.String(l.Name) {
		switch {
		case unicode.IsControl(r) || unicode.IsSpace(r):
			r = ' '
		case harfbuzz.IsDefaultIgnorable(r): // joiners and direction marks need no glyph
		case fonts.has(r):
			blank = false
		default:
			r, complete = '?', false
		}
		if runes = append(runes, r); len(runes) == maxRunes {
			break
		}
	}
	if blank || !complete {
		runes = []rune(strings.TrimSpace(fmt.Sprintf("#%d %s", l.ID, string(runes))))
	}
	return runes, complete
}

// fit cuts a text that is too long, between two characters as a reader sees them.
func (l Label) fit(runes []rune, fonts fonts) []rune {
	var characters segmenter.Segmenter
	characters.Init(runes)
	var starts []int
	for each := characters.GraphemeIterator(); each.Next(); {
		starts = append(starts, each.Grapheme().Offset)
	}
	fits := func(text []rune) bool { return shape(text, fonts, l.Size).width()+2*l.margin() < l.MaxWidth }
	text := runes
	for keep := min(len(starts), maxCharacters+1); keep > 1 && (keep > maxCharacters || !fits(text)); keep-- {
		text = append(slices.Clip(runes[:starts[keep-1]]), '…')
	}
	return text
}
