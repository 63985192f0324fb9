// Package schedule decides what the model works on next. It holds no tensors and starts no goroutines.
//
// A job is one picture from a camera: it is encoded once, then each of its objects is seeded or tracked. A step is one
// kind of that work on pictures of one shape, taken from whichever jobs have it waiting.
// Nothing is held back in the hope of a fuller batch.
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
	Task // a slice of the work on a still; see SubmitTask
	kinds
)

// cost is roughly the arithmetic for each token in one item of each kind.
var cost = [kinds]int64{Encode: 15, Seed: 1, Track: 20}

// An Account is what one camera has been given. The camera that has had least goes first, so one with many objects
// slows itself, not the others.
type Account struct {
	Priority float64 // divides what it is charged; 0 means 1

	spent               int64
	inTurn              bool
	turnBegan, lastTurn int64 // spent when its turn began, and the cost of the one before
}

func (a *Account) charge(work int64) {
	const resolution = 64 // so that a high priority does not round small work to nothing
	a.spent += int64(float64(work*resolution) / cmp.Or(a.Priority, 1))
}

// A Lane is the pictures of one shape.
type Lane struct {
	Tokens  int
	Batches []int // ascending from 1
	Rows    int   // in its frame stores
}

// A Job is one picture's work, with the caller's own data.
type Job[T any] struct {
	Data T
	Row  int // its row in the frame stores, from its Encode step on

	lane        int
	account     *Account
	count, next [kinds]int
	work        int64 // of its Task
}

// An Item is a job's picture, or its Index'th seed or tracked object.
type Item[T any] struct {
	*Job[T]
	Index int
}

// A Step is a batch of one kind in one lane.
type Step[T any] struct {
	Lane  int
	Kind  Kind
	Items []Item[T]
}

// A Scheduler holds the jobs that are waiting or part done. Several steps may be out, if they are done in order.
type Scheduler[T any] struct {
	lanes []Lane
	rows  []bank.Pool // for each lane
	jobs  []*Job[T]
	level int64 // the account of the last camera to go first

	atOnce       int // how many cameras may be in their turns
	line, inTurn []*Account
}

// New makes a scheduler.
func New[T any](lanes ...Lane) *Scheduler[T] {
	s := &Scheduler[T]{rows: make([]bank.Pool, len(lanes))}
	s.Widen(lanes)
	return s
}

// Widen gives the lanes more batches and rows.
func (s *Scheduler[T]) Widen(lanes []Lane) {
	s.lanes, s.atOnce = lanes, turnsAtOnce(lanes)
	for i, lane := range lanes {
		s.rows[i].Size = lane.Rows
	}
}

// Submit adds a job.
func (s *Scheduler[T]) Submit(account *Account, lane int, data T, seeds, tracks int) *Job[T] {
	if !account.inTurn {
		account.spent = max(account.spent, s.level) // time spent idle earns nothing
	}
	job := &Job[T]{Data: data, lane: lane, account: account, count: [kinds]int{Encode: 1, Seed: seeds, Track: tracks}}
	s.jobs = append(s.jobs, job)
	return job
}

// Next takes the next step's items. It returns none when there is nothing to do until a job comes or a turn ends.
func (s *Scheduler[T]) Next() Step[T] {
	slices.SortStableFunc(s.jobs, func(a, b *Job[T]) int { return cmp.Compare(a.account.spent, b.account.spent) })
	first := slices.IndexFunc(s.jobs, func(j *Job[T]) bool {
		return !j.Complete() && (j.kind() != Encode || s.rows[j.lane].Free() > 0)
	})
	if first < 0 || s.anticipates(s.jobs[first].account) {
		return Step[T]{}
	}
	s.level = max(s.level, s.lowest())
	step := Step[T]{Lane: s.jobs[first].lane, Kind: s.jobs[first].kind()}
	for size := s.size(step); len(step.Items) < size; { // one item from each job in turn
		for _, job := range s.jobs {
			if step.suits(job) && len(step.Items) < size {
				step.Items = append(step.Items, s.take(job, step.Kind))
			}
		}
	}
	return step
}

func (s Step[T]) suits(job *Job[T]) bool { return job.lane == s.Lane && job.kind() == s.Kind }

// size is how many of the waiting items to take: the largest batch that they fill to three quarters.
func (s *Scheduler[T]) size(step Step[T]) int {
	waiting := 0
	for _, job := range s.jobs {
		if step.suits(job) {
			waiting += job.count[step.Kind] - job.next[step.Kind]
		}
	}
	switch step.Kind {
	case Seed, Task:
		return 1
	case Encode:
		waiting = min(waiting, s.rows[step.Lane].Free())
	}
	size := 1
	for _, batch := range s.lanes[step.Lane].Batches {
		if 3*batch <= 4*waiting {
			size = min(batch, waiting)
		}
	}
	return size
}

func (s *Scheduler[T]) take(job *Job[T], kind Kind) Item[T] {
	if kind == Encode {
		job.Row, _ = s.rows[job.lane].Take()
	}
	job.account.charge(cost[kind] * int64(s.lanes[job.lane].Tokens))
	if kind == Task {
		job.account.charge(job.work)
	}
	job.next[kind]++
	return Item[T]{job, job.next[kind] - 1}
}

// Remove takes a job out, and reports whether it was still in. The caller removes each job once it is Complete and its
// steps are back, and may do so sooner. Its row is free at once, since a later step is done after those that are out.
func (s *Scheduler[T]) Remove(job *Job[T]) bool {
	i := slices.Index(s.jobs, job)
	if i < 0 {
		return false
	}
	if job.next[Encode] > 0 {
		s.rows[job.lane].Return(job.Row)
	}
	s.jobs = slices.Delete(s.jobs, i, i+1)
	return true
}

// Jobs lists the jobs that are in.
func (s *Scheduler[T]) Jobs() []*Job[T] { return slices.Clone(s.jobs) }

// Complete reports whether all of the job's items have been handed out.
func (j *Job[T]) Complete() bool { return j.kind() == kinds }

// Abandon makes the job Complete with the items that have been handed out.
func (j *Job[T]) Abandon() { j.count = j.next }

// kind is the kind of the job's next item.
func (j *Job[T]) kind() Kind {
	kind := Encode
	for kind < kinds && j.next[kind] == j.count[kind] {
		kind++
	}
	return kind
}
