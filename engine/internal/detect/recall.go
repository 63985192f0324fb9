package detect

import (
	"fmt"
	"image"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/motion"
)

// mostRecalls is on how many looks in a row a view's boxes are taken from memory. It bounds how long a change that is too
// faint to measure goes unseen.
const mostRecalls = 10

// A memory is what one camera's views showed when a model last saw each.
type memory struct {
	question string
	views    map[image.Rectangle]*remembered
}

type remembered struct {
	scene    motion.Scene
	glimpses []glimpse
	recalls  int
}

// recall gives what all the views show, and calls look for those that have changed since it last did.
func recall(q find.Query, views []image.Rectangle, look func([]image.Rectangle) ([][]glimpse, error)) (all []glimpse, err error) {
	before, _ := q.Memory.Swap(nil).(memory)
	now := memory{fmt.Sprintf("%q %v %v", q.Phrases, q.Confidence, q.Size), map[image.Rectangle]*remembered{}}
	var changed []image.Rectangle
	for _, view := range views {
		r := &remembered{}
		if q.Memory != nil {
			if err := r.scene.Start(q.Picture, view); err != nil {
				return nil, err
			}
		}
		if old := before.views[view]; old != nil && before.question == now.question && old.recalls < mostRecalls && old.scene.Like(&r.scene) {
			r = old
			r.recalls++
		} else {
			changed = append(changed, view)
		}
		now.views[view] = r
	}
	seen, err := look(changed)
	if err != nil {
		return nil, err
	}
	for i, view := range changed {
		now.views[view].glimpses = seen[i]
	}
	for _, view := range views {
		all = append(all, now.views[view].glimpses...)
	}
	q.Memory.Swap(now)
	return all, nil
}
