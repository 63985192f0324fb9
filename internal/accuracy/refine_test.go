package accuracy

import (
	"image"
	"image/jpeg"
	"os"
	"slices"
	"testing"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/box"
	"masktrack/internal/eval"
)

// A scooter and its rider are tracked as one object, between two that are each the rider alone. A click on the rider's
// back must leave the scooter, and the other two as they would have been.
func TestANegativeClickRemovesThatPartFromThenOn(t *testing.T) {
	const clicked = 30
	type setting struct {
		search            string
		size, first, step int
	}
	settings := []setting{{"near", 320, 22, 4}}
	if enginetest.Long() {
		settings = []setting{{"auto", 0, 0, 1}, {"whole", 512, 0, 1}}
	}
	found, err := eval.Find(enginetest.Shared(t, "davis"), []string{"scooter-black"})
	must(t, err)
	for _, s := range settings {
		t.Run(s.search, func(t *testing.T) {
			e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.RealModel(t), Device: "cpu", Search: s.search, InputSize: s.size})
			must(t, err)
			defer e.Close()
			corrected, plain := e.NewCamera("corrected"), e.NewCamera("plain")
			for n := s.first; n < len(found[0].Frames); n += s.step {
				labels, err := found[0].Labels(n)
				must(t, err)
				rider, scooter := labels.Objects[0].Mask, labels.Objects[1].Mask
				f := engine.Frame{Number: int64(n), Width: labels.Size.X, Height: labels.Size.Y, Picture: readPicture(t, found[0].Frames[n])}
				if n == s.first {
					labels.Objects = []mask.Object{{Name: "older", Mask: rider}, {Name: "both", Mask: mask.Union(rider, scooter)}, {Name: "newer", Mask: rider}}
					f.Commands = labels.Seeds(false)
				}
				before, err := plain.Track(t.Context(), f)
				must(t, err)
				if n == clicked {
					f.Commands = []command.Command{{Op: command.Refine, Name: "both", Points: []command.Point{{X: 540, Y: 215, Off: true}}}}
				}
				after, err := corrected.Track(t.Context(), f)
				must(t, err)

				was, is := before.Frame.Objects, after.Frame.Objects
				older, newer := mask.IoU(was[0].Mask, is[0].Mask), mask.IoU(was[2].Mask, is[2].Mask)
				t.Logf("frame %d: %.2f of the rider, for %.2f without the click, and %.2f of the scooter; the others agree by %.3f and %.3f",
					n, share(rider, is[1].Mask), share(rider, was[1].Mask), share(scooter, is[1].Mask), older, newer)
				if share(rider, was[1].Mask) < 0.5 {
					t.Errorf("frame %d shows nothing: the rider is lost even without the click", n)
				}
				if n >= clicked && (share(rider, is[1].Mask) > 0.1 || share(scooter, is[1].Mask) < 0.85) {
					t.Errorf("frame %d: the click has not left just the scooter", n)
				}
				// A newer object may share a window that the click has moved.
				if older != 1 || newer != 1 && (s.search == "whole" || n < clicked || newer < 0.9) {
					t.Errorf("frame %d: another object has changed", n)
				}
			}
		})
	}
}

func readPicture(t *testing.T, path string) engine.Picture {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	img, err := jpeg.Decode(file)
	must(t, err)
	return engine.ImagePicture(img)
}

// share is how much of a part a mask covers.
func share(part, m *mask.Mask) float64 {
	if m == nil {
		return 0
	}
	return float64(part.Area+m.Area-mask.Union(part, m).Area) / float64(part.Area)
}

// The scooter is tracked with its rider, who is then cut away, and without, who is then added.
func TestABoxRoundAPartAddsOrCutsItFromThenOn(t *testing.T) {
	const first, dragged, last, step = 26, 30, 38, 4
	found, err := eval.Find(enginetest.Shared(t, "davis"), []string{"scooter-black"})
	must(t, err)
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.RealModel(t), Device: "cpu", Search: "near", InputSize: 320})
	must(t, err)
	defer e.Close()
	c := e.NewCamera("street")
	for n := first; n <= last; n += step {
		labels, err := found[0].Labels(n)
		must(t, err)
		rider, scooter := labels.Objects[0].Mask, labels.Objects[1].Mask
		// A box round all of the rider would hold half of the scooter, so the cut is of what rises above that.
		top := rider.Box
		top.Max.Y = scooter.Box.Min.Y
		f := engine.Frame{Number: int64(n), Width: labels.Size.X, Height: labels.Size.Y, Picture: readPicture(t, found[0].Frames[n])}
		switch n {
		case first:
			labels.Objects = []mask.Object{{Name: "less", Mask: mask.Union(rider, scooter)}, {Name: "more", Mask: scooter}}
			f.Commands = labels.Seeds(false)
		case dragged:
			f.Commands = []command.Command{
				{Op: command.Refine, Name: "less", Part: command.Cut, Box: new(box.Of(top.Inset(-4)))},
				{Op: command.Refine, Name: "more", Part: command.Add, Box: new(box.Of(rider.Box))},
			}
		}
		r, err := c.Track(t.Context(), f)
		must(t, err)
		less, more, head := r.Frame.Objects[0].Mask, r.Frame.Objects[1].Mask, within(rider, top)
		t.Logf("frame %d: one has %.2f of the part that is cut and %.2f of the scooter, the other %.2f of the rider and %.2f of the scooter",
			n, share(head, less), share(scooter, less), share(rider, more), share(scooter, more))
		if share(head, less) < 0.2 != (n >= dragged) || share(rider, more) > 0.8 != (n >= dragged) || min(share(scooter, less), share(scooter, more)) < 0.85 {
			t.Errorf("frame %d: the parts are to change from frame %d on, and the scooter is to stay", n, dragged)
		}
	}
}

// within is the rows of a mask that are in a box with its top and its width.
func within(m *mask.Mask, top image.Rectangle) *mask.Mask {
	return mask.New(top, slices.Clone(m.Pix[:top.Dx()*top.Dy()]))
}
