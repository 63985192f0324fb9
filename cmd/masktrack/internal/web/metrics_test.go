package web

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/command"
)

func TestTheMetricsAreThoseThatTheManualLists(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| `masktrack_…` |")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed, served []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)").FindAllStringSubmatch(table, -1) {
		listed = append(listed, regexp.MustCompile(`\w+`).FindAllString(row[1], -1)...)
	}

	r := start(t, Options{}, newFake("w", "door"))
	r.with(func() {
		r.health.Drops, r.health.Stale = map[string]int64{"door": 1}, map[string]int64{"door": 1}
		r.cameras[0].State, r.cameras[0].Cause = Overloaded, "model"
		r.health.Report = command.Report{Cameras: []command.CameraReport{{Camera: "door"}}, Engines: []command.EngineReport{{Model: "\xff"}, {}}}
	})
	text := r.do("GET /metrics", "").body
	for _, m := range regexp.MustCompile(`# TYPE masktrack_(\w+) (\w+)`).FindAllStringSubmatch(text, -1) {
		if served = append(served, m[1]); strings.HasSuffix(m[1], "_total") != (m[2] == "counter") {
			t.Errorf("%s is a %s", m[1], m[2])
		}
	}
	if slices.Sort(listed); len(listed) == 0 || !slices.Equal(served, listed) {
		t.Errorf("served %v, and the manual lists %v", served, listed)
	}
	if !strings.Contains(text, "\nprocess_resident_memory_bytes ") {
		t.Errorf("the process's own metrics are missing:\n%s", text)
	}
}
