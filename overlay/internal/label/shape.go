package label

import (
	"slices"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	class "golang.org/x/text/unicode/bidi"
)

// A line is runs of glyphs, from left to right.
type line []shaping.Output

func (l line) width() int {
	var width fixed.Int26_6
	for _, run := range l {
		width += run.Advance
	}
	return width.Ceil()
}

func shape(text []rune, fonts fonts, size int) (shaped line) {
	var segmenter shaping.Segmenter
	var shaper shaping.HarfbuzzShaper
	for _, run := range visualRuns(text) {
		input := shaping.Input{Text: text, RunStart: run.Start, RunEnd: run.End, Size: fixed.I(size)}
		if !run.IsLeftToRight() {
			input.Direction = di.DirectionRTL
		}
		first := len(shaped)
		for _, part := range segmenter.Split(input, fonts) {
			part.Direction = input.Direction
			shaped = append(shaped, shaper.Shape(part))
		}
		if !run.IsLeftToRight() {
			slices.Reverse(shaped[first:])
		}
	}
	return shaped
}

// visualRuns returns the stretches of one direction from left to right, by rule L2 of the Unicode bidirectional
// algorithm. The first letter sets the direction of the whole.
func visualRuns(text []rune) (runs []bidi.Run) {
	found := new(bidi.Paragraph).Segment(text, bidi.Neutral)
	var deepest bidi.Level
	for i := range found.NumRuns() {
		run := found.Run(i)
		deepest = max(deepest, run.Level)
		// The library joins a number that ends a right-to-left phrase to the left-to-right text after it.
		if end := run.Start + numberLength(text[run.Start:run.End]); run.Level == 2 && found.Run(0).Level == 0 &&
			run.Start < end && end < run.End {
			runs = append(runs, bidi.Run{Start: run.Start, End: end, Level: run.Level})
			run.Start, run.Level = end, 0
		}
		runs = append(runs, run)
	}
	for level := deepest; level > 0; level-- {
		for start := 0; start < len(runs); start++ {
			end := start
			for end < len(runs) && runs[end].Level >= level {
				end++
			}
			slices.Reverse(runs[start:end])
			start = end
		}
	}
	return runs
}

// numberLength returns the length of the number that text starts with.
func numberLength(text []rune) (length int) {
	for i, r := range text {
		switch properties, _ := class.LookupRune(r); properties.Class() {
		case class.EN, class.AN, class.ET:
			length = i + 1
		case class.CS, class.ES:
		default:
			return length
		}
	}
	return length
}
