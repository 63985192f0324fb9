package accuracy

import (
	"fmt"
	"image"
	"testing"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	pets "masktrack/engine/enginetest/street"
	"masktrack/engine/mask"
)

// To the model, a click on someone far away means all of them. A click off their legs must not take the rest too, whether
// it is on the frame of their seed or a later one.
func TestANegativeClickOnASmallObjectLeavesTheRest(t *testing.T) {
	people := [][4]float64{{499, 155, 531, 234}}
	if enginetest.Long() {
		people = append(people, [4]float64{252, 217, 285, 309}, [4]float64{638, 238, 686, 323})
	}
	e, err := engine.Open(t.Context(), engine.Config{Model: enginetest.RealModel(t), Device: "cpu"})
	must(t, err)
	defer e.Close()
	pictures := pets.Frames(t, []int{0, 1})
	track := func(c *engine.Camera, n int, commands ...command.Command) *mask.Mask {
		r, err := c.Track(t.Context(), engine.Frame{
			Number: int64(n), Width: pets.Width, Height: pets.Height, Picture: engine.ImagePicture(pictures[n]), Commands: commands,
		})
		must(t, err)
		return r.Frame.Objects[0].Mask
	}
	for _, person := range people {
		plain := e.NewCamera("plain")
		whole := []*mask.Mask{track(plain, 0, command.Command{Op: command.Seed, Box: &person}), track(plain, 1)}
		seed := command.Command{Op: command.Seed, Name: "a", Mask: new(whole[0].RLE(pets.Width, pets.Height))}
		for n, was := range whole {
			foot := footOf(was)
			off := command.Command{Op: command.Refine, Name: "a", Points: []command.Point{{X: float64(foot.X), Y: float64(foot.Y), Off: true}}}
			c, commands := e.NewCamera(fmt.Sprint(n)), []command.Command{seed, off}
			if n > 0 {
				track(c, 0, seed)
				commands = commands[1:]
			}
			is, top := track(c, n, commands...), was.Box
			top.Max.Y -= top.Dy() * 3 / 5
			kept := share(within(was, top), is)
			t.Logf("%v, frame %d: %.2f of the head and chest are left, and %.2f of all", person, n, kept, share(was, is))
			if kept < 0.8 || covers(is, foot.X, foot.Y) || share(is, was) < 0.8 {
				t.Errorf("%v, frame %d: a click off %v has not cut just that part", person, n, foot)
			}
		}
	}
}

// footOf is the middle of a mask's first run of pixels, an eighth of the way up.
func footOf(m *mask.Mask) image.Point {
	y, left := m.Box.Max.Y-m.Box.Dy()/8, m.Box.Min.X
	for !covers(m, left, y) {
		left++
	}
	right := left
	for covers(m, right, y) {
		right++
	}
	return image.Pt((left+right)/2, y)
}

func covers(m *mask.Mask, x, y int) bool {
	return share(mask.New(image.Rect(x, y, x+1, y+1), []byte{255}), m) == 1
}
