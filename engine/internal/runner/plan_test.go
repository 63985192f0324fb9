package runner

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/mask"
)

// poisoned is memory that starts as NaN in either float type, and as -1 as an index.
type poisoned struct{ HostMemory }

func (p *poisoned) Alloc(size int) (uintptr, error) {
	block, err := p.AllocHost(size)
	for i := range block {
		block[i] = 0xff
	}
	return addressOf(block), err
}

// playRig tracks objects that are seeded on the given frames, so that the banks in a batch differ in length. Objects
// are spread over three cameras, which see the scene at different times. It returns what every step found.
func playRig(t *testing.T, r *Runner, seededOn []int, frames int) (found []Object) {
	const cameras = 3
	objects := make([]*Object, len(seededOn))
	for n := range frames {
		var pictures []Picture
		for camera := range min(cameras, len(objects)) {
			pictures = append(pictures, Picture{scene(r.Size, n+3*camera, true), (camera + n) % r.Plan.Frames})
		}
		for batch := range slices.Chunk(pictures, r.maxBatch()) {
			must(t, r.Encode(batch))
		}
		var tracked []Target
		for i, start := range seededOn {
			row, disc := pictures[i%cameras].Row, discMask(r.Size, n+3*(i%cameras))
			switch {
			case n > start:
				tracked = append(tracked, Target{objects[i], row})
			case n == start:
				objects[i] = &Object{Slot: r.Objects - 1 - i}
				must(t, r.Seed(Target{objects[i], row}, []Prompt{boxPrompt(disc.Box), {Drawn: disc}}[i%2]))
			}
		}
		for batch := range slices.Chunk(tracked, r.maxBatch()) {
			must(t, r.Track(batch))
		}
		for _, target := range tracked {
			found = append(found, Object{Logits: slices.Clone(target.Logits), Quality: target.Quality})
		}
	}
	return found
}

// In fp32 a CUDA plan differs from the CPU's only in its logic, so the logits must be the same but for rounding. The
// seeds give every batch size, each with and without padding, and banks from new to wrapped round.
func TestCUDAPlansHaveTheCPUPlansLogic(t *testing.T) {
	model, seededOn := miniature(t), []int{0, 1, 2, 4, 5, 9, 17, 18}
	want := playRig(t, open(t, model, options(CPUPlan(), 96)), seededOn, 21)
	for _, plan := range CUDAPlans(9, graph.Float16) {
		plan.Float = graph.Float32
		t.Run(string(plan.Attention), func(t *testing.T) {
			o := options(plan, 96)
			o.Memory = &poisoned{}
			for i, got := range playRig(t, open(t, model, o), seededOn, 21) {
				if e := relativeError(got.Logits, want[i].Logits); !(e < 1e-4) {
					t.Fatalf("mask %d is off by %.2g", i, e)
				}
			}
		})
	}
}

func TestCUDAPlansGiveTheCPUPlansMasks(t *testing.T) {
	const size = 192
	model, seededOn := realModel(t), []int{0, 1, 2}
	want := playRig(t, open(t, model, options(CPUPlan(), size)), seededOn, 4)
	check := func(t *testing.T, o Options) {
		o.Memory = &poisoned{}
		mean, frame := 0.0, image.Pt(size, size)
		for i, got := range playRig(t, open(t, model, o), seededOn, 4) {
			mean += mask.IoU(got.Mask(frame), want[i].Mask(frame)) / float64(len(want))
			// Rounding may choose the other of two candidates whose qualities tie. Nothing else may move the logits.
			e, tied := relativeError(got.Logits, want[i].Logits), math.Abs(float64(got.Quality-want[i].Quality)) < 1e-3
			if e == 0 || want[i].Mask(frame) == nil {
				t.Fatalf("mask %d shows nothing: it is empty, or was not rounded", i)
			} else if !(e < 5e-3) && !tied {
				t.Errorf("mask %d is off by %.2g, with quality %v for %v", i, e, got.Quality, want[i].Quality)
			}
		}
		if t.Logf("mean IoU %.4f", mean); mean < 0.99 {
			t.Fail()
		}
	}
	for _, plan := range CUDAPlans(9, graph.Float16) {
		plan.Batches = []int{1, 4} // the other sizes add time, but nothing that the test above leaves out
		t.Run(string(plan.Attention), func(t *testing.T) { check(t, options(plan, size)) })
	}
	// The CPU has few fp16 kernels, and runs most of those graphs in fp32. A GPU rounds every activation.
	t.Run("every activation rounded", func(t *testing.T) {
		o := options(CPUPlan(), size)
		o.Inspect = roundActivations
		check(t, o)
	})
}

