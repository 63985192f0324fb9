package occlusion

import (
	"image"
	"image/draw"
	"testing"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// A placed figure has its top left corner at a point.
type placed struct {
	poses []*image.RGBA
	at    image.Point
}

// stage draws figures on a frame of the clip's ground, and gives the first one's mask.
func (c *Clip) stage(n int, figures ...placed) (engine.Frame, *mask.Mask) {
	ground := c.ground[toAndFro(n, poses)]
	frame := image.NewRGBA(ground.Rect)
	copy(frame.Pix, ground.Pix)
	for _, f := range figures {
		draw.Draw(frame, frame.Rect.Add(f.at), f.poses[toAndFro(n, poses)], image.Point{}, draw.Over)
	}
	first, pix := figures[0].poses[toAndFro(n, poses)], make([]byte, side*side)
	for i := range pix {
		pix[i] = first.Pix[4*i+3] / 128
	}
	return engine.Frame{
		Number: int64(n), PTS: mask.NoPTS, Elapsed: time.Duration(n) * time.Second, Width: frame.Rect.Dx(), Height: frame.Rect.Dy(), Picture: source(frame),
	}, mask.New(first.Rect.Add(figures[0].at), pix)
}

// With scripts/test --long, this plays the scenes on which the thresholds were chosen.
func TestARestoredObjectIsKnownAgainAndNotSwapped(t *testing.T) {
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.RealModel(t), Device: "cpu", Search: "near", InputSize: 320})
	must(t, err)
	defer e.Close()
	scenes, looks := []Scene{{Name: "swan, then dog", Object: swan, LookAlike: dog, Ground: "kite-surf"}}, 3
	if enginetest.Long() {
		looks, scenes = 10, append(scenes,
			Scene{Name: "dog, then horse", Object: dog, LookAlike: horse, Ground: "blackswan"},
			Scene{Name: "surfer, then jockey", Object: surfer, LookAlike: jockey, Ground: "scooter-black"},
			Scene{Name: "biker, then surfer", Object: biker, LookAlike: surfer, Ground: "blackswan"},
			Scene{Name: "horse, then biker", Object: horse, LookAlike: biker, Ground: "libby"},
			Scene{Name: "jockey, then biker", Object: jockey, LookAlike: biker, Ground: "blackswan"})
	}
	old, far := image.Pt(200, 250), image.Pt(480, 180)
	for _, s := range scenes {
		s.Wall, s.Changed = s.Ground, poses
		c, err := NewClip(enginetest.Shared(t, "davis"), s, 0)
		must(t, err)
		// play returns the frame on which the object was first shown, or -1, and how well its last mask fits the first figure.
		play := func(seed *command.Command, first, frames int, figures ...placed) (shown int, iou float64) {
			camera := e.NewCamera(s.Name)
			defer camera.Close()
			camera.SetOptions(engine.Options{Likenesses: true})
			shown = -1
			for n := first; n < first+frames && (shown < 0 || !seed.Restored); n++ {
				f, truth := c.stage(n, figures...)
				if n == first {
					f.Commands = []command.Command{*seed}
				}
				r, err := camera.Track(t.Context(), f)
				must(t, err)
				if m := r.Frame.Objects[0].Mask; m != nil && !seed.Restored {
					seed.Mask = new(m.RLE(f.Width, f.Height))
					for _, event := range r.Events {
						if event.Type == command.Learned {
							seed.Likeness = event.Likeness
						}
					}
				} else if m != nil {
					shown, iou = n-first, mask.IoU(m, truth)
				}
			}
			return shown, iou
		}
		f, truth := c.stage(0, placed{c.before, old})
		known := command.Command{Op: command.Seed, Mask: new(truth.RLE(f.Width, f.Height))}
		play(&known, 0, 3, placed{c.before, old})
		known.Restored = true
		outline, other := known, placed{c.lookAlike, old}
		outline.Likeness = nil

		movedAfter, moved := play(&known, 2, looks, placed{c.after, far}, other)
		swapped, _ := play(&known, 2, looks, other)
		_, stayed := play(&outline, 2, 1, placed{c.before, old})
		mistaken, _ := play(&outline, 2, 1, other)
		t.Logf("%s: a likeness of %d bytes finds it on frame %d with IoU %.2f, and its outline with %.2f", s.Name, len(known.Likeness), movedAfter, moved, stayed)
		if moved < 0.5 || stayed < 0.7 || swapped >= 0 || mistaken >= 0 {
			t.Errorf("%s: the other was taken for it on frame %d, and for its outline on %d", s.Name, swapped, mistaken)
		}
	}
}
