package element

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
	"masktrack/overlay"
)

// scene is a result for video(n), with two people and a van.
var scene = mask.Frame{Width: 64, Height: 48, State: mask.Tracked, Objects: []mask.Object{
	{ID: 1, Name: "ann", Class: "person", Mask: block(image.Rect(8, 8, 16, 24))},
	{ID: 2, Name: "bo", Class: "person", Mask: block(image.Rect(24, 16, 32, 32))},
	{ID: 3, Name: "van", Mask: block(image.Rect(40, 28, 56, 40))},
	{ID: 4, Name: "gone"},
}}

func sceneWith(change func(*mask.Frame)) mask.Frame {
	result := scene
	change(&result)
	return result
}

// blackedOut returns the box round the pixels that maskoverlay turns from white to black, and its warnings.
func blackedOut(t *testing.T, result mask.Frame, filters string) (box image.Rectangle, warned string) {
	p := launch(t, "videotestsrc num-buffers=2 pattern=white ! video/x-raw,format=I420,width=64,height=48 ! "+
		"identity name=writer ! %s ! fakesink name=sink", filters)
	p.Element("writer").Pad("src").OnBuffer(func(b gsttest.Buffer) { meta.Write(b.Buffer, result, meta.All) })
	frames := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Bytes)
	p.Run()
	for i, luma := range frames.all()[1][:64*48] {
		if luma == 16 {
			box = box.Union(image.Rect(i%64, i/64, i%64+1, i/64+1))
		}
	}
	if len(p.Messages(gsttest.Warning)) > 1 {
		t.Errorf("%s warns more than once: %s", filters, warnings(p))
	}
	return box, warnings(p)
}

func TestMaskoverlayChoosesObjects(t *testing.T) {
	for properties, want := range map[string]image.Rectangle{
		"":                          image.Rect(8, 8, 56, 40),
		"objects=person":            image.Rect(8, 8, 32, 32),
		"objects=person except=ann": image.Rect(24, 16, 32, 32),
		"objects=id:2,van":          image.Rect(24, 16, 56, 40),
		"except=class:person":       image.Rect(40, 28, 56, 40),
		"objects=gone":              {},
	} {
		if got, warned := blackedOut(t, scene, "maskoverlay style=blackout margin=0 "+properties); got != want || warned != "" {
			t.Errorf("%q hides %v, want %v; warnings: %q", properties, got, want, warned)
		}
	}
	got, warned := blackedOut(t, scene, "maskoverlay style=blackout margin=0 objects=van,persn")
	if got != image.Rect(8, 8, 56, 40) {
		t.Errorf("with a misspelt item it hides only %v", got)
	}
	wantText(t, warned, `nothing in the stream matched "persn"`)

	p := carrying(t, scene, "maskoverlay style=blur except=id:ann ! fakesink")
	p.Start(gsttest.Playing)
	wantText(t, p.Failure(), "except", "id:ann", "whole number")
}

func TestAMisspeltNameIsReportedOnAStreamWithNoEnd(t *testing.T) {
	for filter, outcome := range map[string]string{"maskoverlay style=blur": "hidden too", "maskmatte": "left out"} {
		p := launch(t, "%s ! identity name=writer ! %s name=f objects=van,Person ! fakesink", video(-1), filter)
		p.Element("writer").Pad("src").OnBuffer(func(b gsttest.Buffer) { meta.Write(b.Buffer, scene, meta.All) })
		frames := record(p.Element("f").Pad("src"), gsttest.Buffer.Times)
		p.Start(gsttest.Playing)
		p.Await("frames", func() bool { return frames.len() > 2*chooser.UnmatchedPatience })
		if want := `objects: nothing has matched "Person" so far, and the object named "ann", of class "person", is ` + outcome; warnings(p) != want {
			t.Errorf("%s warns %q", filter, warnings(p))
		}
		p.SetState(gsttest.Null)
	}
}

