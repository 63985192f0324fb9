package choice

import (
	"fmt"
	"strings"
	"testing"

	"masktrack/engine/mask"
)

// hides plays frames, each a list of ID:NAME:CLASS, and gives the ids that are hidden on each.
func hides(t *testing.T, objects, except string, frames ...string) string {
	h := hidingOf(t, objects, except)
	var out []string
	for _, text := range frames {
		f := mask.Frame{State: mask.Tracked}
		if text == "stale" {
			f.State, text = mask.Stale, ""
		}
		for _, word := range strings.Fields(text) {
			parts := strings.Split(word, ":")
			f.Objects = append(f.Objects, mask.Object{ID: int(parts[0][0] - '0'), Name: parts[1], Class: parts[2], Mask: &mask.Mask{}})
		}
		hidden, _ := h.Choose(f)
		var ids string
		for _, o := range hidden.Objects {
			ids += fmt.Sprint(o.ID)
		}
		out = append(out, ids)
	}
	return strings.Join(out, ",")
}

func hidingOf(t *testing.T, objects, except string) *Hiding {
	in, err := Parse(objects)
	out, other := Parse(except)
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	return NewHiding(in, out)
}

func TestNoMistakeShowsAnyone(t *testing.T) {
	const both = "1:a:person 2:b:car"
	for name, c := range map[string][]string{ // objects, except, what is hidden, and the frames
		"as it is meant":             {"person", "", "1", both},
		"an exception":               {"", "b", "1", both},
		"a misspelt class":           {"preson", "", "12", both},
		"one misspelt item of two":   {"car,Person", "", "12", both},
		"an item that matches later": {"person", "", "2,1", "2:b:car", both},
		"a rename away from objects": {"a", "", "1,,1", both, "stale", "1:z:person 2:b:car"},
		"a rename into except":       {"", "host", "12,12", both, "1:host:person 2:b:car"},
		"a rename out of except":     {"", "a", "2,12", both, "1:z:person 2:b:car"},
		"an id that was dropped":     {"", "host", "1,,", "1:a:person", "", "1:host:person"},
	} {
		if got := hides(t, c[0], c[1], c[3:]...); got != c[2] {
			t.Errorf("%s: hidden are %q, want %q", name, got, c[2])
		}
	}
}

func TestAnUnsurePlaceIsHiddenUnlessOnlyWhatIsShownCanBeThere(t *testing.T) {
	f := mask.Frame{
		State:   mask.Tracked,
		Objects: []mask.Object{{ID: 1, Name: "host", Class: "person"}, {ID: 2, Name: "b", Class: "car"}},
		Unsure: []mask.Unsure{
			{Cause: mask.Changed}, {Cause: mask.Seen, Class: "person"}, {Cause: mask.Seen, Class: "car"},
			{Cause: mask.Lost, Class: "person", ID: 1}, {Cause: mask.Lost, Class: "car", ID: 2},
		},
	}
	for lists, want := range map[[2]string]string{
		{"", ""}:       "changed seenperson seencar lostperson lostcar",
		{"preson", ""}: "changed seenperson seencar lostperson lostcar",
		{"person", ""}: "changed seenperson lostperson",
		{"", "car"}:    "changed seenperson lostperson",
		{"", "host"}:   "changed seenperson seencar lostcar",
	} {
		hidden, _ := hidingOf(t, lists[0], lists[1]).Choose(f)
		var got []string
		for _, u := range hidden.Unsure {
			got = append(got, string(u.Cause)+u.Class)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("objects and except %q: got %q, want %s", lists, got, want)
		}
	}
}
