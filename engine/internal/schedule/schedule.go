// Package schedule decides what the model works on next. It holds no tensors and starts no goroutines.
//
// A job is one camera's frame: its picture is encoded once, then each of its objects is seeded or tracked. A step is one
// kind of that work, taken from whichever jobs have it waiting. Nothing is held back in the hope of a fuller batch.
package schedule

import (
	"cmp"
	"slices"

	"masktrack/engine/internal/bank"
)

// Kind is a kind of work.
type Kind int

// The kinds, in the order that a job goes through them.
const (
	Encode Kind = iota
	Seed
	Track
	kinds
)

// cost is roughly the arithmetic in one item of each kind.
var cost = [kinds]int64{Encode: 15, Seed: 1, Track: 20}

// An Account is what one camera has been given. The camera that has had least goes first, so one with many objects
// slows itself, not the others.
type Account struct{ spent int64 }

// A Job is one frame's work, with the caller's own data.
type Job[T any] struct {
	Data T
	Row  int // its row in the frame stores, from its Encode step on

	account     *Account
	count, next [kinds]int
}

// An Item is a job's picture, or its Index'th seed or tracked object.
type Item[T any] struct {
	*Job[T]
	Index int
}

// A Step is a batch of one kind.
type Step[T any] struct {
	Kind  Kind
	Items []Item[T]
}

// A Scheduler holds the jobs that are waiting or part done. Only one step may be out at a time.
type Scheduler[T any] struct {
	batches []int
	rows    bank.Pool
	jobs    []*Job[T]
	level   int64 // the account of the last camera to go first
}

// New makes a scheduler for the given batch sizes, ascending from 1, and that many rows in the frame stores.
func New[T any](batches []int, rows int) *Scheduler[T] {
	return &Scheduler[T]{batches: batches, rows: bank.Pool{Size: rows}}
}

// Submit adds a job.
func (s *Scheduler[T]) Submit(account *Account, data T, seeds, tracks int) *Job[T] {
	account.spent = max(account.spent, s.level) // time spent idle earns nothing
	job := &Job[T]{Data: data, account: account, count: [kinds]int{Encode: 1, Seed: seeds, Track: tracks}}
	s.jobs = append(s.jobs, job)
	return job
}

// Next takes the next step's items. It returns none when there is nothing to do.
func (s *Scheduler[T]) Next() Step[T] {
	slices.SortStableFunc(s.jobs, func(a, b *Job[T]) int { return cmp.Compare(a.account.spent, b.account.spent) })
	first := slices.IndexFunc(s.jobs, func(j *Job[T]) bool { return j.kind() != Encode || s.rows.Free() > 0 })
	if first < 0 {
		return Step[T]{}
	}
	s.level = max(s.level, s.jobs[0].account.spent)
	step := Step[T]{Kind: s.jobs[first].kind()}
	for size := s.size(step.Kind); len(step.Items) < size; { // one item from each job in turn
		for _, job := range s.jobs {
			if job.kind() == step.Kind && len(step.Items) < size {
				step.Items = append(step.Items, s.take(job, step.Kind))
			}
		}
	}
	return step
}

// size is how many of the waiting items to take: the largest batch that they fill, or fill but for one padding row.
func (s *Scheduler[T]) size(kind Kind) int {
	waiting := 0
	for _, job := range s.jobs {
		if job.kind() == kind {
			waiting += job.count[kind] - job.next[kind]
		}
	}
	switch kind {
	case Seed:
		return 1
	case Encode:
		waiting = min(waiting, s.rows.Free())
	}
	size := 1
	for _, batch := range s.batches {
		if batch <= waiting+1 {
			size = min(batch, waiting)
		}
	}
	return size
}

func (s *Scheduler[T]) take(job *Job[T], kind Kind) Item[T] {
	if kind == Encode {
		job.Row, _ = s.rows.Take()
	}
	job.account.spent += cost[kind]
	job.next[kind]++
	return Item[T]{job, job.next[kind] - 1}
}

// Remove takes a job out, and reports whether it was still in. The caller removes each job once it is Complete, and may
// do so sooner. Its row is free at once, since no later step can start before the one that is out has ended.
func (s *Scheduler[T]) Remove(job *Job[T]) bool {
	i := slices.Index(s.jobs, job)
	if i < 0 {
		return false
	}
	if job.next[Encode] > 0 {
		s.rows.Return(job.Row)
	}
	s.jobs = slices.Delete(s.jobs, i, i+1)
	return true
}

// Jobs lists the jobs that are in.
func (s *Scheduler[T]) Jobs() []*Job[T] { return slices.Clone(s.jobs) }

// Complete reports whether all of the job's items have been handed out.
func (j *Job[T]) Complete() bool { return j.kind() == kinds }

// kind is the kind of the job's next item.
func (j *Job[T]) kind() Kind {
	kind := Encode
	for kind < kinds && j.next[kind] == j.count[kind] {
		kind++
	}
	return kind
}
