package choice

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"masktrack/engine/mask"
)

var objects = []mask.Object{
	{ID: 1, Name: "ann", Class: "person"},
	{ID: 2, Name: "person"},
	{ID: 3, Name: "1", Class: "red van"},
	{ID: 4, Name: "a, \"b\"\n<c>"},
	{ID: 5, Name: "id:1"},
	{ID: 6, Name: "cafe\u0301"},
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		"": "", " , ": "", "Person": "",
		"person": "12", "class:person": "1", "name:person": "2",
		"1": "3", "id:1": "1", "id: 01,id:6": "16", "name:id:1": "5",
		" ann , red van ": "13", "ann\ncafé": "16", "ann, \"a, \"\"b\"\"\n<c>\"": "14",
	} {
		list, err := Parse(text)
		got := ""
		for _, o := range objects {
			if list.Has(o) {
				got += fmt.Sprint(o.ID)
			}
		}
		if err != nil || got != want {
			t.Errorf("%q picks %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"id:x": "whole number", "id:0": "whole number", "a,class:": "nothing after", `a"b`: "double quotes", `"a`: "double quotes",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestUnmatched(t *testing.T) {
	list, _ := Parse("persn,ann,id:9")
	if got := list.Unmatched(objects).String(); got != `"persn", "id:9"` {
		t.Errorf("got %s", got)
	}
}

// FuzzParse checks that no text panics, and that any name can be picked by quoting it.
func FuzzParse(f *testing.F) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", "犬", ",", `"`, "\n", " ", ":", "id:", "name:", "1", "\xff"}
	for range 100 {
		text := ""
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, name string) {
		_, _ = Parse(name)
		if strings.TrimSpace(name) == "" || strings.Contains(name, "\r\n") { // CSV reads that as "\n"
			return
		}
		list, err := Parse(`"name:` + strings.ReplaceAll(name, `"`, `""`) + `"`)
		if err != nil || !list.Has(mask.Object{Name: name}) || list.Has(mask.Object{Name: name + "x", Class: name}) {
			t.Errorf("%q gives %v, %v", name, list, err)
		}
	})
}