// roundActivations sends the result of every fp32 node through fp16.
func roundActivations(g *graph.Graph) {
	nodes := g.Nodes
	g.Nodes = nil
	for _, n := range nodes {
		out := n.Outputs[0]
		if out.Type != graph.Float32 || len(n.Outputs) > 1 || slices.Contains(g.Outputs, out) {
			g.Nodes = append(g.Nodes, n)
			continue
		}
		g.Add(n, out.Type, out.Shape).Cast(graph.Float16).Cast(graph.Float32)
		g.Nodes[len(g.Nodes)-1].Outputs[0] = out
	}
}

// counted is memory that adds up what is copied.
type counted struct {
	HostMemory
	up, down int
}

func (c *counted) Upload(to uintptr, from []byte) error {
	c.up += len(from)
	return c.HostMemory.Upload(to, from)
}

func (c *counted) Download(to []byte, from uintptr) error {
	c.down += len(to)
	return c.HostMemory.Download(to, from)
}

func TestOnlyPixelsGoUpAndOnlyMasksComeDown(t *testing.T) {
	const size, indices = 128, 256
	memory := &counted{}
	o := options(CUDAPlans(9, graph.Float16)[0], size)
	o.Memory = memory
	r, target := open(t, miniature(t), o), Target{Object: &Object{}}
	must(t, r.Encode([]Picture{{Pixels: scene(size, 0, true)}}))
	must(t, r.Seed(target, boxPrompt(discMask(size, 0).Box)))

	memory.up, memory.down = 0, 0
	must(t, r.Encode([]Picture{{Pixels: scene(size, 1, true)}}))
	must(t, r.Track([]Target{target}))
	if extra := memory.up - size*size*3; extra < 0 || extra > indices {
		t.Errorf("%d bytes went up besides the pixels", extra)
	}
	if want := 4 * (size/4*size/4 + 2); memory.down != want {
		t.Errorf("%d bytes came down, want %d: a mask and two scores", memory.down, want)
	}
}

func TestNoGraphHoldsAWholeScoreMatrix(t *testing.T) {
	model, grid := miniature(t), sam2.GridFor(1024)
	for _, plan := range append(CUDAPlans(9, graph.Float16), CPUPlan()) {
		shape := sam2.Shape{Grid: grid, Batch: 1, Float: plan.Float, Attention: plan.Attention, Padded: plan.Padded, Frames: 1, Memories: 1, Pointers: 1}
		for _, g := range []*graph.Graph{model.Frame(shape), model.Track(shape)} {
			for _, n := range g.Nodes {
				if n.Op == "Softmax" && n.Outputs[0].Dim(-2) > grid.Tokens()/8 {
					t.Errorf("%v: the %s graph has scores of shape %v", plan, g.Name, n.Outputs[0].Shape)
				}
			}
		}
	}
}

func TestCUDAPlansTryOtherFormsBeforeFP32(t *testing.T) {
	for major, want := range map[int]string{
		9: "[fp16 lengths fp16 offsets fp16 blocks fp32 offsets fp32 blocks]",
		8: "[fp16 offsets fp16 blocks fp32 offsets fp32 blocks]",
	} {
		var got []any
		for _, plan := range CUDAPlans(major, graph.Float16, graph.Float32) {
			got = append(got, plan.Precision(), plan.Attention)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("compute capability %d: got %v, want %s", major, got, want)
		}
	}
}
