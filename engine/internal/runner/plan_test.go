package runner

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"masktrack/engine/internal/device"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// poisoned is memory that starts as NaN in either float type, and as -1 as an index.
type poisoned struct{ device.Host }

func (p *poisoned) Alloc(size int) (uintptr, error) {
	address, err := p.Host.Alloc(size)
	copy(device.Bytes(address, size), bytes.Repeat([]byte{0xff}, size))
	return address, err
}

// viewFor is where an object is looked for on a frame. With several lanes, it changes lane, place and scale every time.
func viewFor(r *Runner, object, frame int) search.View {
	v := wholeView(r)
	if len(r.Grids) > 1 {
		v.Lane = (object/4 + frame) % len(r.Grids)
		v.Grid, v.Region = r.Grids[v.Lane], v.Region.Inset(frame%5).Add(image.Pt(frame%5*(frame%3-1), 0))
	}
	return v
}

// playRig tracks objects that are seeded on the given frames, so that the banks in a batch differ in length. Each sees
// the scene at a time of its own, and is corrected on every fifth frame. It keeps as many steps in flight as
// the plan allows, lets the self-test go on between them, and returns what every step found.
func playRig(t *testing.T, r *Runner, seededOn []int, frames int) (found []Object) {
	objects, size := make([]*Object, len(seededOn)), wholeView(r).Frame.X
	for n := range frames {
		for lane, l := range r.Lanes() {
			var here []int
			for i, start := range seededOn {
				if n >= start && viewFor(r, i, n).Lane == lane {
					here = append(here, i)
				}
			}
			for batch := range slices.Chunk(here, l.Batches[len(l.Batches)-1]) {
				var pictures []Picture
				for k, i := range batch { // in another lane the scene's rows wrap, which the miniature does not mind
					pictures = append(pictures, Picture{Pixels: scene(size, n+2*i, true), Row: (k + n) % l.Rows})
				}
				wait := sync.OnceValue(r.Encode(lane, pictures).Wait)
				if r.Plan.StepsInFlight() == 1 {
					must(t, wait())
				}
				if r.Unproven() && n%2 == 1 {
					must(t, wait())
					_, setback := r.Prove()
					must(t, setback)
				}
				var tracked []Target
				for k, i := range batch {
					if n > seededOn[i] {
						objects[i].Frame = int64(n)
						tracked = append(tracked, Target{objects[i], viewFor(r, i, n), pictures[k].Row})
						continue
					}
					objects[i] = &Object{Slot: r.Objects - 1 - i}
					v, disc := viewFor(r, i, n), discMask(size, n+2*i)
					prompts := []Prompt{boxPrompt(disc.Box), {Drawn: raster.Stretch(disc, image.Rectangle{Max: v.Frame}, v.Size())}}
					must(t, r.Seed(Target{objects[i], v, pictures[k].Row}, prompts[i%2]))
				}
				if len(tracked) > 0 {
					tracking := r.Track(tracked)
					must(t, errors.Join(wait(), tracking.Wait()))
				}
				must(t, wait())
				for _, target := range tracked {
					if (n+target.Slot)%5 == 0 {
						disc := discMask(size, n+2*(r.Objects-1-target.Slot))
						must(t, r.Refine(target, []Correction{{Points: boxPrompt(disc.Box).Points}}))
					}
					target.Keep()
					found = append(found, Object{View: target.View, Logits: slices.Clone(target.Logits), Quality: target.Quality, Presence: target.Presence})
				}
			}
		}
	}
	return found
}

