package runner

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// OpenTested opens the first of the plans that passes the self-test, and tells of each that does not. The test follows
// a disc in every lane and at every batch size, which also warms every session, and compares the results with the CPU's.
func OpenTested(model *sam2.Model, o Options, plans []Plan, notify func(string)) (*Runner, error) {
	reference := sync.OnceValues(func() ([][]*Object, error) { return referenceTrials(model, o) })
	var failures []error
	for i, plan := range plans {
		o.Plan = plan
		r, err := Open(model, o)
		if err == nil {
			if err = r.selfTest(reference); err == nil {
				return r, nil
			}
			r.Close()
		}
		if errors.Is(err, ErrMemory) {
			return nil, errors.Join(append(failures, err)...)
		}
		failures = append(failures, fmt.Errorf("%v failed the self-test: %w", plan, err))
		if i+1 < len(plans) {
			notify(fmt.Sprintf("%v; trying %v", failures[i], plans[i+1]))
		}
	}
	return nil, errors.Join(failures...)
}

// referenceTrials is the CPU's trial in each lane.
func referenceTrials(model *sam2.Model, o Options) (trials [][]*Object, err error) {
	r, err := Open(model, Options{
		Plan: CPUPlan(), Memory: &HostMemory{}, Grids: o.Grids, Canvas: o.Canvas, Objects: 1, MaxPoints: o.MaxPoints, Threads: o.Threads,
	})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	trials = make([][]*Object, len(r.lanes))
	for lane := range trials {
		if trials[lane], err = r.trial(lane, 1); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (r *Runner) selfTest(reference func() ([][]*Object, error)) error {
	for lane, l := range r.lanes {
		for _, batch := range l.Batches {
			found, err := r.trial(lane, batch)
			if err != nil {
				return err
			}
			want, err := reference()
			if err != nil {
				return fmt.Errorf("on the CPU: %w", err)
			}
			for i, got := range found {
				if err := agree(got, want[lane][i%2], i%2 == 1); err != nil {
					return fmt.Errorf("in a batch of %d %w, at %v", batch, err, l)
				}
			}
		}
	}
	r.Times = Times{}
	return nil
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

// trial seeds a disc by its box and tracks it once. Then it tracks at least two rows together that differ in picture
// and in the length of their banks: even rows go on from there, and odd ones from the seed. All share one slot.
func (r *Runner) trial(lane, batch int) (found []*Object, err error) {
	view := search.View{Lane: lane, Grid: r.Grids[lane]}
	view.Frame, view.Region = view.Size(), image.Rectangle{Max: view.Size()}
	side := min(view.Frame.X, view.Frame.Y)
	centre, radius := side*2/5, side/5
	scenes := [2][]byte{drawDisc(view.Frame, centre, radius), drawDisc(view.Frame, centre+radius/2, radius)}
	pictures := make([]Picture, max(batch, 2))
	for i := range pictures {
		pictures[i] = Picture{scenes[i%2], i}
	}
	for some := range slices.Chunk(pictures, batch) {
		if err := r.Encode(lane, some); err != nil {
			return nil, err
		}
	}

	var seeded Object
	near, far := float64(centre-radius), float64(centre+radius)
	box := []sam2.Point{{X: near, Y: near, Label: sam2.TopLeft}, {X: far, Y: far, Label: sam2.BottomRight}}
	if err := r.Seed(Target{Object: &seeded, In: view}, Prompt{Points: box}); err != nil {
		return nil, err
	}
	targets := make([]Target, len(pictures))
	for i := range targets {
		found = append(found, &Object{bank: seeded.bank, views: seeded.views})
		targets[i] = Target{Object: found[i], In: view}
	}
	if err := r.Track(targets[:batch]); err != nil {
		return nil, err
	}
	for i := range targets {
		if targets[i].Row = i; i%2 == 0 {
			targets[i].Keep()
		}
	}
	for some := range slices.Chunk(targets, batch) {
		if err := r.Track(some); err != nil {
			return nil, err
		}
	}
	return found, nil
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
