package mot

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"masktrack/engine/enginetest"
)

// samples are what testdata/mot.py writes.
const samples = "../../testdata/mot"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type figures struct {
	HOTA, IDF1, MOTA             float64
	Switches, Missed, False, IDs int
}

func expect(t *testing.T, what string, s Score, want figures) {
	t.Helper()
	got := figures{s.HOTA(), s.IDF1(), s.MOTA(), s.Switches, s.Missed(), s.False(), s.IDs}
	if math.Abs(got.HOTA-want.HOTA)+math.Abs(got.IDF1-want.IDF1)+math.Abs(got.MOTA-want.MOTA) < 1e-9 {
		got.HOTA, got.IDF1, got.MOTA = want.HOTA, want.IDF1, want.MOTA
	}
	if got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestScoresAreTrackEvals(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(samples, "scores.json"))
	must(t, err)
	var want map[string]figures
	must(t, json.Unmarshal(data, &want))
	var all Score
	for _, folder := range Folders(samples) {
		s, err := Open(folder)
		must(t, err)
		tracks, _, err := ReadTracks(filepath.Join(samples, "tracks", s.Name+".txt"))
		must(t, err)
		score := Compare(s.Labels, tracks)
		expect(t, s.Name, score, want[s.Name])
		all.Add(score)
	}
	expect(t, "all", all, want["all"])
}

// The figures are those of ../shared/reference/mot.py for the same boxes.
func TestSpoiledLabelsOfPETSScoreAsInTheReference(t *testing.T) {
	s, err := Open(enginetest.Shared(t, "mot/PETS09-S2L1"))
	must(t, err)
	var tracks []Box
	for _, b := range s.Labels {
		dx, dy, e := float64((7*b.Frame+5*b.ID)%23-11)*0.83, float64((3*b.Frame+b.ID)%13-6)*1.7, b.Edges
		if (b.Frame+3*b.ID)%17 != 0 {
			id := b.ID + 100*((b.Frame+11*b.ID)/90)
			tracks = append(tracks, Box{Frame: b.Frame, ID: id, Edges: [4]float64{e[0] + dx, e[1] + dy, e[2] + dx, e[3] + dy}})
		}
	}
	expect(t, "spoiled", Compare(s.Labels, tracks), figures{31.68172492357675, 28.768006880240808, 55.55091819699499, 30, 588, 447, 36})
	expect(t, "themselves", Compare(s.Labels, s.Labels), figures{HOTA: 100, IDF1: 100, MOTA: 100, IDs: Compare(nil, s.Labels).IDs})
	expect(t, "no tracks", Compare(s.Labels, nil), figures{Missed: len(s.Labels)})
}

func TestNoAssignmentGainsMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		rows, columns := random.IntN(6), random.IntN(6)
		var gains [6][6]int
		for i := range 36 {
			gains[i/6][i%6] = max(random.IntN(9)-3, 0)
		}
		var best func(row, taken int) int
		best = func(row, taken int) int {
			if row == rows {
				return 0
			}
			most := best(row+1, taken)
			for column := range columns {
				if taken>>column&1 == 0 {
					most = max(most, gains[row][column]+best(row+1, taken|1<<column))
				}
			}
			return most
		}
		sum, used := 0, map[int]bool{}
		pairs := assign(rows, columns, func(row, column int) float64 { return float64(gains[row][column]) })
		for _, p := range pairs {
			sum, used[p.row], used[-1-p.column] = sum+gains[p.row][p.column], true, true
		}
		if sum != best(0, 0) || len(used) != 2*len(pairs) {
			t.Fatalf("%v gains %d of %d, in the first %d×%d of %v", pairs, sum, best(0, 0), rows, columns, gains)
		}
	}
}
