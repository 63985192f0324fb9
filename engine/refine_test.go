package engine

import (
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/internal/runner"
	"masktrack/engine/mask"
)

func refineAt(name string, x, y, label int) string {
	if name != "" {
		name = fmt.Sprintf(`"name":%q,`, name)
	}
	return fmt.Sprintf(`{"op":"refine",%s"points":[[%d,%d]],"labels":[%d]}`, name, x, y, label)
}

func late(f Frame) Frame {
	f.Late = true
	return f
}

// drawnSeeds is a frame on which masks are seeded, named a, b and so on.
func drawnSeeds(t *testing.T, masks ...*mask.Mask) Frame {
	f := frame(t, 0, 0)
	for i, m := range masks {
		f.Commands = append(f.Commands, command.Command{Op: command.Seed, Name: string(rune('a' + i)), Mask: new(m.RLE(width, height))})
	}
	return f
}

// without is a box with another cut out of it.
func without(box, hole image.Rectangle) *mask.Mask {
	pix := make([]byte, box.Dx()*box.Dy())
	for i := range pix {
		if !box.Min.Add(image.Pt(i%box.Dx(), i/box.Dx())).In(hole) {
			pix[i] = 1
		}
	}
	return mask.New(box, pix)
}

func TestRefusedCorrections(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("door")
	clicks := `{"op":"refine","points":[` + strings.Repeat("[5,5],", command.MaxPoints-1) + `[5,5]]}`
	track(t, c, frame(t, 0, 0))
	for _, step := range []struct {
		frame Frame
		want  string
	}{
		{frame(t, 0, 1, refineAt("", 5, 5, 0)), `camera "door" has no object to refine on frame 1: seed one first`},
		{frame(t, 0, 2, seedBox("a", anyBox), refineAt("b", 5, 5, 0)), `camera "door" has no object named "b"`},
		{frame(t, 0, 3, refineAt("a", width, 5, 0)), "is outside the 160x120 frame"},
		{late(frame(t, 0, 1, refineAt("a", 5, 5, 0))), `"a" cannot be corrected on frame 1, since it was seeded on frame 2`},
		{late(frame(t, 0, 1, refineAt("", 5, 5, 0))), "has no object to refine on frame 1"},
		{frame(t, 0, 4, clicks, refineAt("a", 5, 5, 1)), "at most 256 clicks on one frame"},
		{late(frame(t, 0, 4, refineAt("a", 5, 5, 1))), "at most 256 clicks on one frame"},
		{frame(t, 0, 5, slices.Repeat([]string{`{"op":"refine","name":"a","box":[1,1,9,9],"part":"add"}`}, maxPasses+1)...), "at most 8 corrections on one frame"},
	} {
		if got := story(track(t, c, step.frame)); !strings.Contains(got, step.want) || strings.Count(got, "refused") != 1 {
			t.Errorf("got %s, want one refusal that says %s", got, step.want)
		}
	}
}

func TestACorrectionWithNoNameIsForTheObjectThatItPointsAt(t *testing.T) {
	e := start(t, Config{}, nil)
	ring, inside, onTop := without(image.Rect(10, 10, 90, 90), image.Rect(20, 20, 80, 80)), filled(image.Rect(25, 25, 45, 45)), filled(image.Rect(84, 40, 100, 50))
	for line, want := range map[string]string{
		refineAt("", 15, 30, 0):                 "a",
		refineAt("", 30, 30, 0):                 "b",
		refineAt("", 50, 50, 1):                 "b", // in the ring's box, but nearer to the other's mask
		refineAt("", 70, 70, 1):                 "a",
		refineAt("", 86, 45, 0):                 "c", // on two, of which this is the smaller
		refineAt("", 150, 40, 1):                "c",
		`{"op":"refine","box":[0,0,80,80]}`:     "a", // though its middle is on another
		`{"op":"refine","box":[20,20,50,60]}`:   "b",
		`{"op":"refine","box":[100,30,120,50]}`: "c",
	} {
		for when, play := range map[string]func(c *Camera, seeds Frame) Result{
			"with the seeds": func(c *Camera, seeds Frame) Result {
				seeds.Commands = append(seeds.Commands, frame(t, 0, 0, line).Commands...)
				return track(t, c, seeds)
			},
			"on the next frame": func(c *Camera, seeds Frame) Result {
				track(t, c, seeds)
				return track(t, c, frame(t, 0, 1, line))
			},
		} {
			c := e.NewCamera("door")
			replies := slices.DeleteFunc(play(c, drawnSeeds(t, ring, inside, onTop)).Events, func(e command.Event) bool { return e.Type != command.Reply })
			if reply := replies[len(replies)-1]; !reply.OK || reply.Name != want {
				t.Errorf("%s %s: got %+v, want %s", line, when, reply, want)
			}
			c.Close()
		}
	}
}

func TestAClickInThePastIsForWhatWasThereThen(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192}, nil).NewCamera("door")
	at := func(n int) image.Rectangle { return image.Rect(10, 10, 40, 40).Add(image.Pt(12*n, 0)) }
	show(t, c, 0, at(0), seedBox("mover", at(0)), seedBox("other", image.Rect(0, 60, 30, 90)))
	for n := 1; n < 8; n++ {
		show(t, c, n, at(n))
	}
	f := late(frame(t, 0, 1, refineAt("", 30, 30, 1)))
	f.Picture = &stage{square: at(1)}
	r := track(t, c, f)
	expectStory(t, r, "reply mover; [1:mover]")
	if iou := mask.IoU(r.Frame.Objects[0].Mask, filled(at(1))); iou < 0.9 {
		t.Errorf("its mask on that frame has IoU %.2f", iou)
	}
}