// In fp32 a CUDA plan differs from the CPU's only in its logic, so the logits must be the same but for rounding. The
// seeds give every batch size, with and without padding, and banks from new to wrapped round.
func TestCUDAPlansHaveTheCPUPlansLogic(t *testing.T) {
	model, seededOn := miniature(t), []int{0, 1, 2, 4, 5, 9, 17, 18}
	for name, policy := range map[string]*search.Policy{"whole": search.Whole(96), "near": search.Near(128, 192)} {
		on := func(d device.Device, plan Plan) Options {
			o := options(plan, 0)
			o.Grids, o.Canvas, o.Device, o.Plan.Float = policy.Grids, policy.Canvas, d, graph.Float32
			return o
		}
		want := playRig(t, opened(t, model, on(&poisoned{}, CPUPlan())), seededOn, 21)
		check := func(t *testing.T, r *Runner) {
			found := playRig(t, r, seededOn, 21)
			if len(found) != len(want) {
				t.Fatalf("%d masks were found, not %d", len(found), len(want))
			}
			for i, got := range found {
				if e := relativeError(got.Logits, want[i].Logits); !(e < 1e-4) {
					t.Fatalf("mask %d is off by %.2g", i, e)
				}
			}
		}
		plans := CUDAPlans(9, false, graph.Float16)
		for _, plan := range plans {
			t.Run(name+" "+string(plan.Attention), func(t *testing.T) { check(t, proven(t, model, on(standIn(t), plan))) })
		}
		t.Run(name+" with no rungs", func(t *testing.T) {
			o := on(standIn(t), plans[0])
			o.Plan.Rungs = 0
			check(t, opened(t, model, o))
		})
		t.Run(name+" while the self-test goes on", func(t *testing.T) {
			o := on(standIn(t), plans[0])
			r, err := OpenTested(model, o, []Plan{o.Plan}, func(text string) { t.Error(text) })
			must(t, err)
			defer r.Close()
			if check(t, r); r.Lanes()[0].Rows <= 2*firstBatches {
				t.Errorf("the lanes have not grown: %+v", r.Lanes())
			}
		})
	}
}

func TestCUDAPlansGiveTheCPUPlansMasks(t *testing.T) {
	const size = 192
	model, seededOn := realModel(t), []int{0, 1, 2}
	want := playRig(t, opened(t, model, options(CPUPlan(), size)), seededOn, 4)
	check := func(t *testing.T, o Options) {
		o.Device = &poisoned{}
		mean := 0.0
		for i, got := range playRig(t, opened(t, model, o), seededOn, 4) {
			mean += mask.IoU(got.Mask(), want[i].Mask()) / float64(len(want))
			// Rounding may choose the other of two candidates whose qualities tie. Nothing else may move the logits.
			e, tied := relativeError(got.Logits, want[i].Logits), math.Abs(float64(got.Quality-want[i].Quality)) < 1e-3 && math.Abs(float64(got.Presence/want[i].Presence-1)) < 5e-3
			if e == 0 || want[i].Mask() == nil {
				t.Fatalf("mask %d shows nothing: it is empty, or was not rounded", i)
			} else if !(e < 5e-3) && !tied {
				t.Errorf("mask %d is off by %.2g, with quality %v for %v", i, e, got.Quality, want[i].Quality)
			}
		}
		if t.Logf("mean IoU %.4f", mean); mean < 0.99 {
			t.Fail()
		}
	}
	for _, plan := range CUDAPlans(9, false, graph.Float16) {
		t.Run(string(plan.Attention), func(t *testing.T) { check(t, options(plan, size)) })
	}
	// The CPU has few fp16 kernels, and runs most of those graphs in fp32. A GPU rounds every activation.
	for name, rungs := range map[string]Rungs{"plain": 0, "fused": Fused} {
		t.Run("every activation rounded, "+name, func(t *testing.T) {
			o := options(CPUPlan(), size)
			o.Plan.Rungs, o.Inspect = rungs, roundActivations
			check(t, o)
		})
	}
}

// roundActivations sends the result of every fp32 node through fp16.
func roundActivations(g *graph.Graph) {
	nodes := g.Nodes
	g.Nodes = nil
	for _, n := range nodes {
		n.Outputs = slices.Clone(n.Outputs)
		g.Nodes = append(g.Nodes, n)
		for i, out := range n.Outputs {
			if out == nil || out.Type != graph.Float32 || slices.Contains(g.Outputs, out) {
				continue
			}
			exact := *out
			exact.Name += "_exact"
			n.Outputs[i] = &exact
			exact.Cast(graph.Float16).Cast(graph.Float32)
			g.Nodes[len(g.Nodes)-1].Outputs[0] = out
		}
	}
}

// counted is memory that adds up what is copied.
type counted struct {
	device.Host
	up, down int
}

func (c *counted) Upload(q device.Queue, to uintptr, from []byte) error {
	c.up += len(from)
	return c.Host.Upload(q, to, from)
}

func (c *counted) Download(q device.Queue, to []byte, from uintptr) error {
	c.down += len(to)
	return c.Host.Download(q, to, from)
}

