package schedule

import (
	"cmp"
	"slices"
)

// A live camera that queued a frame at once would see it grow old behind the other cameras' work. So it waits in line
// with no frame, and chooses one when its turn comes.

// Join puts a camera in line for a turn. If it is in one, it gives that up and competes for the next.
func (s *Scheduler[T]) Join(a *Account) {
	s.Leave(a)
	a.spent = max(a.spent, s.level-a.lastTurn) // time spent idle earns one turn at most
	s.line = append(s.line, a)
}

// Leave ends a camera's turn, or takes it out of the line.
func (s *Scheduler[T]) Leave(a *Account) {
	if a.inTurn {
		a.inTurn, a.lastTurn = false, cmp.Or(a.spent-a.turnBegan, a.lastTurn)
	}
	same := func(b *Account) bool { return a == b }
	s.line, s.inTurn = slices.DeleteFunc(s.line, same), slices.DeleteFunc(s.inTurn, same)
}

// Admit begins the turns that have come, first for the camera that has had least, and returns their accounts.
func (s *Scheduler[T]) Admit() (admitted []*Account) {
	slices.SortStableFunc(s.line, func(a, b *Account) int { return cmp.Compare(a.spent, b.spent) })
	s.line = slices.DeleteFunc(s.line, func(a *Account) bool {
		if s.rivals(a) >= s.atOnce {
			return false
		}
		a.inTurn, a.turnBegan = true, a.spent
		s.inTurn, admitted = append(s.inTurn, a), append(admitted, a)
		return true
	})
	return admitted
}

// rivals counts the cameras in turn that a has to wait for. It does not wait for one that is a whole turn of its own
// ahead of it, so a frame with many objects cannot keep the others out.
func (s *Scheduler[T]) rivals(a *Account) (n int) {
	for _, b := range s.inTurn {
		if b.spent <= a.spent+a.lastTurn {
			n++
		}
	}
	return n
}

// turnsAtOnce is how many cameras it takes to keep a device busy: one batch running, and the next being scaled. A CPU
// runs no batches, and scales with the cores that would run the model.
func turnsAtOnce(lanes []Lane) int {
	cameras := 1
	for _, lane := range lanes {
		if batch := slices.Max(lane.Batches); batch > 1 {
			cameras = max(cameras, 2*batch)
		}
	}
	return cameras
}

// anticipates reports whether the CPU is kept for a camera in turn that is still scaling its frame, rather than given to
// one that has had more. That one would otherwise get a step for every frame of every other camera.
func (s *Scheduler[T]) anticipates(next *Account) bool {
	return s.atOnce == 1 && slices.ContainsFunc(s.inTurn, func(a *Account) bool {
		return a.spent < next.spent && !slices.ContainsFunc(s.jobs, func(j *Job[T]) bool { return j.account == a })
	})
}

// lowest is the least that any busy camera has had. The jobs must be in order.
func (s *Scheduler[T]) lowest() int64 {
	spent := s.jobs[0].account.spent
	for _, a := range slices.Concat(s.inTurn, s.line[:min(len(s.line), 1)]) {
		spent = min(spent, a.spent)
	}
	return spent
}
