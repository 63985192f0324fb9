package pipelines_test

import (
	"bytes"
	"encoding/json"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
	"masktrack/internal/xtest"
)

// The test pattern's size, and a seed on its square.
const (
	width, height = 320, 240
	squareSeed    = "square:128,96,192,144"
)

// A live is a running example or pipeline.
type live struct {
	*proctest.Process
	t      *testing.T
	stdout string // the file that it goes to
}

// start runs a program against the plugin in build/.
func start(t *testing.T, program string, args ...string) live {
	t.Helper()
	usePlugin(t)
	t.Setenv("GST_PLUGIN_FEATURE_RANK", "ximagesink:MAX") // for autovideosink
	stdout, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	cmd := exec.Command(program, args...)
	cmd.Stdout = stdout
	return live{proctest.Start(t, cmd), t, stdout.Name()}
}

// cheaply appends masktrack's properties for the real model at a cheap setting. Masks and commands may be old, so
// that a loaded machine only makes the tests slower.
func cheaply(t *testing.T, args ...string) []string {
	return append(args, "model="+enginetest.RealModel(t), "device=cpu", "search=near", "input-size=320", "max-objects=8",
		"max-age=60000", "history=60000")
}

func (l live) printed() string {
	text, err := os.ReadFile(l.stdout)
	if err != nil {
		l.t.Fatal(err)
	}
	return string(text)
}

// linesSoFar reads the whole lines of a file that is still being written, or is yet to be.
func linesSoFar[T any](t *testing.T, path string) (values []T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		values = append(values, v)
	}
	return values
}

// followsSquare reports whether a frame's one object is the test pattern's square, wherever that has swayed to.
func followsSquare(f mask.Frame) bool {
	if len(f.Objects) != 1 || f.Objects[0].Mask == nil {
		return false
	}
	const side = rtsptest.Side
	m := f.Objects[0].Mask
	square := image.Rect(-side/2, -side/2, side/2, side/2).Add(image.Pt(int(m.Centroid[0]+0.5), height/2))
	return image.Pt(width/2, height/2).In(square) && mask.IoU(m, mask.New(square, bytes.Repeat([]byte{1}, side*side))) > 0.8
}

// timesTracked counts the frames whose objects these frames carry.
func timesTracked(frames []mask.Frame) int {
	var tracked []int64
	for _, f := range frames {
		if len(f.Objects) > 0 {
			tracked = append(tracked, f.TrackedFrame)
		}
	}
	return len(slices.Compact(tracked))
}

// A look is what the middle of the test pattern looks like on the screen.
type look string

const (
	blank   look = "blank"
	plain   look = "plain"   // orange
	painted look = "painted" // tinted with the first object's red
	other   look = "something else"
)

func lookAt(screen *xtest.Screen, at image.Point) look {
	switch c := screen.Screenshot().RGBAAt(at.X, at.Y); {
	case max(c.R, c.G, c.B) < 10:
		return blank
	case c.R < 220 || c.B > 40:
		return other
	case c.G > 110 && c.G < 150:
		return plain
	case c.G > 60 && c.G < 100:
		return painted
	}
	return other
}

func (l live) awaitLook(screen *xtest.Screen, at image.Point, want look) {
	l.t.Helper()
	l.Await("the square at "+at.String()+" to be "+string(want), func() bool { return lookAt(screen, at) == want })
}
