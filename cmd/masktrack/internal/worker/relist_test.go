package worker

import (
	"fmt"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/zones"
)

func TestTheConfigFileChangesOnlyTheZonesThatChangedInIt(t *testing.T) {
	layout := func(text string) (l zones.Layout) { // "a1" is line a, at a tenth of the width
		for word := range strings.FieldsSeq(text) {
			x := float64(word[1]-'0') / 10
			l.Lines = append(l.Lines, zones.Shape{Name: word[:1], Points: [][2]float64{{x, 0}, {x, 1}}})
		}
		return l
	}
	s := openSite(t)
	a, err := site.ParseAddress("rtsp://cam.example/live")
	must(t, err)
	for _, step := range []struct{ drawn, listed, want string }{
		{"", "a1 b1 c1 d1", "a1 b1 c1 d1"},
		{"a2 c1 d1 e1", "a1 b1 c1 d1", "a2 c1 d1 e1"},
		{"", "a1 b1 c3 f1", "a2 e1 c3 f1"},
		{"", "", "e1"},
	} {
		if step.drawn != "" {
			must(t, s.UpdateCamera(t.Context(), "door", func(c *site.Camera) { c.Layout = layout(step.drawn) }))
		}
		must(t, Enlist(t.Context(), s, []Listed{{Camera: site.Camera{Name: "door", Address: a, Layout: layout(step.listed)}}}))
		if got := s.Cameras()[0].Layout; fmt.Sprint(got) != fmt.Sprint(layout(step.want)) {
			t.Errorf("%+v: got %s", step, layoutText(got))
		}
	}
}
