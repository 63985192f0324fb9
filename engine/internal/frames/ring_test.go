package frames

import (
	"container/list"
	"math/rand/v2"
	"slices"
	"testing"
)

// Cameras from CIF to 4K in 10 bits want more history than there is room for. Now and then one changes its size, stalls for
// a while, or has a frame kept for long.
func TestARingThatIsOverbookedNeverRefusesAFrame(t *testing.T) {
	type frame struct {
		part  *list.Element
		since int64
	}
	type camera struct {
		size, stalled int
		history       []frame
		kept          *list.Element
	}
	const ticks, wanted = 10_000, 60
	sizes := []int{152_064, 1_474_560, 3_317_760, 3_317_760, 6_031_872, 13_271_040, 26_542_080}
	r, random, cameras := ring{size: 4 << 30}, rand.New(rand.NewPCG(1, 2)), make([]camera, 32)
	used, sum := 0, 0
	take := func(size int) *list.Element {
		e := r.take(size)
		if e == nil {
			t.Fatalf("no room for %d bytes after %d laps, with %d in use", size, r.travelled.Load()/int64(r.size), used)
		}
		own := e.Value.(part)
		if before, after := e.Prev(), e.Next(); own.offset+size > r.size || after != nil && own.offset+size > after.Value.(part).offset ||
			before != nil && before.Value.(part).offset+before.Value.(part).size > own.offset {
			t.Fatalf("%v is not free", own)
		}
		used += size
		return e
	}
	give := func(e *list.Element) {
		used -= e.Value.(part).size
		r.give(e)
	}
	for range ticks {
		for i := range cameras {
			c := &cameras[i]
			if c.stalled > 0 {
				c.stalled--
				continue
			}
			switch luck := random.IntN(1000); {
			case luck == 0:
				c.stalled = random.IntN(300)
			case luck == 1 || c.size == 0:
				c.size = sizes[random.IntN(len(sizes))]
			case luck == 2:
				if c.kept != nil {
					give(c.kept)
				}
				c.kept = take(c.size)
			}
			if c.size > 0 {
				c.history = append(c.history, frame{take(c.size), r.travelled.Load()})
			}
			for len(c.history) > wanted || len(c.history) > 1 && r.nearsAgain(c.history[0].since) {
				give(c.history[0].part)
				c.history = slices.Delete(c.history, 0, 1)
			}
		}
		sum += used
	}
	if share := float64(sum) / ticks / float64(r.size); share < 0.6 {
		t.Errorf("only %.2f of it was in use, on average", share)
	}
}
