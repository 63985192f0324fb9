package element

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/mask"
)

// withAnalytics is whether the running GStreamer has all of GstAnalytics. TestTheMetasOnANewerGStreamer sees to it
// that these tests run on one that does.
func withAnalytics() bool { return gsttest.MinorVersion() >= 26 }

func regionsOf(b gsttest.Buffer) string {
	var lines []string
	for _, r := range b.Regions() {
		line := fmt.Sprintf("%d %s %v", r.ID(), r.Label(), r.Box())
		if own, ok := r.Param("masktrack"); ok {
			line += fmt.Sprintf(" %s %.1f", own.Text("name"), own.Float("score"))
		}
		if vaapi, ok := r.Param("roi/vaapi"); ok && vaapi.Has("delta-qp") {
			line += fmt.Sprintf(" qp%+d", vaapi.Int("delta-qp"))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func wantStandard(t *testing.T, b gsttest.Buffer, regions, analytics string) {
	t.Helper()
	if got := regionsOf(b); got != regions {
		t.Errorf("the regions are %s, want %s", got, regions)
	}
	if withAnalytics() && b.Analytics() != analytics {
		t.Errorf("the analytics are\n%s\nwant\n%s", b.Analytics(), analytics)
	}
}

const (
	knownRegions   = `1 crate (8,12)-(24,40) "box" 0.9 qp+0; 2 speck (40,40)-(41,41) speck 0.7 qp+0`
	knownAnalytics = `0 classification masktrack >1 >2 >3 >4 >5 >6 >7
1 object-tracking 1
2 object-detection crate 8,12 16x28 90% >1 >3
3 segmentation 8,12 16x28 has 448 of region 1 >2
4 object-tracking 2
5 object-detection speck 40,40 1x1 70% >4 >6
6 segmentation 40,40 1x1 has 1 of region 2 >5
7 object-tracking 4 lost
`
)

func TestMetaStandardForms(t *testing.T) {
	for standard, want := range map[meta.Standard][2]string{
		meta.All:       {knownRegions, knownAnalytics},
		meta.Regions:   {knownRegions, "absent"},
		meta.Analytics: {"", knownAnalytics},
		meta.None:      {"", "absent"},
	} {
		p := launch(t, "%s ! identity name=writer ! videoconvert ! video/x-raw,format=RGB ! fakesink name=sink", video(1))
		p.Element("writer").Pad("src").OnBuffer(func(b gsttest.Buffer) {
			meta.Write(b.Buffer, known, standard)
			wantStandard(t, b, want[0], want[1])
		})
		p.Element("sink").Pad("sink").OnBuffer(func(b gsttest.Buffer) { wantStandard(t, b, want[0], want[1]) })
		p.Run()
	}

	b := gsttest.NewBuffer(t, []byte{0})
	meta.Write(b.Buffer, mask.Frame{}, meta.All)
	wantStandard(t, b, "", "")
}

func TestMetaStandardIsTheElementsChoice(t *testing.T) {
	for property, want := range map[string]int{"": 1, "standard-meta=roi": 1, "standard-meta=none": 0} {
		p := carrying(t, known, "TRACK "+property+" "+seedBox+" ! fakesink name=sink")
		p.Element("sink").Pad("sink").OnBuffer(func(b gsttest.Buffer) {
			if got := regionsOf(b); len(b.Regions()) != want || want == 1 && !strings.HasPrefix(got, "1 a ") {
				t.Errorf("with %q the regions are %s", property, got)
			}
			if withAnalytics() && (strings.Contains(b.Analytics(), "detection a ") != (property == "") || strings.Contains(b.Analytics(), "crate")) {
				t.Errorf("with %q the analytics are %s", property, b.Analytics())
			}
		})
		p.Run()
	}
}

// detect adds what detectors might, among which the van is there in both forms.
func detect(b gsttest.Buffer) {
	van := image.Rect(2, 2, 12, 6)
	param := gstc.NewStructure("detection")
	param.SetFloat("confidence", 0.5)
	b.AddRegion(gstc.NewQuark("van"), van, 1, 0, param)
	b.AddRegion(gstc.NewQuark("face"), image.Rect(20, 20, 30, 30), 0, 0)
	b.AddAnalytics(gstc.NewQuark("detector"), []gstc.Analysis{
		{ID: 9, Label: gstc.NewQuark("van"), Confidence: 0.5, Box: van, Mask: block(van).Pix, Region: 7},
	})
}

const (
	detectedRegions   = "1 van (2,2)-(12,6); 0 face (20,20)-(30,30)"
	detectedAnalytics = `0 classification detector >1 >2 >3
1 object-tracking 9
2 object-detection van 2,2 10x4 50% >1 >3
3 segmentation 2,2 10x4 has 40 of region 7 >2
`
)

func TestMetaOfOthersIsKeptAndOursReplaced(t *testing.T) {
	b := gsttest.NewBuffer(t, []byte{0})
	meta.Write(b.Buffer, known, meta.All)
	detect(b)
	meta.Write(b.Buffer, known, meta.All)
	meta.Write(b.Buffer, mask.Frame{Objects: []mask.Object{{ID: 11, Name: "new", Score: 1, Mask: mask.New(image.Rect(0, 0, 3, 3), []byte{1, 0, 1, 0, 1, 0, 1, 0, 1})}}}, meta.All)
	wantStandard(t, b, detectedRegions+"; 11 new (0,0)-(3,3) new 1.0 qp+0", detectedAnalytics+`4 classification masktrack >5 >6 >7
5 object-tracking 11
6 object-detection new 0,0 3x3 100% >5 >7
7 segmentation 0,0 3x3 has 5 of region 1 >6
`)
	meta.Write(b.Buffer, known, meta.None)
	wantStandard(t, b, detectedRegions, detectedAnalytics)
}

func TestMetaOfOthersIsToldFromOurs(t *testing.T) {
	p := carrying(t, known, "identity name=detector ! videoscale ! video/x-raw,width=128,height=96 ! fakesink name=sink")
	want := []meta.Detection{
		{Class: "van", Confidence: 0.5, Box: image.Rect(2, 2, 12, 6)}, {Class: "face", Confidence: 1, Box: image.Rect(20, 20, 30, 30)},
	}
	p.Element("detector").Pad("src").OnBuffer(func(b gsttest.Buffer) {
		if got := meta.Foreign(b.Buffer); got != nil {
			t.Errorf("our own are read as %v", got)
		}
		detect(b)
		if withAnalytics() {
			dog := meta.Detection{Class: "dog", Confidence: 0.8, Box: image.Rect(40, 4, 50, 8)}
			b.AddClassified(dog.Box)
			want = slices.Insert(want, 1, dog)
		}
		if got := meta.Foreign(b.Buffer); !slices.Equal(got, want) {
			t.Errorf("the detections are %v, want %v", got, want)
		}
	})
	scaled := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) []meta.Detection { return meta.Foreign(b.Buffer) })
	p.Run()
	doubled := func(got, d meta.Detection) bool {
		return got.Class == d.Class && got.Box == image.Rectangle{d.Box.Min.Mul(2), d.Box.Max.Mul(2)}
	}
	if got := scaled.all()[0]; !slices.EqualFunc(got, want, doubled) {
		t.Errorf("after scaling, the detections are %v", got)
	}
}

func BenchmarkMetaWrite(b *testing.B) {
	frame := mask.Frame{Width: 1920, Height: 1080}
	for i := range 4 {
		frame.Objects = append(frame.Objects, mask.Object{ID: i + 1, Name: "courier", Mask: block(image.Rect(0, 0, 200, 500))})
	}
	for _, standard := range []meta.Standard{meta.None, meta.Regions, meta.All} {
		b.Run(string(standard), func(b *testing.B) {
			for b.Loop() {
				buffer := gstc.NewBuffer([]byte{0})
				meta.Write(buffer, frame, standard)
				buffer.Unref()
			}
		})
	}
}