func TestOnlyPixelsAndIndicesGoUpAndOnlyMasksComeDown(t *testing.T) {
	const size = 128
	memory := &counted{}
	o := options(CUDAPlans(9, false, graph.Float16)[0], size)
	o.Device = memory
	r, target := opened(t, miniature(t), o), Target{Object: &Object{}}
	target.In = wholeView(r)
	must(t, r.Encode(0, []Picture{{Pixels: scene(size, 0, true)}}).Wait())
	must(t, r.Seed(target, boxPrompt(discMask(size, 0).Box)))

	memory.up, memory.down = 0, 0
	must(t, r.Encode(0, []Picture{{Pixels: scene(size, 1, true)}}).Wait())
	must(t, r.Track([]Target{target}).Wait())
	times := 4 * r.model.Config.Runs() * r.model.Config.MemoryChannels
	if extra, want := memory.up-size*size*3-times, 3*4*r.lanes[0].keys[0]+8+4; extra != want {
		t.Errorf("%d bytes went up besides the pixels and the memories' times, want %d: three indices a key, a row and a length", extra, want)
	}
	if want := 4 * (size/4*size/4 + 2); memory.down != want {
		t.Errorf("%d bytes came down, want %d: a mask and two scores", memory.down, want)
	}
}

func TestNoGraphHoldsAWholeScoreMatrix(t *testing.T) {
	model, grid := miniature(t), sam2.GridFor(1024)
	for _, plan := range append(CUDAPlans(9, false, graph.Float16), CPUPlan()) {
		shape := sam2.Shape{Window: sam2.Window{Grid: grid, Canvas: grid}, Batch: 1, Float: plan.Float, Attention: plan.Attention, Padded: plan.Batched, Largest: grid.Tokens()}
		for _, g := range []*graph.Graph{model.Frame(shape), model.Track(shape)} {
			for _, n := range g.Nodes {
				// All of a picture may ask about the decoder's few tokens, but only a block of it about a picture or a bank.
				block := grid.Tokens() / 8
				if out := n.Outputs[0]; n.Op == "Softmax" && out.Dim(-2) > block && out.Dim(-2)*out.Dim(-1) > block*block {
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
		for _, plan := range CUDAPlans(major, false, graph.Float16, graph.Float32) {
			got = append(got, plan.Precision(), plan.Attention)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("compute capability %d: got %v, want %s", major, got, want)
		}
	}
}

func TestWindowsTakeAttentionThatNeedsNoCompiling(t *testing.T) {
	if plans := CUDAPlans(9, true, graph.Float16); plans[0].Attention != sam2.Offsets || plans[1].Attention != sam2.Lengths {
		t.Errorf("got %v", plans)
	}
}

func TestBatchesFollowTheCardAndTheLoad(t *testing.T) {
	const pedestrian, whole, gigabyte = 28 * 14, 64 * 64, 1 << 30
	for _, c := range []struct {
		rungs                       Rungs
		tokens, objects, free, want int
	}{
		{AllRungs, pedestrian, 192, 79 * gigabyte, 64},
		{AllRungs, whole, 192, 79 * gigabyte, 8},
		{AllRungs, pedestrian, 192, 4 * gigabyte, 16},
		{AllRungs, whole, 192, gigabyte, 1},
		{AllRungs, pedestrian, 5, 79 * gigabyte, 8},
		{AllRungs, pedestrian, 1, 79 * gigabyte, 1},
		{AllRungs.Without(Fused), pedestrian, 192, 79 * gigabyte, 4},
	} {
		if got := (Plan{Batched: true, Rungs: c.rungs}).batches(c.tokens, c.objects, c.free); slices.Max(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// One level in 127 moves the logits by a few hundredths, which must not move the masks.
func TestInt8GivesFP32sMasks(t *testing.T) {
	const size = 224
	model, seededOn := realModel(t), []int{0, 1}
	want := playRig(t, opened(t, model, options(CPUPlan(), size)), seededOn, 4)
	for _, levels := range []int{graph.SafeLevels, levels()} {
		o := options(CPUPlan(), size)
		o.Inspect = func(g *graph.Graph) {
			if g.Name == "frame" || g.Name == "track" || g.Name == "memorize" {
				g.Quantize(levels)
			}
		}
		for i, got := range playRig(t, opened(t, model, o), seededOn, 4) {
			iou, e := mask.IoU(got.Mask(), want[i].Mask()), relativeError(got.Logits, want[i].Logits)
			if t.Logf("%d levels, mask %d: IoU %.4f, logits off by %.3f", levels, i, iou, e); iou < 0.97 || e < 1e-3 {
				t.Fail()
			}
		}
	}
}
