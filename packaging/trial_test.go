// Package packaging_test installs masktrack as users do, and holds the element reference to the built plugin.
package packaging_test

import (
	"encoding/json"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/engine"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// run runs a program in a folder, and returns its standard output.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// need skips the test for want of something, or fails it in CI.
func need(t *testing.T, what string, have bool) {
	t.Helper()
	if have {
		return
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("SKIPPED for want of %s", what)
}

const (
	frames    = 2
	trialHome = "/var/lib/masktrack-trial" // as sandbox.sh makes it
)

// The README's seed is a box round this square.
var square = image.Rect(310, 385, 410, 465)

// tryReadme has root run a script on a private copy of this system, and then has an ordinary user run the README's
// first pipeline, with the checkout gone. It returns what the tool's doctor tells that user.
func tryReadme(t *testing.T, install string) (doctor string) {
	t.Helper()
	need(t, "root, to install on a private copy of this system", os.Geteuid() == 0)
	root, work := enginetest.Root(t), t.TempDir()
	pipeline := regexp.MustCompile(`(?ms)^gst-launch-1\.0 .*?[^\\]$`).FindString(read(t, root, "README.md"))

	model, err := engine.Pull(t.Context(), enginetest.RealModel(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, inCache, _ := strings.Cut(filepath.Dir(model), "/masktrack/models/")
	models := filepath.Join("cache", "masktrack", "models", inCache)
	run(t, work, "mkdir", "-p", "files", models)
	run(t, work, "cp", "--recursive", model, models)
	run(t, work, "gst-launch-1.0", strings.Fields("videotestsrc num-buffers=2 pattern=red ! video/x-raw,width=100,height=80"+
		" ! videobox left=-310 top=-385 right=-444 bottom=-15 ! video/x-raw,format=I420"+
		" ! x264enc ! mp4mux ! filesink location=files/in.mp4")...)

	run(t, work, "unshare", "--mount", "--net", filepath.Join(root, "packaging/testdata/sandbox.sh"), work, root,
		install, pipeline+"\nmasktrack doctor >doctor.txt")

	lines := strings.Split(strings.TrimSpace(read(t, work, "files/masks.jsonl")), "\n")
	if len(lines) != frames {
		t.Fatalf("%d result lines, want %d", len(lines), frames)
	}
	want := mask.New(square, []byte(strings.Repeat("x", square.Dx()*square.Dy())))
	for _, line := range lines {
		var f mask.Frame
		if err := json.Unmarshal([]byte(line), &f); err != nil {
			t.Fatal(err)
		}
		if len(f.Objects) != 1 || mask.IoU(f.Objects[0].Mask, want) < 0.9 {
			t.Errorf("the square %v was not found: %s", square, line)
		}
	}
	return read(t, work, "files/doctor.txt")
}

func wantText(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, got)
		}
	}
}
