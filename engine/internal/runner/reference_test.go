package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/sam2"
)

// A reference is what testdata/reference.py or family.py recorded of one model.
type reference struct {
	Config json.RawMessage // of a model with random weights
	Stride int
	Cases  []struct {
		Size   int
		Kind   string
		Points [][3]float64
		Frames []struct {
			Shown  bool
			Stages map[string][]float32
		}
	}
}

func readReference(t *testing.T, name string) (r reference) {
	text, err := os.ReadFile(filepath.Join(enginetest.Root(t), "testdata", name+".json"))
	must(t, err)
	must(t, json.Unmarshal(text, &r))
	if len(r.Cases) == 0 {
		t.Fatal("the reference has no cases")
	}
	return r
}

func TestGraphsAgreeWithTransformers(t *testing.T) {
	readReference(t, "reference").check(t, realModel(t), ort.Provider{}, sam2.MaxSize)
}

func TestFusedGraphsAgreeWithTransformers(t *testing.T) {
	largest := 256
	if enginetest.Long() {
		largest = sam2.MaxSize
	}
	readReference(t, "reference").checkWith(t, realModel(t), ort.Provider{}, largest, Fused)
}

// check runs the cases up to an input size. They are whole tracks, so each stage is also fed the errors of all before it.
func (reference reference) check(t *testing.T, model *sam2.Model, provider ort.Provider, largest int) {
	reference.checkWith(t, model, provider, largest, CPUPlan().Rungs)
}

func (reference reference) checkWith(t *testing.T, model *sam2.Model, provider ort.Provider, largest int, rungs Rungs) {
	for _, c := range reference.Cases {
		if c.Size > largest {
			continue
		}
		t.Run(fmt.Sprint(c.Kind, "-", c.Size), func(t *testing.T) {
			o := options(CPUPlan(), c.Size)
			o.Provider, o.Plan.Rungs = provider, rungs
			r := opened(t, model, o)
			var prompt Prompt
			for _, p := range c.Points {
				prompt.Points = append(prompt.Points, sam2.Point{X: p[0], Y: p[1], Label: sam2.Label(p[2])})
			}
			if c.Kind == "mask" {
				prompt.Drawn = discMask(c.Size, 0)
			}
			target := Target{&Object{Slot: 3}, wholeView(r), 2}
			worst := map[string]float64{}
			for n, frame := range c.Frames {
				must(t, r.Encode(0, []Picture{{Pixels: scene(c.Size, n, frame.Shown), Row: target.Row}}).Wait())
				written := r.layout.Seed(target.Slot)
				if n == 0 {
					must(t, r.Seed(target, prompt))
				} else {
					written = target.bank.Next()
					must(t, r.Track([]Target{target}).Wait())
					target.Keep()
				}
				got := map[string][]float32{
					sam2.Features:   stored(r, sam2.Features, target.Row, c.Size*c.Size),
					sam2.MiddleSkip: stored(r, sam2.MiddleSkip, target.Row, c.Size*c.Size),
					sam2.FineSkip:   stored(r, sam2.FineSkip, target.Row, 2*c.Size*c.Size),
					"memory_bank":   stored(r, sam2.Bank, written.Memory, 64*r.largest()),
					"pointer_bank":  stored(r, sam2.Bank, r.pointerRow(written.Pointer)/4, 256),
					sam2.Logits:     target.Logits,
					sam2.Score:      {target.Presence},
				}
				for stage, want := range frame.Stages {
					samples := make([]float32, len(want))
					for i := range samples {
						samples[i] = got[stage][i*reference.Stride%len(got[stage])]
					}
					e := relativeError(samples, want)
					worst[stage] = max(worst[stage], e)
					if !(e < 1e-3) {
						t.Errorf("frame %d: %s is off by %.2g", n, stage, e)
					}
				}
				if hidden := target.Score() < 0.5; hidden == frame.Shown {
					t.Errorf("frame %d: score %v, though the disc is shown: %v", n, target.Score(), frame.Shown)
				}
			}
			for stage, e := range worst {
				t.Logf("%s: worst relative error %.1e", stage, e)
			}
		})
	}
}

// stored views an fp32 store in host memory as rows of that size, and returns one.
func stored(r *Runner, name string, row, size int) []float32 {
	block := device.Bytes(cmp.Or(r.lanes[0].stores[name].address, r.bank), 4*(row+1)*size)
	return unsafe.Slice((*float32)(unsafe.Pointer(&block[4*row*size])), size)
}