// Had a frame entered the bank twice, or a click been lost, the frames that follow would differ.
func TestCorrectionsAddUpWhetherTheyComeTogetherOrLate(t *testing.T) {
	t.Run("SAM 2.1", func(t *testing.T) { correctionsAddUp(t, start(t, Config{Search: "whole"}, nil)) })
	t.Run("EdgeTAM", func(t *testing.T) {
		correctionsAddUp(t, start(t, Config{Model: enginetest.MiniatureEdgeTAM(t), Threads: 1}, batched))
	})
}

func correctionsAddUp(t *testing.T, e *Engine) {
	first, second := refineAt("a", 20, 20, 0), refineAt("a", 70, 50, 1)
	for _, seeds := range []Frame{frame(t, 0, 0, seedBox("a", anyBox)), drawnSeeds(t, filled(anyBox))} {
		for _, on := range []int64{0, 3} {
			play := func(punctual []string, afterwards ...string) (last mask.Frame) {
				c := e.NewCamera("door")
				defer c.Close()
				for n := range on + 3 {
					f := frame(t, 0, n)
					if n == 0 {
						f = seeds
					}
					if n == on {
						f.Commands = slices.Concat(f.Commands, frame(t, 0, n, punctual...).Commands)
					}
					last = track(t, c, f).Frame
					for i := 0; n == on && i < len(afterwards); i++ {
						track(t, c, late(frame(t, 0, n, afterwards[i])))
					}
				}
				return last
			}
			want := play([]string{first, second})
			if !reflect.DeepEqual(play([]string{first}, second), want) || !reflect.DeepEqual(play(nil, first, second), want) {
				t.Errorf("on frame %d it matters when the corrections come", on)
			}
			if reflect.DeepEqual(play([]string{first}), want) || reflect.DeepEqual(play([]string{second}), want) {
				t.Errorf("on frame %d one of two corrections has no effect", on)
			}
		}
	}
}

// The slots lie side by side, so a bank that outgrew its own would spoil the next.
func TestNoNumberOfCorrectionsTouchesAnotherObject(t *testing.T) {
	for search, adjust := range map[string]func(*runner.Options){"whole": batched, "near": nil} {
		e := start(t, Config{Search: search, InputSize: 96}, adjust)
		busy, quiet := e.NewCamera("busy"), e.NewCamera("quiet")
		for n := range 24 {
			seeds, corrections := []string{}, slices.Repeat([]string{refineAt("b", 20+n, 30, n%2)}, 1+n/23*2*maxPasses)
			if n == 0 {
				seeds = []string{seedBox("a", anyBox), seedBox("b", anyBox.Add(image.Pt(9, 9)))}
			}
			got := track(t, busy, frame(t, 0, int64(n), append(seeds, corrections...)...))
			want := track(t, quiet, frame(t, 0, int64(n), seeds[:min(len(seeds), 1)]...))
			if strings.Contains(story(got), "refused") || !reflect.DeepEqual(got.Frame.Objects[0], want.Frame.Objects[0]) {
				t.Fatalf("%s, frame %d: %s: %+v, and alone %+v", search, n, story(got), got.Frame.Objects[0], want.Frame.Objects[0])
			}
		}
		if passes := len(busy.objects[1].latest.corrections); passes != maxPasses {
			t.Errorf("the last frame's corrections take %d passes", passes)
		}
	}
}

func TestACorrectionThatFailsLeavesItsObject(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("door")
	track(t, c, frame(t, 0, 0, seedBox("a", anyBox)))
	f := frame(t, 0, 1, refineAt("a", 20, 20, 0))
	f.Picture = brokenPicture{}
	if _, err := c.Track(t.Context(), f); err == nil {
		t.Error("a broken picture was tracked")
	}
	if r := track(t, c, frame(t, 0, 2)); len(r.Frame.Objects) != 1 || c.objects[0].latest.tracked {
		t.Errorf("got %s, want the object as it was", story(r))
	}
}

func TestAClickFindsALostObject(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), Search: "near", InputSize: 192}, nil).NewCamera("door")
	here, there := image.Rect(10, 10, 30, 30), image.Rect(100, 70, 150, 100)
	show(t, c, 0, here, seedBox("a", here))
	r, _ := show(t, c, 1, image.Rectangle{})
	expectStory(t, r, "hidden a; [1:a]")
	r, _ = show(t, c, 2, image.Rectangle{}, refineAt("a", 20, 20, 0))
	expectStory(t, r, `refused test line 1: "a" is hidden, so a click off it has nothing to remove: click on it, or give a box; [1:a]`)
	for n, commands := range [][]string{{refineAt("", 125, 85, 1)}, nil} {
		r, _ = show(t, c, 3+n, there, commands...)
		if iou := mask.IoU(r.Frame.Objects[0].Mask, filled(there)); iou < 0.9 {
			t.Errorf("frame %d: IoU %.2f", 3+n, iou)
		}
	}
}
