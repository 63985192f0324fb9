package runner

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// OpenTested opens the first of the plans that passes the self-test, and tells of each that does not. The test follows
// a disc for two frames in every lane and at every batch size,
// which also warms every session, and compares the masks with the CPU's.
func OpenTested(model *sam2.Model, o Options, plans []Plan, notify func(string)) (*Runner, error) {
	reference := sync.OnceValues(func() ([]*mask.Mask, error) { return referenceMasks(model, o) })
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

// referenceMasks is the CPU's mask in each lane.
func referenceMasks(model *sam2.Model, o Options) (masks []*mask.Mask, err error) {
	r, err := Open(model, Options{
		Plan: CPUPlan(), Memory: &HostMemory{}, Grids: o.Grids, Canvas: o.Canvas, Objects: 1, MaxPoints: o.MaxPoints, Threads: o.Threads,
	})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for lane := range r.lanes {
		one, err := r.followDisc(lane, 1)
		if err != nil {
			return nil, err
		}
		masks = append(masks, one...)
	}
	return masks, nil
}

func (r *Runner) selfTest(reference func() ([]*mask.Mask, error)) error {
	const enough = 0.9 // rounding moves a few pixels of the outline; a faulty kernel moves most of the mask
	for lane, l := range r.lanes {
		for _, batch := range l.Batches {
			masks, err := r.followDisc(lane, batch)
			if err != nil {
				return err
			}
			want, err := reference()
			if err != nil {
				return fmt.Errorf("on the CPU: %w", err)
			}
			for _, got := range masks {
				if iou := mask.IoU(got, want[lane]); iou < enough {
					return fmt.Errorf("in a batch of %d its mask overlaps the CPU's by only %.2f, at %v", batch, iou, l)
				}
			}
		}
	}
	r.Times = Times{}
	return nil
}

// followDisc seeds a disc by its box, and tracks it twice in every row of a batch. The rows share one slot.
func (r *Runner) followDisc(lane, batch int) ([]*mask.Mask, error) {
	view := search.View{Lane: lane, Grid: r.Grids[lane]}
	view.Frame, view.Region = view.Size(), image.Rectangle{Max: view.Size()}
	side := min(view.Frame.X, view.Frame.Y)
	centre, radius := side*2/5, side/5
	var pixels []byte
	for y := range view.Frame.Y {
		for x := range view.Frame.X {
			colour := [3]byte{40, byte(60 + 80*y/view.Frame.Y), 90}
			if (x-centre)*(x-centre)+(y-centre)*(y-centre) < radius*radius {
				colour = [3]byte{240, 170, 40}
			}
			pixels = append(pixels, colour[:]...)
		}
	}
	pictures := make([]Picture, batch)
	for i := range pictures {
		pictures[i] = Picture{pixels, i}
	}
	if err := r.Encode(lane, pictures); err != nil {
		return nil, err
	}

	var seeded Object
	near, far := float64(centre-radius), float64(centre+radius)
	box := []sam2.Point{{X: near, Y: near, Label: sam2.TopLeft}, {X: far, Y: far, Label: sam2.BottomRight}}
	if err := r.Seed(Target{Object: &seeded, In: view}, Prompt{Points: box}); err != nil {
		return nil, err
	}
	targets := make([]Target, batch)
	for i := range targets {
		targets[i] = Target{&Object{bank: seeded.bank, views: slices.Clone(seeded.views)}, view, i}
	}
	masks := make([]*mask.Mask, batch)
	for range 2 {
		if err := r.Track(targets); err != nil {
			return nil, err
		}
		for i, t := range targets {
			masks[i] = t.Mask()
			t.Keep()
		}
	}
	return masks, nil
}
