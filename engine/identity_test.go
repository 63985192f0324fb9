package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestASeedMayBringItsIDAndLaterIDsNeverRepeatIt(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("door")
	seed := func(fields string) string { return `{"op":"seed","box":[8,8,40,30]` + fields + `}` }
	r := track(t, c, frame(t, 0, 0,
		seed(`,"id":7,"name":"a","class":"dog"`), seed(`,"id":3,"class":"cat"`), seed(``),
		`{"op":"reserve","id":20}`, `{"op":"reserve","id":2}`, seed(`,"name":"b"`), seed(`,"id":7`),
		seed(`,"id":7,"name":"c"`), seed(`,"id":9,"name":"a"`)))
	var got []string
	for _, o := range r.Frame.Objects {
		got = append(got, fmt.Sprint(o.ID, ":", o.Name, ":", o.Class))
	}
	for _, e := range r.Events {
		if e.Error != "" {
			got = append(got, e.Error)
		}
	}
	want := `3:cat-3:cat 7:a:dog 8:object-8: 21:b: test line 8: id 7 belongs to "a" test line 9: "a" has id 7, not 9`
	if got := strings.Join(got, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFinderNames(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "{builtin  }",
		"builtin:owlvit-base":                "{builtin owlvit-base }",
		"onnx:/a b/c:d@http.onnx":            "{onnx /a b/c:d@http.onnx }",
		"onnx":                               "needs a file",
		"builtin:yolo":                       "has no model",
		"kosmos2@http://127.0.0.1:1/x":       "{kosmos2  http://127.0.0.1:1/x}",
		"openai:a/b:7b@2@https://127.0.0.1/": "{openai a/b:7b@2 https://127.0.0.1/}",
		"openai@http://127.0.0.1":            "needs a model's name",
		"seedx:big@http://127.0.0.1":         "takes no model's name",
		"seedx@127.0.0.1:1":                  "needs its server's address",
		"builtin@http://127.0.0.1":           "takes no address",
		"http://secret@127.0.0.1":            `finder "http" is unknown`,
	} {
		n, err := parseFinder(text)
		got := fmt.Sprint(n)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
