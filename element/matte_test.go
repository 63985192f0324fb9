package element

import (
	"encoding/binary"
	"image"
	"maps"
	"reflect"
	"slices"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

// levels counts the pixels of each level in a matte, and returns the warnings too.
func levels(t *testing.T, result mask.Frame, filters, format string) (counts map[int]int, warned string) {
	p := carrying(t, result, filters+" ! video/x-raw,format="+format+" ! fakesink name=sink")
	frames := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Bytes)
	p.Run()
	counts = map[int]int{}
	for pix := frames.all()[0]; len(pix) > 0; pix = pix[1:] {
		switch format {
		case "GRAY8":
			counts[int(pix[0])]++
		case "GRAY16_LE":
			counts[int(binary.LittleEndian.Uint16(pix))]++
			pix = pix[1:]
		default:
			counts[int(binary.BigEndian.Uint16(pix))]++
			pix = pix[1:]
		}
	}
	return counts, warnings(p)
}

func TestMatteLevels(t *testing.T) {
	const all = 64 * 48
	nested := func(inner, outer int) mask.Frame { // 16 pixels within 400
		return sceneWith(func(f *mask.Frame) {
			f.Objects = []mask.Object{
				{ID: inner, Mask: block(image.Rect(4, 4, 8, 8))}, {ID: outer, Mask: block(image.Rect(0, 0, 20, 20))},
			}
		})
	}
	stale := sceneWith(func(f *mask.Frame) { f.State, f.Objects = mask.Stale, nil })
	for _, test := range []struct {
		result          mask.Frame
		filters, format string
		want            map[int]int
		warning         string
	}{
		{scene, "maskmatte", "GRAY8", map[int]int{0: all - 448, 255: 448}, ""},
		{scene, "maskmatte objects=person except=ann", "GRAY16_LE", map[int]int{0: all - 128, 65535: 128}, ""},
		{scene, "maskmatte mode=ids", "GRAY8", map[int]int{0: all - 448, 1: 128, 2: 128, 3: 192}, ""},
		{nested(254, 255), "maskmatte mode=ids", "GRAY8", map[int]int{0: all - 400, 254: 16, 1: 384}, ""},
		{nested(2, 256), "maskmatte mode=ids", "GRAY8", map[int]int{0: all - 400, 2: 400}, "objects 2 and 256 both have level 2"},
		{nested(2, 256), "maskmatte mode=ids", "GRAY16_BE", map[int]int{0: all - 400, 2: 16, 256: 384}, ""},
		{nested(65534, 65535), "maskmatte mode=ids", "GRAY16_LE", map[int]int{0: all - 400, 65534: 16, 1: 384}, ""},
		{stale, "maskmatte", "GRAY8", map[int]int{255: all}, ""},
		{stale, "maskmatte mode=ids", "GRAY16_LE", map[int]int{65535: all}, ""},
		{stale, "maskmatte fail-closed=false", "GRAY8", map[int]int{0: all}, ""},
		{scene, "videoflip video-direction=horiz ! maskmatte", "GRAY8", map[int]int{255: all}, "no GstMaskTrackMeta"},
		{sceneWith(func(f *mask.Frame) { f.Width = 640 }), "maskmatte", "GRAY8", map[int]int{255: all}, "640x48"},
	} {
		got, warned := levels(t, test.result, test.filters, test.format)
		if !maps.Equal(got, test.want) || (warned == "") != (test.warning == "") {
			t.Errorf("%s in %s: levels %v, want %v; warnings: %q", test.filters, test.format, got, test.want, warned)
		}
		wantText(t, warned, test.warning)
	}
}

func TestAMatteKeepsItsFramesTimesAndResult(t *testing.T) {
	p := carrying(t, known, "maskmatte name=matte ! "+out("out"))
	in := record(p.Element("matte").Pad("sink"), gsttest.Buffer.Times)
	made := record(p.Element("matte").Pad("src"), gsttest.Buffer.Times)
	lines := linesOf(t, p, "out")
	p.Run()
	if !slices.Equal(in.all(), made.all()) || !reflect.DeepEqual(lines.all(), []mask.Frame{known}) {
		t.Errorf("times %v became %v, and the result is %+v", in.all(), made.all(), lines.all())
	}
}

func TestAMatteFollowsChangesOnEitherSide(t *testing.T) {
	p := launch(t, "videotestsrc ! video/x-raw,format=v210,height=3 ! maskmatte name=matte ! "+
		"capsfilter name=want caps=video/x-raw,width=5 ! fakesink name=sink")
	sizes := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) int { return len(b.Bytes()) })
	await := func(size int) {
		p.Await("a new size", func() bool { return slices.Contains(sizes.all(), size) })
	}
	p.Start(gsttest.Playing)
	await(3 * 8)
	p.Element("want").Set("caps", "video/x-raw,width=5,format=GRAY16_LE")
	await(3 * 12)
	p.Element("want").Set("caps", "video/x-raw,width=10,format=GRAY16_LE")
	await(3 * 20)
}

// This is the manual's pipeline. The odd width gives the matte padded rows.
func TestAMatteCutsObjectsOutWithStockElements(t *testing.T) {
	const caps = "video/x-raw,width=66,height=48,framerate=10/1,format="
	p := launch(t, "videotestsrc num-buffers=3 pattern=red ! %sI420 ! identity name=writer ! tee name=t "+
		"t. ! queue ! alphacombine name=cut "+
		"t. ! queue ! maskmatte objects=van ! cut.alpha "+
		"videotestsrc num-buffers=3 pattern=blue ! %[1]sRGBA ! mix.sink_0 "+
		"cut. ! mix.sink_1 compositor name=mix sink_1::zorder=2 ! %[1]sRGBA ! fakesink name=sink", caps)
	p.Element("writer").Pad("src").OnBuffer(func(b gsttest.Buffer) {
		meta.Write(b.Buffer, sceneWith(func(f *mask.Frame) { f.Width = 66 }), meta.All)
	})
	frames := record(p.Element("sink").Pad("sink"), gsttest.Buffer.Bytes)
	p.Run()
	if frames.len() != 3 {
		t.Fatalf("got %d frames", frames.len())
	}
	for _, pix := range frames.all()[:2] { // on 1.28 alphacombine loses the last frame, whatever makes its alpha
		for i := range 66 * 48 {
			at, want := image.Pt(i%66, i/66), []byte{0, 0, 255, 255}
			if at.In(scene.Objects[2].Mask.Box) {
				want = []byte{255, 0, 0, 255}
			}
			if got := pix[4*i:][:4]; distance(got, want) > 4 {
				t.Fatalf("%v is %v, want %v", at, got, want)
			}
		}
	}
}
