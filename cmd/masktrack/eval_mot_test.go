package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
)

// The figures are TrackEval's, from testdata/mot/scores.json.
func TestEvalScoresBoxes(t *testing.T) {
	short := filepath.Join(t.TempDir(), "short.jsonl")
	if err := os.WriteFile(short, []byte(`{"type":"frame","frame":0,"objects":[]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(enginetest.Root(t), "testdata", "mot"))
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{". --tracks tracks", 0, `ids\nmixed +30 +28.1 +34.4 +5.7 +19 +14 +49 +15\nwalkers +30 +41.5 .*\nall +60 +36.6 +47.4 +31.0 +38 +50 +86 +31\n$`},
		{"walkers --tracks tracks/walkers.txt --json", 0, `^\{"sequences":\[\{"name":"walkers","frames":30,"hota":41.48698.*"all":.*\}\n$`},
		{". --sequences mixed --tracks tracks/mixed.txt", 0, `ids\nmixed +30 +28.1 .*\n$`},
		{"walkers --tracks SHORT", 1, `1 frames were tracked, and 30 are labelled: .* --frames 1\n`},
		{"walkers --tracks SHORT --frames 1", 0, `walkers +1 +0.0 +0.0 +0.0 +0 +1 +0 +0\n`},
		{".", 2, `either --tracks to score, or --follow`},
		{". --tracks tracks --follow person", 2, `either --tracks`},
		{". --tracks tracks --input-size 320", 2, `--input-size does not go with --tracks`},
		{". --follow person --every 2", 2, `--every does not go with the MOTChallenge layout`},
		{"tracks --follow person", 2, `--follow does not go with tracks, which has no gt/gt.txt`},
		{". --tracks tracks/mixed.txt", 1, `only one sequence, and there are 2`},
		{". --tracks .", 1, `either mixed.jsonl or mixed.txt`},
		{". --tracks tracks --sequences riders", 1, `no sequence "riders"`},
		{". --follow person", 1, `mixed has no folder of frames .*img1: give its --video`},
	} {
		var out strings.Builder
		status := run(t.Context(), strings.Fields("eval "+strings.ReplaceAll(c.line, "SHORT", short)), console{&out, &out})
		if status != c.status || !regexp.MustCompile(c.want).MatchString(out.String()) {
			t.Errorf("masktrack eval %s: status %d, want %d and %s, in:\n%s", c.line, status, c.status, c.want, &out)
		}
	}
}
