package schedule

import "testing"

func TestTasksTakeNoRowAndTheirShareOfTheTime(t *testing.T) {
	const tokens, prompts = 64, 2
	s := New[int](Lane{tokens, []int{1}, 1})
	var still, camera Account
	s.Submit(&camera, 0, 0, 0, 1)
	s.SubmitTask(&still, 0, 1, prompts)
	var done [2]int64
	for range 10_000 {
		_, completed := step(s)
		for _, who := range completed {
			if done[who]++; who == 0 {
				s.Submit(&camera, 0, 0, 0, 1)
			} else {
				s.SubmitTask(&still, 0, 1, prompts)
			}
		}
	}
	if want := done[1] * prompts / promptsPerUnit / (cost[Encode] + cost[Track]); want < 100 || done[0] < want-1 || done[0] > want+1 {
		t.Errorf("beside %d tasks the camera finished %d frames, want %d", done[1], done[0], want)
	}
}
