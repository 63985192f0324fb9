package overlay

import (
	"bytes"
	"image"
	"testing"
)

func TestDrawBox(t *testing.T) {
	pic, _ := newPicture("RGB", 18, 18)
	DrawBox(pic, image.Rect(3, 3, 15, 15))
	const across = ".##oo##....##oo##."
	levels := map[byte]uint32{'.': 64, '#': 0, 'o': 255}
	for i := range across {
		if row, column, want := sample(pic, 1, i, 9), sample(pic, 1, 9, i), levels[across[i]]; row != want || column != want {
			t.Errorf("at %d the middle row has %d and the middle column %d, want %d", i, row, column, want)
		}
	}
}

func TestDrawClick(t *testing.T) {
	green, red, white, ground := ink{0, 153, 51}, ink{217, 26, 26}, ink{255, 255, 255}, ink{64, 64, 64}
	for off, want := range map[bool]map[image.Point]ink{
		false: {{20, 20}: white, {24, 20}: white, {20, 24}: white, {24, 24}: green, {31, 20}: white, {32, 20}: ground},
		true:  {{20, 20}: white, {24, 20}: white, {20, 24}: red, {24, 24}: red, {30, 30}: ground},
	} {
		pic, _ := newPicture("RGB", 40, 40)
		DrawClick(pic, image.Pt(20, 20), off)
		for p, color := range want {
			if got := (ink{sample(pic, 0, p.X, p.Y), sample(pic, 1, p.X, p.Y), sample(pic, 2, p.X, p.Y)}); got != color {
				t.Errorf("with off=%v, %v is %v, want %v", off, p, got, color)
			}
		}
	}
}

func TestPromptsAreClipped(t *testing.T) {
	for _, format := range formats {
		pic, memory := newPicture(format, 15, 9)
		before := bytes.Clone(memory)
		DrawBox(pic, image.Rect(-1e9, -1e9, 1e9, 1e9))
		DrawClick(pic, image.Pt(-50, 4), false)
		if !bytes.Equal(memory, before) {
			t.Errorf("%s: what lies outside the picture was drawn in it", format)
		}
		DrawBox(pic, image.Rect(13, 7, 15, 9))
		DrawClick(pic, image.Pt(14, 8), true)
		if bytes.Equal(memory, before) {
			t.Errorf("%s: nothing was drawn in the corner", format)
		}
	}
}
