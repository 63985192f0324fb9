package overlay

import (
	"image"
	"strings"
	"testing"
	"time"

	"masktrack/engine/mask"
)

var courier = mask.Object{ID: 1, Name: "courier", Mask: ellipse(image.Rect(700, 200, 1100, 900))}

func at1080p(b *testing.B, name string, paint func(*Painter, Picture)) {
	for _, format := range strings.Fields("I420 NV12 P010_10LE YUY2 BGRx") {
		b.Run(name+"/"+format, func(b *testing.B) {
			pic, _ := newPicture(format, 1920, 1080)
			var painter Painter
			for b.Loop() {
				paint(&painter, pic)
			}
		})
	}
}

func BenchmarkDraw(b *testing.B) {
	style := DefaultStyle()
	for _, style.Look = range []Look{Tint, Boxes, Spotlight} {
		at1080p(b, string(style.Look), func(p *Painter, pic Picture) { p.Draw(pic, []mask.Object{courier}, style) })
	}
}

func BenchmarkHide(b *testing.B) {
	tracked := mask.Frame{Width: 1920, Height: 1080, State: mask.Tracked, Objects: []mask.Object{courier}}
	held := tracked
	held.State, held.Age = mask.Held, 200*time.Millisecond
	privacy := DefaultPrivacy()
	for _, privacy.Cover = range covers {
		for _, result := range []mask.Frame{tracked, held, {State: mask.Stale}} {
			at1080p(b, string(privacy.Cover)+"/"+string(result.State), func(p *Painter, pic Picture) {
				p.Hide(pic, result, privacy)
			})
		}
	}
}
