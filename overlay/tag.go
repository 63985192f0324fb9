package overlay

import (
	"fmt"
	"image"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"masktrack/engine/mask"
)

const (
	minTextSize     = 11 // pixels
	linesPerPicture = 45 // the picture's height over the text size: 24 pixels at 1080p
	maxTagRunes     = 32
	maxCachedTags   = 256
)

func (p *Painter) drawTag(pic Picture, object mask.Object) {
	text := p.tags.get(tagKey{object.ID, object.Name, pic.Width, pic.Height})
	at := placeTag(text.Rect.Size(), object.Mask, pic.bounds())
	color := objectColor(object.ID)
	paper, ink := pic.ink(color), pic.ink(color.textColor())
	for y := range text.Rect.Dy() {
		pic.blendSpan(at.Y+y, span{at.X, at.X + text.Rect.Dx()}, paper, opaque)
		for x, alpha := range text.Pix[y*text.Stride:][:text.Rect.Dx()] {
			if alpha > 0 {
				pic.blendSpan(at.Y+y, span{at.X + x, at.X + x + 1}, ink, weight(alpha)*opaque/255)
			}
		}
	}
}

// placeTag returns the corner of a tag that sits centred above the mask's topmost pixels, moved as far as is
// needed to stay in the picture. The corner is even, so that the tag's edges are sharp in subsampled colour.
func placeTag(size image.Point, m *mask.Mask, picture image.Rectangle) image.Point {
	top := m.Pix[:m.Box.Dx()]
	left := next(top, 0, 255)
	middle := m.Box.Min.X + (left+next(top, left, 0))/2
	x := min(middle-size.X/2, picture.Max.X-size.X)
	y := min(m.Box.Min.Y, picture.Max.Y) - size.Y
	return image.Pt(max(x, 0)&^1, max(y, 0)&^1)
}

// A tagKey is all that a tag's text depends on.
type tagKey struct {
	id            int
	name          string
	width, height int // the picture's
}

// A tagCache holds rendered tags. It starts again when it is full.
type tagCache map[tagKey]*image.Alpha

func (c *tagCache) get(key tagKey) *image.Alpha {
	if text, ok := (*c)[key]; ok {
		return text
	}
	if *c == nil || len(*c) >= maxCachedTags {
		*c = tagCache{}
	}
	text := renderTag(key)
	(*c)[key] = text
	return text
}

// tagFont is built in, so it always parses.
var tagFont = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF)
	return parsed
})

// renderTag returns the coverage of a tag's text, with margins and an even size.
func renderTag(key tagKey) *image.Alpha {
	size := max(key.height/linesPerPicture, minTextSize)
	face, _ := opentype.NewFace(tagFont(), &opentype.FaceOptions{Size: float64(size), DPI: 72, Hinting: font.HintingFull})
	margin := size / 3
	text := tagText(face, key.id, key.name, key.width-2*margin-1)
	metrics := face.Metrics()
	width := font.MeasureString(face, text).Ceil() + 2*margin
	height := (metrics.Ascent + metrics.Descent).Ceil()
	tag := image.NewAlpha(image.Rect(0, 0, width+width%2, height+height%2))
	drawer := font.Drawer{Dst: tag, Src: image.Opaque, Face: face, Dot: fixed.P(margin, metrics.Ascent.Ceil())}
	drawer.DrawString(text)
	return tag
}

// tagText makes a name fit to show, in at most maxWidth pixels. When the name is empty or the font lacks some of
// its characters, the id goes first, so that objects can still be told apart.
func tagText(face font.Face, id int, name string, maxWidth int) string {
	var runes []rune
	legible := name != ""
	for _, r := range name {
		if len(runes) > maxTagRunes {
			break
		}
		if unicode.IsControl(r) || unicode.IsSpace(r) {
			r = ' '
		} else if _, ok := face.GlyphAdvance(r); !ok {
			r, legible = '?', false
		}
		runes = append(runes, r)
	}
	if !legible {
		runes = []rune(strings.TrimSpace(fmt.Sprintf("#%d %s", id, string(runes))))
	}
	text := string(runes)
	for keep := len(runes); keep > 1 && (keep > maxTagRunes || font.MeasureString(face, text).Ceil() > maxWidth); keep-- {
		text = string(runes[:keep-1]) + "…"
	}
	return text
}
