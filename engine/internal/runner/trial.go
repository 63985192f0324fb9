package runner

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// A trial is one shape of run, in the self-test.
type trial struct {
	lane, index int // of the lane's batches
	keys        int
	firstRow    int // of the frame stores, from which it may use a batch or two rows
}

// try runs a trial. Graphs are captured on other pictures first, so that a replay which does nothing cannot pass.
func (r *Runner) try(t trial, capture bool) (err error) {
	l := r.lanes[t.lane]
	defer func() {
		r.testing.running, r.testing.keys, r.testing.capturing = false, 0, false
		if failure := recover(); failure != nil {
			err = fmt.Errorf("internal error: %v", failure)
		}
		if err != nil {
			err = fmt.Errorf("in a batch of %d %w, at %v", l.batches[t.index], err, l)
		}
	}()
	r.testing.running, r.testing.keys, r.testing.capturing = true, t.keys, capture
	if capture {
		if _, err := r.follow(t, true); err != nil {
			return err
		}
	}
	found, err := r.follow(t, false)
	for i := 0; i < len(found) && err == nil; i++ {
		err = agree(found[i], r.testing.want[t.lane][i%2], i%2 == 1)
	}
	return err
}

// follow seeds a disc by its box and tracks it once. Then it tracks at least two rows together that differ in picture
// and in the length of their banks: even rows go on from there, and odd ones from the seed. All share the last slot.
func (r *Runner) follow(t trial, elsewhere bool) (found []*Object, err error) {
	batch, view := r.lanes[t.lane].batches[t.index], search.View{Lane: t.lane, Grid: r.Grids[t.lane]}
	view.Frame, view.Region = view.Size(), image.Rectangle{Max: view.Size()}
	side := min(view.Frame.X, view.Frame.Y)
	centre, radius := side*2/5, side/5
	if elsewhere {
		centre, radius = side*2/3, side/8
	}
	scenes := [2][]byte{drawDisc(view.Frame, centre, radius), drawDisc(view.Frame, centre+radius/2, radius)}
	pictures := make([]Picture, max(batch, 2))
	for i := range pictures {
		pictures[i] = Picture{Pixels: scenes[i%2], Row: t.firstRow + i}
	}
	if err := inBatches(r, pictures, batch, func(some []Picture) *Step { return r.Encode(t.lane, some) }); err != nil {
		return nil, err
	}

	seeded := Object{Slot: r.layout.Slots - 1}
	near, far := float64(centre-radius), float64(centre+radius)
	box := []sam2.Point{{X: near, Y: near, Label: sam2.TopLeft}, {X: far, Y: far, Label: sam2.BottomRight}}
	if err := r.Seed(Target{&seeded, view, t.firstRow}, Prompt{Points: box}); err != nil {
		return nil, err
	}
	targets := make([]Target, len(pictures))
	for i := range targets {
		found = append(found, &Object{bank: seeded.bank, views: seeded.views})
		targets[i] = Target{found[i], view, t.firstRow}
	}
	if err := inBatches(r, targets[:batch], batch, r.Track); err != nil {
		return nil, err
	}
	for i := range targets {
		if targets[i].Row += i; i%2 == 0 {
			targets[i].Keep()
		}
	}
	return found, inBatches(r, targets, batch, r.Track)
}

// inBatches keeps as many steps in flight as the plan allows, and waits for them all.
func inBatches[T any](r *Runner, items []T, batch int, start func([]T) *Step) (err error) {
	var steps []*Step
	for some := range slices.Chunk(items, batch) {
		if len(steps) == r.Plan.StepsInFlight() {
			err, steps = cmp.Or(err, steps[0].Wait()), steps[1:]
		}
		steps = append(steps, start(some))
	}
	for _, s := range steps {
		err = cmp.Or(err, s.Wait())
	}
	return err
}

// agree compares masks, and if strict also logits, since a disc is so easy to find that a faulty kernel may still do so.
// Rounding may choose the other of two candidates whose qualities tie, which leaves the presence as it is. It would
// change all that follows, so an object that has been tracked before is not judged strictly.
func agree(got, want *Object, strict bool) error {
	const leastIoU, mostError, tie = 0.9, 0.02, 1e-3
	if iou := mask.IoU(got.Mask(), want.Mask()); iou < leastIoU {
		return fmt.Errorf("its mask overlaps the CPU's by only %.2f", iou)
	}
	tied := math.Abs(float64(got.Quality-want.Quality)) < tie && relativeError([]float32{got.Presence}, []float32{want.Presence}) < mostError/2
	if e := relativeError(got.Logits, want.Logits); strict && e > mostError && !tied {
		return fmt.Errorf("its logits are %.0f%% off the CPU's", 100*e)
	}
	return nil
}

func relativeError(got, want []float32) float64 {
	var off, size float64
	for i, w := range want {
		off += float64(got[i]-w) * float64(got[i]-w)
		size += float64(w) * float64(w)
	}
	return math.Sqrt(off / size)
}

// drawDisc draws an orange disc on the diagonal of a blue picture.
func drawDisc(size image.Point, centre, radius int) (pixels []byte) {
	for y := range size.Y {
		for x := range size.X {
			colour := [3]byte{40, byte(60 + 80*y/size.Y), 90}
			if (x-centre)*(x-centre)+(y-centre)*(y-centre) < radius*radius {
				colour = [3]byte{240, 170, 40}
			}
			pixels = append(pixels, colour[:]...)
		}
	}
	return pixels
}
