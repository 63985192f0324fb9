package schedule

import (
	"math"
	"slices"
	"testing"
)

// playTurns has cameras that always have a new frame take turns. It returns how many frames each finished, and the
// most steps that a later frame of one object spent between being chosen and being finished.
func playTurns(s *Scheduler[int], accounts []*Account, objects []int, steps int) (frames []int, longest int) {
	frames, chosen := make([]int, len(objects)), make([]int, len(objects))
	for _, a := range accounts {
		s.Join(a)
	}
	for now := range steps {
		scaling := s.Admit() // the worker is ready for a step before these have queued their frames
		st, completed := step(s)
		for _, a := range scaling {
			i := slices.Index(accounts, a)
			s.Submit(a, 0, i, 0, objects[i])
			chosen[i] = now
		}
		if len(st.Items) == 0 {
			_, completed = step(s)
		}
		for _, i := range completed {
			if frames[i]++; objects[i] == 1 && frames[i] > 1 { // until its cost is known, a camera does not wait
				longest = max(longest, now+1-chosen[i])
			}
			s.Join(accounts[i])
		}
	}
	return frames, longest
}

func TestTurnsAreFairAndFramesDoNotAgeInThem(t *testing.T) {
	for name, c := range map[string]struct {
		objects    []int
		priorities []float64
		longest    int
	}{
		"sixteen alike":      {objects: slices.Repeat([]int{1}, 16), longest: 2},
		"two crowds":         {objects: []int{50, 1, 50, 1, 1}, longest: 6},
		"a crowd among many": {objects: []int{50, 1, 1, 1, 1, 1, 1, 1, 1}, longest: 6},
		"priorities":         {objects: []int{1, 1, 1}, priorities: []float64{1, 4, 0.5}, longest: 8}, // the highest overtakes the lowest
	} {
		var accounts []*Account
		for i := range c.objects {
			accounts = append(accounts, &Account{Priority: 1})
			if c.priorities != nil {
				accounts[i].Priority = c.priorities[i]
			}
		}
		frames, longest := playTurns(New[int](Lane{1, []int{1}, 4}), accounts, c.objects, 50_000)
		share := func(i int) float64 {
			return float64(int64(frames[i])*(cost[Encode]+int64(c.objects[i])*cost[Track])) / accounts[i].Priority
		}
		for i := range frames {
			if math.Abs(share(i)/share(0)-1) > 0.02 {
				t.Errorf("%s: frames %v give camera %d %.2f times its share", name, frames, i, share(i)/share(0))
			}
		}
		if longest > c.longest {
			t.Errorf("%s: a frame of two steps took %d, want at most %d", name, longest, c.longest)
		}
	}
}

func TestTurnsFillBatches(t *testing.T) {
	s := New[int](Lane{1, gpuBatches, 16})
	var accounts []*Account
	for range 64 {
		accounts = append(accounts, &Account{})
	}
	frames, _ := playTurns(s, accounts, slices.Repeat([]int{1}, 64), 1600)
	if least, most := slices.Min(frames), slices.Max(frames); least < 99 || most > 101 {
		t.Errorf("cameras had %d to %d frames, want the 100 that full batches give", least, most)
	}
}
