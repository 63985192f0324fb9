package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var gpuBatches = []int{1, 2, 4, 8}

// step runs one step, and returns the jobs that it completed.
func step(s *Scheduler[int]) (st Step[int], completed []int) {
	st = s.Next()
	for _, item := range st.Items {
		if item.Complete() && s.Remove(item.Job) {
			completed = append(completed, item.Data)
		}
	}
	return st, completed
}

func TestWaitingWorkIsBatchedAcrossCameras(t *testing.T) {
	for cameras, want := range map[int][]int{
		1: {1, 1}, 3: {3, 3}, 5: {4, 1, 4, 1}, 7: {7, 7}, 16: {8, 8, 8, 8}, 20: {8, 8, 8, 4, 8, 4},
	} {
		s := New[int](Lane{1, gpuBatches, 16})
		for i := range cameras {
			s.Submit(&Account{}, 0, i, 0, 1)
		}
		var sizes []int
		for st, _ := step(s); len(st.Items) > 0; st, _ = step(s) {
			sizes = append(sizes, len(st.Items))
		}
		if !slices.Equal(sizes, want) {
			t.Errorf("%d cameras: steps of %v, want %v", cameras, sizes, want)
		}
	}
}

// play keeps each camera busy for so many steps, and counts the frames that each finishes.
func play(s *Scheduler[int], accounts []Account, objects []int, steps int) []int {
	frames := make([]int, len(objects))
	for i, n := range objects {
		s.Submit(&accounts[i], 0, i, 0, n)
	}
	for range steps {
		_, completed := step(s)
		for _, i := range completed {
			frames[i]++
			s.Submit(&accounts[i], 0, i, 0, objects[i])
		}
	}
	for _, job := range s.Jobs() {
		s.Remove(job)
	}
	return frames
}

func TestCamerasShareByCost(t *testing.T) {
	frames := play(New[int](Lane{1, []int{1}, 4}), make([]Account, 2), []int{1, 50}, 20000)
	light, heavy := int64(frames[0])*(cost[Encode]+cost[Track]), int64(frames[1])*(cost[Encode]+50*cost[Track])
	if ratio := float64(light) / float64(heavy); ratio < 0.98 || ratio > 1.02 {
		t.Errorf("frames %v: the light camera had %.2f times the heavy one's work", frames, ratio)
	}
}

func TestIdleTimeEarnsNothing(t *testing.T) {
	s, accounts := New[int](Lane{1, []int{1}, 4}), make([]Account, 2)
	play(s, accounts, []int{1}, 1000)
	if frames := play(s, accounts, []int{1, 1}, 100); frames[0] < 24 || frames[1] < 24 {
		t.Errorf("after the second camera woke: frames %v, want 25 each", frames)
	}
}

// With jobs coming and being withdrawn at random, each item is handed out once, after its picture, on a row of its own.
func TestRandomWorkIsDoneOnceAndInOrder(t *testing.T) {
	const rows = 5
	random := rand.New(rand.NewPCG(3, 4))
	s := New[int](Lane{1, gpuBatches, rows}, Lane{3, []int{1, 4}, rows})
	want, got := map[*Job[int]][kinds]int{}, map[*Job[int]][kinds]int{}
	for round := 0; round < 5000 || len(s.Jobs()) > 0; round++ {
		if round < 5000 && random.IntN(5) == 0 {
			seeds, tracks := random.IntN(3), random.IntN(12)
			want[s.Submit(&Account{}, random.IntN(2), 0, seeds, tracks)] = [kinds]int{1, seeds, tracks}
		}
		if jobs := s.Jobs(); len(jobs) > 0 && random.IntN(40) == 0 {
			job := jobs[random.IntN(len(jobs))]
			s.Remove(job)
			want[job] = got[job]
		}
		waiting := len(s.Jobs())
		st, _ := step(s)
		if (len(st.Items) == 0) != (waiting == 0) || len(st.Items) > 8 {
			t.Fatalf("a step of %d with %d jobs waiting", len(st.Items), waiting)
		}
		for _, item := range st.Items {
			done := got[item.Job]
			if item.lane != st.Lane || item.Index != done[st.Kind] || (done[Encode] == 0) != (st.Kind == Encode) {
				t.Fatalf("item %d of kind %d came after %v", item.Index, st.Kind, done)
			}
			done[st.Kind]++
			got[item.Job] = done
		}
		held := map[[2]int]bool{}
		for _, job := range s.Jobs() {
			if got[job][Encode] > 0 {
				if held[[2]int{job.lane, job.Row}] || job.Row >= rows {
					t.Fatalf("row %d is not this job's alone", job.Row)
				}
				held[[2]int{job.lane, job.Row}] = true
			}
		}
	}
	for job, counts := range want {
		if got[job] != counts {
			t.Fatalf("a job had %v, want %v", got[job], counts)
		}
	}
	if free := s.rows[0].Free() + s.rows[1].Free(); free != 2*rows {
		t.Errorf("%d rows came back", free)
	}
}
