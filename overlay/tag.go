package overlay

import (
	"image"
	"maps"
	"time"

	"masktrack/engine/mask"
	"masktrack/overlay/internal/label"
)

const (
	minTextSize     = 11 // pixels
	linesPerPicture = 45 // the picture's height over the text size: 24 pixels at 1080p
	maxCachedTags   = 256
	fontPatience    = 5 * time.Second
)

func (p *Painter) drawTag(pic Picture, object mask.Object, look Look) {
	text := p.tags.get(label.Label{ID: object.ID, Name: object.Name, Size: pic.textSize(), MaxWidth: pic.Width}, !p.Live)
	left := object.Mask.Box.Min.X
	if look != Boxes {
		left = summit(object.Mask) - text.Rect.Dx()/2
	}
	pic.tag(placeTag(text.Rect.Size(), image.Pt(left, object.Mask.Box.Min.Y), pic.bounds()), text, objectColor(object.ID))
}

func (p *Picture) textSize() int { return max(p.Height/linesPerPicture, minTextSize) }

// tag writes text on paper of a colour, whose top left corner is at.
func (p *Picture) tag(at image.Point, text *image.Alpha, color rgb) {
	paper, ink := p.ink(color), p.ink(color.textColor())
	for y := range text.Rect.Dy() {
		p.blendSpan(at.Y+y, span{at.X, at.X + text.Rect.Dx()}, paper, opaque)
		for x, alpha := range text.Pix[y*text.Stride:][:text.Rect.Dx()] {
			if alpha > 0 {
				p.blendSpan(at.Y+y, span{at.X + x, at.X + x + 1}, ink, weight(alpha)*opaque/255)
			}
		}
	}
}

// summit returns the middle of a mask's topmost pixels.
func summit(m *mask.Mask) int {
	top := m.Pix[:m.Box.Dx()]
	left := nextOn(top, 0)
	return m.Box.Min.X + (left+nextOff(top, left))/2
}

// placeTag returns the top left corner of a tag whose bottom left one is at foot, moved as far as is needed to stay in
// the picture. The corner is even, so that the tag's edges are sharp in subsampled colour.
func placeTag(size, foot image.Point, picture image.Rectangle) image.Point {
	x := min(foot.X, picture.Max.X-size.X)
	y := min(foot.Y, picture.Max.Y) - size.Y
	return image.Pt(max(x, 0)&^1, max(y, 0)&^1)
}

// A tagCache holds rendered tags. When it is full, it keeps only those of this picture and the last.
type tagCache struct {
	tags    map[label.Label]*tag
	picture int // counts them
}

type tag struct {
	text    *image.Alpha
	better  chan *image.Alpha // brings the text in the system's fonts, if it needs them
	picture int               // the last that it was on
}

func (c *tagCache) get(l label.Label, wait bool) *image.Alpha {
	t := c.tags[l]
	if t == nil {
		if c.tags == nil {
			c.tags = map[label.Label]*tag{}
		} else if len(c.tags) >= maxCachedTags {
			maps.DeleteFunc(c.tags, func(_ label.Label, old *tag) bool { return old.picture < c.picture-1 })
		}
		t = newTag(l, wait)
		c.tags[l] = t
	}
	t.picture = c.picture
	select {
	case t.text = <-t.better:
	default:
	}
	return t.text
}

func newTag(l label.Label, wait bool) *tag {
	text, complete := l.Quick()
	if complete {
		return &tag{text: text}
	}
	better := make(chan *image.Alpha, 1)
	go func() { better <- withSystemFonts(l) }()
	if wait {
		select {
		case text = <-better:
		case <-time.After(fontPatience):
		}
	}
	return &tag{text: text, better: better}
}

// withSystemFonts is a variable so that tests can hold it up.
var withSystemFonts = label.Label.Full
