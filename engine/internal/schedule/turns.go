package schedule

import (
	"cmp"
	"slices"
)

// A live camera that queued a frame at once would see it grow old behind the other cameras' work. So it waits in line
// with no frame, and chooses one when it is given a seat.

// Join puts a camera in line for a turn. If it has a seat, it gives that up and competes for it again.
func (s *Scheduler[T]) Join(a *Account) {
	s.Leave(a)
	a.spent = max(a.spent, s.level-a.lastTurn) // time spent idle earns one turn at most
	s.line = append(s.line, a)
}

// Leave takes a camera out of its seat, or out of the line.
func (s *Scheduler[T]) Leave(a *Account) {
	if a.seated {
		a.seated, a.lastTurn = false, cmp.Or(a.spent-a.seatedAt, a.lastTurn)
	}
	same := func(b *Account) bool { return a == b }
	s.line, s.seated = slices.DeleteFunc(s.line, same), slices.DeleteFunc(s.seated, same)
}

// Admit seats the cameras whose turn has come, the one that has had least first, and returns them.
func (s *Scheduler[T]) Admit() (admitted []*Account) {
	slices.SortStableFunc(s.line, func(a, b *Account) int { return cmp.Compare(a.spent, b.spent) })
	s.line = slices.DeleteFunc(s.line, func(a *Account) bool {
		if s.rivals(a) >= s.seats {
			return false
		}
		a.seated, a.seatedAt = true, a.spent
		s.seated, admitted = append(s.seated, a), append(admitted, a)
		return true
	})
	return admitted
}

// rivals counts the seated cameras that a has to wait for. It does not wait for one that is a whole turn of its own
// ahead of it, so a frame with many objects cannot keep the others out.
func (s *Scheduler[T]) rivals(a *Account) (n int) {
	for _, b := range s.seated {
		if b.spent <= a.spent+a.lastTurn {
			n++
		}
	}
	return n
}

// seatsFor is how many cameras it takes to keep a device busy: one batch running, and the next being scaled. A CPU
// runs no batches, and scales with the cores that would run the model.
func seatsFor(lanes []Lane) int {
	seats := 1
	for _, lane := range lanes {
		if batch := slices.Max(lane.Batches); batch > 1 {
			seats = max(seats, 2*batch)
		}
	}
	return seats
}

// anticipates reports whether the CPU is kept for a seated camera that is still scaling its frame, rather than given to
// one that has had more. That one would otherwise get a step for every frame of every other camera.
func (s *Scheduler[T]) anticipates(next *Account) bool {
	return s.seats == 1 && slices.ContainsFunc(s.seated, func(a *Account) bool {
		return a.spent < next.spent && !slices.ContainsFunc(s.jobs, func(j *Job[T]) bool { return j.account == a })
	})
}

// lowest is the least that any busy camera has had. The jobs must be in order.
func (s *Scheduler[T]) lowest() int64 {
	spent := s.jobs[0].account.spent
	for _, a := range slices.Concat(s.seated, s.line[:min(len(s.line), 1)]) {
		spent = min(spent, a.spent)
	}
	return spent
}
