package zones

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/street"
	"masktrack/engine/mask"
	"masktrack/internal/box"
	"masktrack/internal/mot"
)

var petsResults = flag.String("results", "", "result lines of PETS09 to count on, in place of tracking it")

const (
	petsFrames = 400
	petsLines  = "middle:384,150,384,500 east:600,150,600,450 across:100,300,700,300" // chosen before any was scored
)

func petsLabels(t *testing.T, frames int) []mot.Box {
	sequence, err := mot.Open(enginetest.Shared(t, "mot/PETS09-S2L1"))
	if err != nil {
		t.Fatal(err)
	}
	return mot.On(sequence.Labels, 0, frames)
}

// labelledCrossings counts each step of a label's bottom centre over a line. It shares no code with the rules.
func labelledCrossings(labels []mot.Box, ends [][2]float64) (in, out int64) {
	feet := map[[2]int]complex128{}
	from, to := complex(ends[0][0], ends[0][1]), complex(ends[1][0], ends[1][1])
	for _, b := range labels { // turned and scaled, so that the line runs from 0 to 1
		feet[[2]int{b.ID, b.Frame}] = (complex((b.Edges[0]+b.Edges[2])/2, b.Edges[3]) - from) / (to - from)
	}
	for key, p := range feet {
		q, ok := feet[[2]int{key[0], key[1] + 1}]
		if x := real(p) + real(q-p)*imag(p)/imag(p-q); !ok || imag(p) > 0 == (imag(q) > 0) || x < 0 || x > 1 {
			continue
		}
		if imag(q) > 0 {
			in++
		} else {
			out++
		}
	}
	return in, out
}

// countLines returns, for each line, what the rules count on the frames and what the labels give.
func countLines(t *testing.T, frames []mask.Frame, labels []mot.Box, text string) (got, want []mask.Line) {
	s := newScene(t, Source{Lines: text})
	for _, f := range frames {
		s.Step(f)
	}
	got = s.end().Counts().Lines
	for _, l := range got {
		l.In, l.Out = labelledCrossings(labels, l.Points)
		want = append(want, l)
	}
	return got, want
}

// miscount is by how much the worse of a line's two counts is off.
func miscount(got, want mask.Line) int64 {
	return max(got.In-want.In, want.In-got.In, got.Out-want.Out, want.Out-got.Out)
}

// scoreCrossings returns the counts of the three lines, and logs them with a score over many more.
func scoreCrossings(t *testing.T, frames []mask.Frame) (got, want []mask.Line) {
	labels := petsLabels(t, len(frames))
	got, want = countLines(t, frames, labels, petsLines)
	for i, l := range got {
		t.Logf("%s: %d in and %d out; the labels have %d and %d", l.Name, l.In, l.Out, want[i].In, want[i].Out)
	}

	// Lines of 100 to 400 pixels at any angle, whose middles are anywhere below the far edge of the road.
	random := rand.New(rand.NewPCG(1, 2))
	var linesOffBy [3]int
	var counted, labelled int64
	for range 5 {
		text := ""
		for i := range MaxShapes {
			x, y, half := random.Float64()*street.Width, 150+random.Float64()*(street.Height-150), 50+150*random.Float64()
			sin, cos := math.Sincos(random.Float64() * math.Pi)
			text += fmt.Sprintf(" %d:%.1f,%.1f,%.1f,%.1f", i, x-half*cos, y-half*sin, x+half*cos, y+half*sin)
		}
		got, want := countLines(t, frames, labels, text)
		for i, l := range want {
			if wrong := miscount(got[i], l); l.In+l.Out+wrong > 0 {
				linesOffBy[min(wrong, 2)]++
				counted, labelled = counted+got[i].In+got[i].Out, labelled+l.In+l.Out
			}
		}
	}
	t.Logf("random lines with any crossing that are off by 0, 1 and more: %v; %d crossings, where the labels have %d", linesOffBy, counted, labelled)
	return got, want
}

func TestCrossingsOfPETSByItsLabels(t *testing.T) {
	frames, picture := make([]mask.Frame, petsFrames), image.Rect(0, 0, street.Width, street.Height)
	for n := range frames {
		frames[n] = mask.Frame{
			Number: int64(n), TrackedFrame: int64(n), PTS: time.Duration(n) * time.Second / street.Rate,
			Width: street.Width, Height: street.Height, State: mask.Tracked,
		}
	}
	for _, b := range petsLabels(t, petsFrames) {
		frames[b.Frame].Objects = append(frames[b.Frame].Objects, mask.Object{ID: b.ID, Mask: block(box.Round(b.Edges).Intersect(picture))})
	}
	// Two people step over the east line and back, by 4 and by 20 pixels. That is within the margin of a filled box.
	got, want := scoreCrossings(t, frames)
	want[1].In, want[1].Out = want[1].In-2, want[1].Out-2
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the counts are %v, want %v", got, want)
	}
}

func TestCrossingsOfPETSOnRealWeights(t *testing.T) {
	path := *petsResults
	if path == "" {
		enginetest.NeedLong(t)
		root, folder := enginetest.Root(t), t.TempDir()
		track := exec.CommandContext(t.Context(), filepath.Join(root, "build", "masktrack"), "track", "--follow=person",
			fmt.Sprint("--frames=", petsFrames), "--output", folder, filepath.Join(root, ".deps", "clips", "vtest.avi"))
		if out, err := track.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		path = filepath.Join(folder, "vtest.jsonl")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var frames []mask.Frame
	for line := range bytes.Lines(text) {
		var f mask.Frame
		if err := f.UnmarshalJSON(line); err != nil {
			t.Fatal(err)
		}
		frames = append(frames, f)
	}
	got, want := scoreCrossings(t, frames)
	for i, l := range got {
		if miscount(l, want[i]) > 1 {
			t.Errorf("%s is not within one", l.Name)
		}
	}
}
