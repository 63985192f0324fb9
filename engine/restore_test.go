package engine

import (
	"fmt"
	"strings"
	"testing"

	"masktrack/engine/command"
)

func TestSeedsRestoreIdsAndClasses(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("a")
	seed := func(fields string) string { return `{"op":"seed","box":[8,8,40,30],` + fields + `}` }
	r := track(t, c, frame(t, 0, 0,
		`{"op":"reserve","id":41}`,
		seed(`"id":37,"name":"person-37","class":"person","followed":true`),
		seed(`"id":5,"name":"van"`),
		seed(`"class":"dog"`),
		seed(`"id":37,"name":"other"`),
		seed(`"id":6,"name":"van"`),
	))
	var got []string
	for _, e := range r.Events {
		if e.Type == command.Reply && !e.OK {
			got = append(got, e.Error[strings.LastIndex(e.Error, ": ")+2:])
		}
	}
	for i, o := range r.Frame.Objects {
		got = append(got, fmt.Sprintf("%d %s %q %v", o.ID, o.Name, o.Class, c.objects[i].tie.Followed))
	}
	want := `id 37 belongs to "person-37"; "van" has id 5, not 6; 5 van "" false; 37 person-37 "person" true; 42 dog-42 "dog" false`
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
