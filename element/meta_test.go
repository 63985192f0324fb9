package element

import (
	"bytes"
	"errors"
	"image"
	"reflect"
	"slices"
	"testing"
	"time"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

func block(box image.Rectangle) *mask.Mask {
	return mask.New(box, bytes.Repeat([]byte{255}, box.Dx()*box.Dy()))
}

// known is a result for video(n), with a block, a speck and a hidden object.
var known = mask.Frame{
	Camera: "door", Number: 7, PTS: time.Second, UTC: time.Unix(1e9, 5e6).UTC(), Width: 64, Height: 48,
	State: mask.Held, TrackedFrame: 6,
	Objects: []mask.Object{
		{ID: 1, Name: `"box"`, Class: "crate", Score: 0.9, Quality: 0.8, Mask: block(image.Rect(8, 12, 24, 40))},
		{ID: 2, Name: "speck", Score: 0.7, Quality: 0.1, Mask: block(image.Rect(40, 40, 41, 41))},
		{ID: 4, Name: "gone", Score: 0.1},
	},
}

// carrying builds a pipeline whose one frame carries a result.
func carrying(t *testing.T, result mask.Frame, rest string) *gsttest.Pipeline {
	p := launch(t, "%s ! identity name=writer ! %s", video(1), rest)
	p.Element("writer").Pad("src").OnBuffer(func(b gsttest.Buffer) { meta.Write(b.Buffer, result, meta.All) })
	return p
}

func TestTheMetaCarriesAWholeResult(t *testing.T) {
	for _, through := range []string{"identity", "tee ! queue", "videoconvert ! video/x-raw,format=RGB", "maskoverlay"} {
		p := carrying(t, known, through+" ! "+out("out"))
		lines := linesOf(t, p, "out")
		p.Run()
		if got := lines.all(); len(got) != 1 || !reflect.DeepEqual(got[0], known) {
			t.Errorf("through %s the result is %+v", through, got)
		}
	}
}

func TestTheMetaIsScaledWithItsPicture(t *testing.T) {
	for caps, want := range map[string]image.Rectangle{
		"width=128,height=96":                       image.Rect(16, 24, 48, 80),
		"width=16,height=12":                        image.Rect(2, 3, 6, 10),
		"width=32,height=48,pixel-aspect-ratio=2/1": image.Rect(4, 12, 12, 40),
	} {
		p := carrying(t, known, "videoscale ! video/x-raw,"+caps+" ! "+out("out"))
		lines := linesOf(t, p, "out")
		p.Run()
		got := lines.all()[0].Objects
		if !reflect.DeepEqual(got[0].Mask, block(want)) || got[1].Mask == nil || got[2].Mask != nil {
			t.Errorf("at %s the objects are %+v, and the first has %+v", caps, got, got[0].Mask)
		}
	}
}

func TestTheMetaIsDroppedWhereItWouldBeWrong(t *testing.T) {
	for _, through := range []string{
		"videocrop left=10",
		"videoflip video-direction=horiz",
		"videoflip video-direction=90r",
		"videoscale ! video/x-raw,width=64,height=64,pixel-aspect-ratio=1/1",
	} {
		p := carrying(t, known, through+" ! maskoverlay ! fakesink name=sink")
		errs := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) error {
			_, err := meta.Read(b.Buffer)
			return err
		})
		p.Run()
		if err := errs.all()[0]; !errors.Is(err, meta.ErrAbsent) {
			t.Errorf("after %s, reading the meta gives %v", through, err)
		}
	}
}

func TestAnEarlierMetaIsReplaced(t *testing.T) {
	p := carrying(t, known, "TRACK "+seedBox+" ! "+out("out"))
	counts := record(p.Element("m").Pad("src_0"), func(b gsttest.Buffer) int { return b.CountMetas(meta.Name) })
	lines := linesOf(t, p, "out")
	p.Run()
	wantObjects(t, lines, "a")
	if !slices.Equal(counts.all(), []int{1}) || !lines.all()[0].UTC.IsZero() {
		t.Errorf("there are %v metas, and utc is %v", counts.all(), lines.all()[0].UTC)
	}
}

func TestMaskencNeedsASoundMeta(t *testing.T) {
	bare := gsttest.Launch(t, "%s ! %s", video(1), out("out"))
	bare.Start(gsttest.Playing)
	wantText(t, bare.Failure(), "no GstMaskTrackMeta", "put masktrack upstream")

	short := known
	short.Objects = []mask.Object{{ID: 1, Mask: &mask.Mask{Box: image.Rect(0, 0, 9, 9), Pix: []byte{255}}}}
	damaged := carrying(t, short, out("out"))
	damaged.Start(gsttest.Playing)
	wantText(t, damaged.Failure(), "object-0", "does not fit")
}

func TestMaskoverlayDrawsOnlyWhatItShould(t *testing.T) {
	// changed returns the box round the luma samples that the overlay changes, and whether it took the memory over.
	changed := func(result mask.Frame, properties string) (box image.Rectangle, copied bool, p *gsttest.Pipeline) {
		p = carrying(t, result, "tee name=t ! queue ! fakesink t. ! queue ! maskoverlay name=o "+properties+" ! fakesink")
		in, out := p.Element("o").Pad("sink"), p.Element("o").Pad("src")
		before, after := record(in, gsttest.Buffer.Bytes), record(out, gsttest.Buffer.Bytes)
		from, to := record(in, gsttest.Buffer.Memory), record(out, gsttest.Buffer.Memory)
		p.Run()
		for i, sample := range before.all()[0][:64*48] {
			if sample != after.all()[0][i] {
				box = box.Union(image.Rect(i%64, i/64, i%64+1, i/64+1))
			}
		}
		return box, from.all()[0] != to.all()[0], p
	}
	one, hidden, misfit := known, known, known
	one.Objects, hidden.Objects, misfit.Width = known.Objects[:1], known.Objects[2:], 640

	if box, _, _ := changed(one, "names=false"); box != one.Objects[0].Mask.Box {
		t.Errorf("with no names it changes %v", box)
	}
	if box, _, _ := changed(one, "opacity=0 outline=0"); box.Empty() {
		t.Error("no name is drawn")
	}
	if box, _, _ := changed(one, "opacity=0 outline=0 names=false"); !box.Empty() {
		t.Errorf("with everything off it changes %v", box)
	}
	if box, copied, _ := changed(hidden, ""); !box.Empty() || copied {
		t.Errorf("with nothing in view it changes %v; copied: %v", box, copied)
	}
	box, _, p := changed(misfit, "")
	if !box.Empty() {
		t.Errorf("masks of another size change %v", box)
	}
	wantText(t, warnings(p), "640x48")
}
