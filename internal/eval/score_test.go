package eval

import (
	"bytes"
	"image"
	"math"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func block(x0, y0, x1, y1 int) *mask.Mask {
	return mask.New(image.Rect(x0, y0, x1, y1), bytes.Repeat([]byte{1}, (x1-x0)*(y1-y0)))
}

func TestBoundaryF(t *testing.T) {
	size := image.Pt(200, 100) // for a tolerance of 2 pixels
	for name, c := range map[string]struct {
		a, b *mask.Mask
		want float64
	}{
		"both empty":                   {nil, nil, 1},
		"one empty":                    {block(5, 5, 9, 9), nil, 0},
		"a full frame has no outline":  {block(0, 0, 200, 100), nil, 1},
		"at the tolerance":             {block(0, 0, 50, 100), block(0, 0, 52, 100), 1},
		"beyond it":                    {block(0, 0, 50, 100), block(0, 0, 53, 100), 0},
		"one of two sides":             {block(50, 0, 200, 100), block(50, 0, 90, 100), 2.0 / 3},
		"the two sides of one outline": {block(0, 0, 200, 40), block(0, 40, 200, 100), 1},
	} {
		if got := boundaryF(c.a, c.b, size); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// The wanted figures are those of the NumPy scorer that comes with the reference results.
func TestScoresAgreeWithTheReferenceScorer(t *testing.T) {
	want := map[string][2]float64{
		"blackswan 1":      {0.954433, 0.976909},
		"horsejump-high 1": {0.799269, 0.908844},
		"horsejump-high 2": {0.756771, 0.945834},
		"kite-surf 1":      {0.222759, 0.814991},
		"kite-surf 2":      {0.270957, 0.448584},
		"kite-surf 3":      {0.665944, 0.886657},
		"libby 1":          {0.877784, 0.981795},
		"scooter-black 1":  {0.808112, 0.946275},
		"scooter-black 2":  {0.808193, 0.743989},
	}
	sequences, err := Find(enginetest.Shared(t, "davis"), nil)
	must(t, err)
	var report Report
	for _, s := range sequences {
		var scores *tally
		for n, found := range enginetest.ReadObjects(t, enginetest.Shared(t, "reference/512-mask/"+s.Name+".jsonl")) {
			truth, err := s.Labels(n)
			must(t, err)
			if n == 0 {
				scores = newTally(s.Name, truth)
			} else if s.scored(n) {
				scores.add(found, truth)
			}
		}
		report.Objects = append(report.Objects, scores.scores...)
	}
	for _, s := range report.Objects {
		if w := want[s.Name()]; math.Abs(s.J-w[0]) > 1e-6 || math.Abs(s.F-w[1]) > 1e-6 {
			t.Errorf("got %+v, want %v", s, w)
		}
	}
	if report.average([]string{"kite-surf 2"}); len(report.Objects) != len(want) || math.Abs(report.JF-0.8186) > 1e-4 {
		t.Errorf("got a J&F of %v over %d objects", report.JF, len(report.Objects))
	}
}
