package engine

import (
	"fmt"
	"sync"
	"testing"

	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// follow seeds the square on frame 0, and the bar on frame barFrom. It returns the square's masks.
func follow(t *testing.T, e *Engine, camera int, frames, barFrom int64) (masks []*mask.Mask) {
	c := e.NewCamera(fmt.Sprint(camera))
	defer c.Close()
	for n := range frames {
		var commands []string
		square, bar := shapes(camera, n)
		switch n {
		case 0:
			commands = []string{seedBox("square", square)}
		case barFrom:
			commands = []string{seedBox("bar", bar)}
		}
		objects := track(t, c, frame(t, camera, n, commands...)).Frame.Objects
		if want := 1 + int(min(n/barFrom, 1)); len(objects) != want {
			t.Errorf("camera %d has %d objects on frame %d, want %d", camera, len(objects), n, want)
			return nil
		}
		masks = append(masks, objects[0].Mask)
	}
	return masks
}

// checkIndependence compares cameras that run alone with the same run together, and joined by a second object.
func checkIndependence(t *testing.T, e *Engine, cameras int, frames int64) (alone [][]*mask.Mask) {
	for camera := range cameras {
		alone = append(alone, follow(t, e, camera, frames, frames))
	}
	var wg sync.WaitGroup
	for camera := range cameras {
		wg.Go(func() {
			for n, got := range follow(t, e, camera, frames, 20) {
				if iou := mask.IoU(got, alone[camera][n]); got == nil || iou < 0.999 {
					t.Errorf("camera %d, frame %d: IoU %v with its mask alone", camera, n, iou)
				}
			}
		})
	}
	wg.Wait()
	if mask.IoU(alone[0][frames-1], alone[1][frames-1]) > 0.99 {
		t.Error("the cameras have the same masks, so a mix-up would not show")
	}
	return alone
}

func TestCamerasAndObjectsAreIndependent(t *testing.T) {
	t.Run("one at a time", func(t *testing.T) { checkIndependence(t, start(t, Config{}, nil), 6, 26) })
	t.Run("in batches", func(t *testing.T) { checkIndependence(t, start(t, Config{}, batched), 6, 26) })
	t.Run("in batches of windows", func(t *testing.T) {
		checkIndependence(t, start(t, Config{Search: "near", InputSize: 128}, batched), 6, 26)
	})
	for search, size := range map[string]int{"whole": 192, "near": 224} {
		t.Run("real weights, "+search, func(t *testing.T) {
			if search == "whole" {
				enginetest.NeedLong(t)
			}
			e := start(t, Config{Model: enginetest.RealModel(t), Search: search, InputSize: size}, nil)
			for camera, masks := range checkIndependence(t, e, 2, 23) {
				for n, got := range masks {
					if square, _ := shapes(camera, int64(n)); mask.IoU(got, filled(square)) < 0.85 {
						t.Errorf("camera %d, frame %d: IoU %v with the square", camera, n, mask.IoU(got, filled(square)))
					}
				}
			}
		})
	}
}

func TestEveryKindOfSeedFindsItsObjectAndReportsItsComingAndGoing(t *testing.T) {
	c := start(t, Config{Model: enginetest.RealModel(t), InputSize: 256}, nil).NewCamera("a")
	square, _ := shapes(0, 0)
	first := frame(t, 0, 0,
		`{"op":"seed","name":"click","points":[[28,30]]}`,
		`{"op":"seed","name":"clicks","points":[[0.7,0.8],[0.85,0.8],[0.5,0.3]],"labels":[1,1,0],"units":"normalized"}`)
	first.Commands = append(first.Commands, command.Command{Op: command.Seed, Name: "mask", Mask: new(filled(square).RLE(width, height))})
	track(t, c, first)

	square, bar := shapes(0, 1)
	for i, o := range track(t, c, frame(t, 0, 1)).Frame.Objects {
		if iou := mask.IoU(o.Mask, []*mask.Mask{filled(square), filled(bar), filled(square)}[i]); iou < 0.85 || o.Score < 0.9 {
			t.Errorf("%s: IoU %v, score %v", o.Name, iou, o.Score)
		}
	}

	const objects = "[1:click 2:clicks 3:mask]"
	empty := frame(t, 0, 2)
	empty.Picture = ImagePicture(picture(0, 500))
	expectStory(t, track(t, c, empty), "hidden click; hidden clicks; hidden mask; "+objects)
	expectStory(t, track(t, c, frame(t, 0, 3)), "appeared click; appeared clicks; appeared mask; "+objects)
}