// An application may write the meta itself. What it leaves out must not pass for a frame with nothing to hide.
func TestAnIncompleteMetaFailsClosed(t *testing.T) {
	for want, damage := range map[string]func(gstc.Structure){
		"has no count":        func(s gstc.Structure) { s.SetInt64("count", 4) },
		"unsure-0 is missing": func(s gstc.Structure) { s.SetInt("unsure", 1) },
		"no count":            func(s gstc.Structure) { s.SetInt("count", -1) },
		"is visible, but has no mask": func(s gstc.Structure) {
			o, _ := s.Structure("object-3")
			o.SetBool("visible", true)
		},
	} {
		p := carrying(t, scene, "maskoverlay name=o style=blackout ! fakesink name=sink")
		p.Element("o").Pad("sink").OnBuffer(func(b gsttest.Buffer) {
			s, _ := b.Meta(meta.Name)
			damage(s)
		})
		frames := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Bytes)
		p.Run()
		if black := bytes.Count(frames.all()[0][:64*48], []byte{16}); black != 64*48 {
			t.Errorf("%s: only %d pixels are hidden", want, black)
		}
		wantText(t, warnings(p), want)
	}
}

func TestMaskoverlayFailsClosed(t *testing.T) {
	whole := image.Rect(0, 0, 64, 48)
	for name, test := range map[string]struct {
		result          mask.Frame
		before, warning string
	}{
		"stale":        {result: sceneWith(func(f *mask.Frame) { f.State, f.Objects = mask.Stale, nil })},
		"no meta":      {scene, "videoflip video-direction=horiz ! ", "no GstMaskTrackMeta"},
		"another size": {sceneWith(func(f *mask.Frame) { f.Width, f.Objects = 640, nil }), "", "640x48"},
		"damaged":      {sceneWith(func(f *mask.Frame) { f.Height = 10 }), "", "does not fit box"},
	} {
		got, warned := blackedOut(t, test.result, test.before+"maskoverlay style=blackout")
		if got != whole || !strings.Contains(warned, test.warning) {
			t.Errorf("%s: it hides %v, and warns %q", name, got, warned)
		}
		if got, _ := blackedOut(t, test.result, test.before+"maskoverlay style=blackout fail-closed=false"); !got.Empty() {
			t.Errorf("%s: with fail-closed=false it hides %v", name, got)
		}
	}
}

func TestAHeldMaskGrowsWithItsAge(t *testing.T) {
	held := sceneWith(func(f *mask.Frame) { f.State, f.Age = mask.Held, 250*time.Millisecond })
	for properties, grown := range map[string]int{"": 8, "growth=25": 4, "growth=0": 0} {
		got, _ := blackedOut(t, held, "maskoverlay style=blackout objects=bo margin=0 "+properties)
		if want := scene.Objects[1].Mask.Box.Inset(-grown); got != want {
			t.Errorf("%q hides %v, want %v", properties, got, want)
		}
	}
}

// The overlay's own tests say what each style draws. This one shows that it gets real frames and the right settings.
func TestEveryStyleInEveryFormat(t *testing.T) {
	result := sceneWith(func(f *mask.Frame) { f.Width, f.Height = 67, 41 })
	for _, format := range gstc.Formats {
		source := fmt.Sprintf("videotestsrc num-buffers=1 pattern=smpte ! video/x-raw,format=Y444,width=67,height=41 ! "+
			"videoconvert ! video/x-raw,format=%s", format)
		picture := gsttest.Capture(t, source, 6)
		p := launch(t, "appsrc name=in format=time caps=%q ! maskoverlay name=o ! fakesink name=sink", picture.Caps)
		frames := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) []byte {
			return modelsView(t, picture.Format, b, picture.Format.Size())
		})
		unpadded := gsttest.Capture(t, source, 0)
		meta.Write(picture.Buffer.Buffer, result, meta.All)
		p.Start(gsttest.Playing)
		for i, style := range []string{"tint", "boxes", "spotlight", "blur", "pixelate", "blackout"} {
			p.Element("o").Set("style", style)
			p.Element("in").Push(picture.Buffer)
			p.Await(style, func() bool { return frames.len() > i })

			want := gsttest.NewBuffer(t, unpadded.Bytes())
			if err := unpadded.Format.Write(want.Buffer, func(pic overlay.Picture) error {
				look, privacy := overlay.DefaultStyle(), overlay.DefaultPrivacy()
				if look.Look, privacy.Cover = overlay.Look(style), overlay.Cover(style); i < 3 {
					new(overlay.Painter).Draw(pic, result.Objects, look)
				} else {
					new(overlay.Painter).Hide(pic, result, privacy)
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(frames.all()[i], modelsView(t, unpadded.Format, want, unpadded.Format.Size())) {
				t.Errorf("%s in %s is not what the overlay draws", style, format)
			}
		}
	}
}
