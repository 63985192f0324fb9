package element

import (
	"strings"
	"testing"
	"time"

	"masktrack/element/internal/caps"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
)

// encoded returns the one buffer that maskenc makes of a file's frame, and its caps.
func encoded(t *testing.T, rest string) (text, caps string) {
	t.Helper()
	filmed := known
	filmed.UTC = time.Time{}
	p := carrying(t, filmed, rest+" ! fakesink name=sink")
	sink := p.Element("sink").Pad("sink")
	sink.OnBuffer(func(b gsttest.Buffer) { text, caps = text+string(b.Bytes()), sink.Get("caps") })
	p.Run()
	if strings.Index(text, "\n") != len(text)-1 {
		t.Errorf("%q is not one line", text)
	}
	return text, caps
}

func TestMaskencWritesWhatDownstreamAsksFor(t *testing.T) {
	for downstream, want := range map[string][2]string{
		"identity":                      {caps.JSON, `{"type":"frame"`},
		caps.Scene + ";" + caps.JSON:    {caps.JSON, `{"type":"frame"`},
		caps.Scene:                      {caps.Scene, `mt:Name="&#34;box&#34;"`},
		caps.Scene + ",encoding=utf8":   {"utf8", "<tt:Polygon>"},
		"queue ! queue ! " + caps.Scene: {caps.Scene, "<tt:MetadataStream "},
	} {
		text, caps := encoded(t, "maskenc ! "+downstream)
		wantText(t, caps, want[0])
		wantText(t, text, want[1])
	}
}

func TestMaskencFollowsAChangeDownstream(t *testing.T) {
	p := carrying(t, known, "imagefreeze num-buffers=3 ! maskenc ! capsfilter name=ask caps-change-mode=delayed caps="+caps.JSON+" ! fakesink name=sink")
	ask := p.Element("ask")
	firsts := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) byte {
		ask.Set("caps", caps.Scene)
		return b.Bytes()[0]
	})
	p.Run()
	if got := string(firsts.all()); got != "{<<" {
		t.Errorf("the buffers start with %s", got)
	}
}

func TestMaskencCountsFromTheStartTime(t *testing.T) {
	for _, start := range []string{"2026-01-02T03:04:05.5Z", "2026-01-02t05:04:05.5+02:00", `" 2026-01-02 03:04:05.500z"`} {
		text, _ := encoded(t, "maskenc start-time="+start+" ! "+caps.Scene)
		wantText(t, text, `UtcTime="2026-01-02T03:04:06.500Z"`)
	}
	for _, start := range []string{"noon", "2026-01-02T03:04:05"} {
		p := carrying(t, known, "maskenc start-time="+start+" ! fakesink")
		if p.SetState(gsttest.Playing) {
			t.Errorf("it starts with %s", start)
		}
		wantText(t, p.Failure(), "start-time", start, "with a zone")
	}
}

func TestMaskencCanLeaveTheMasksOut(t *testing.T) {
	line, _ := encoded(t, "maskenc masks=false")
	wantText(t, line, `"visible":true,"score":0.9,"quality":0.8,"box":[8,12,24,40],"centroid":[16,26],"area":448,"mask":null}`)
	if scene, _ := encoded(t, "maskenc masks=false ! "+caps.Scene); strings.Contains(scene, "Polygon") || !strings.Contains(scene, "BoundingBox") {
		t.Errorf("the scene is %s", scene)
	}

	b := gsttest.NewBuffer(t, []byte{0})
	meta.Write(b.Buffer, known.WithoutMasks(), meta.All)
	if f, err := meta.Read(b.Buffer); err != nil || !f.Objects[0].BoxOnly || withAnalytics() && strings.Contains(b.Analytics(), "segmentation") {
		t.Errorf("a box is passed off as a mask: %+v, %v", f, err)
	}
}
