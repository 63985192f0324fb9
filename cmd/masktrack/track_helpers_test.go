//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/cliptest"
	"masktrack/internal/proctest"
)

const (
	mp4       = cliptest.H264 + " ! mp4mux"
	boxSeed   = "--seeds=square:10,44,42,76"
	asToolKey = "MASKTRACK_TEST_AS_TOOL"
	crawlKey  = "MASKTRACK_TEST_CRAWL" // makes that tool's model take a second for each step but its first few
)

// TestMain lets a test start the tool as a process of its own, to send it signals.
func TestMain(m *testing.M) {
	if os.Getenv(asToolKey) != "" {
		if os.Getenv(crawlKey) != "" {
			var steps atomic.Int32
			enginetest.BeforeEachStep(func() {
				if steps.Add(1) > 20 {
					time.Sleep(time.Second)
				}
			})
		}
		main()
	}
	_ = flag.Set("test.parallel", "3") // those that run side by side mostly wait, for leases and for cameras
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desk runs track in an empty working folder.
type desk struct {
	t     *testing.T
	model string
	verb  string
}

func newDesk(t *testing.T) desk { return deskWith(t, enginetest.Miniature(t)) }

func deskWith(t *testing.T, model string) desk {
	t.Chdir(t.TempDir())
	return desk{t, model, "track"}
}

func (d desk) args(args []string) []string {
	if d.model == "" {
		return append([]string{d.verb}, args...)
	}
	return append([]string{d.verb, "--device=cpu", "--threads=1", "--model", d.model}, args...)
}

// track checks a run's status, and that what it prints matches a pattern.
func (d desk) track(status int, pattern string, args ...string) string {
	d.t.Helper()
	var out strings.Builder
	if got := run(d.t.Context(), d.args(args), console{&out, &out}); got != status || !regexp.MustCompile("(?s)"+pattern).MatchString(out.String()) {
		d.t.Fatalf("%s %q: status %d, want %d and %s, in:\n%s", d.verb, args, got, status, pattern, &out)
	}
	return out.String()
}

func (d desk) start(args ...string) *proctest.Process {
	self, err := os.Executable()
	must(d.t, err)
	cmd := exec.Command(self, d.args(args)...)
	cmd.Env = append(os.Environ(), asToolKey+"=1")
	return proctest.Start(d.t, cmd)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func readLines[T any](t *testing.T, path string) (values []T) {
	t.Helper()
	for line := range bytes.Lines(read(t, path)) {
		var v T
		must(t, json.Unmarshal(line, &v))
		values = append(values, v)
	}
	return values
}

func readPNG(t *testing.T, path string) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(read(t, path)))
	must(t, err)
	return img
}

func readVideo(t *testing.T, path string) (frames []*image.RGBA, times []time.Duration) {
	t.Helper()
	in, err := footage.Find(path)
	must(t, err)
	reel, err := in.Open(0)
	must(t, err)
	defer reel.Close()
	for {
		f, err := reel.Frame(t.Context(), int64(len(frames)))
		if errors.Is(err, io.EOF) {
			return frames, times
		}
		must(t, err)
		img, err := f.Image(f.Size())
		must(t, err)
		frames, times = append(frames, img), append(times, f.PTS)
	}
}

func writeCommands(t *testing.T, input string, commands ...command.Command) {
	t.Helper()
	var lines bytes.Buffer
	for _, c := range commands {
		must(t, json.NewEncoder(&lines).Encode(c))
	}
	cliptest.Write(t, input+".commands.jsonl", lines.Bytes())
}

func filled(box image.Rectangle) *mask.Mask {
	return mask.New(box, bytes.Repeat([]byte{1}, box.Dx()*box.Dy()))
}

// maskSeed gives an object a mask that is known on its frame, whatever the model.
func maskSeed(name string, box image.Rectangle, frame int64) command.Command {
	return command.Command{Op: command.Seed, Name: name, Mask: new(filled(box).RLE(cliptest.Width, cliptest.Height)), Frame: &frame}
}

// expectFiles checks all that is in a folder and not hidden.
func expectFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	var got []string
	for _, entry := range entries {
		if entry.Name() != ".masktrack" {
			got = append(got, entry.Name())
		}
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("%s has %q, want %q", folder, got, want)
	}
}
