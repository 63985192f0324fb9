// Package bank keeps the books of objects' memories: which entries of the device's store are whose, and how old each is.
// It holds no tensors.
package bank

import "slices"

// Corrections is how many corrected frames a bank holds on to, besides its seed. Each takes the place of an ordinary
// frame, so a bank is no larger and no dearer to read for them.
const Corrections = 2

// A Layout gives each slot a fixed number of entries for memories, and for pointers. It has one more of each than is
// read, so that a frame can be written, judged and written again.
type Layout struct {
	Slots    int
	Memories int // read from a full bank, with the seed's
	Pointers int // likewise
}

// Entries names one entry of each kind.
type Entries struct{ Memory, Pointer int }

// Size is the number of entries of each kind in all the slots.
func (l Layout) Size() Entries { return l.Seed(l.Slots) }

// Seed is where a slot's seed is written. Its other entries follow.
func (l Layout) Seed(slot int) Entries {
	return Entries{slot * (l.Memories + 1), slot * (l.Pointers + 1)}
}

// A Record says what an entry holds.
type Record struct {
	Entry    int
	Frame    int64
	Age      int64 // how many kept frames it lies before the next
	Prompted bool  // it is the seed or a correction
}

// A Bank is what one object's slot holds. A copy keeps its own books.
type Bank struct{ memories, pointers shelf }

// Start begins a bank afresh in a slot.
func (l Layout) Start(slot int) Bank {
	start := func(entry, size int) shelf {
		return shelf{size: size, seed: Record{Entry: entry, Age: 1, Prompted: true}}
	}
	seed := l.Seed(slot)
	return Bank{start(seed.Memory, l.Memories), start(seed.Pointer, l.Pointers)}
}

// Read lists what the next frame attends to: the seed, and then the newest first.
//
// What came before a correction shows the mistake, and would bring it back. So the ordinary frames among that are left
// out, and the prompted ones' memories pass for the oldest ordinary ones, which count least.
func (b *Bank) Read() (memories, pointers []Record) {
	memories = b.memories.read()
	last := 1 + slices.IndexFunc(memories[1:], func(r Record) bool { return r.Prompted }) // or else the seed
	for i, r := range memories {
		if r.Prompted && i != last {
			memories[i].Prompted, memories[i].Age = false, int64(b.memories.size-1)
		}
	}
	return memories, b.pointers.read()
}

// Essentials lists the entries of the last prompt, and then those of the newest frame if that is another.
func (b *Bank) Essentials() []Entries {
	memories, pointers := b.memories.rest, b.pointers.rest
	prompted := func(r Record) bool { return r.Prompted }
	list := []Entries{{b.memories.seed.Entry, b.pointers.seed.Entry}}
	if m, p := slices.IndexFunc(memories, prompted), slices.IndexFunc(pointers, prompted); m >= 0 && p >= 0 {
		list[0] = Entries{memories[m].Entry, pointers[p].Entry}
	}
	if len(memories) > 0 && len(pointers) > 0 && !memories[0].Prompted {
		list = append(list, Entries{memories[0].Entry, pointers[0].Entry})
	}
	return list
}

// Newest is the last frame that was kept, or 0 if there is only the seed.
func (b *Bank) Newest() int64 {
	if len(b.memories.rest) == 0 {
		return 0
	}
	return b.memories.rest[0].Frame
}

// Next is where the next frame is written. Nothing that Read lists is there.
func (b *Bank) Next() Entries { return Entries{b.memories.next(), b.pointers.next()} }

// Keep adds what has been written to Next.
func (b *Bank) Keep(frame int64) {
	b.memories.add(Record{Entry: b.memories.next(), Frame: frame})
	b.pointers.add(Record{Entry: b.pointers.next(), Frame: frame})
}

// Correct is Keep for a corrected frame, which stays until newer corrections push it out. What came from that frame or
// a later one is forgotten, since those are to be tracked again.
func (b *Bank) Correct(frame int64) {
	for _, s := range []*shelf{&b.memories, &b.pointers} {
		entry := s.next()
		s.forget(func(r Record) bool { return r.Frame >= frame })
		s.add(Record{Entry: entry, Frame: frame, Prompted: true})
	}
}

// Forget takes out what came from one frame, unless that is the seed.
func (b *Bank) Forget(frame int64) {
	for _, s := range []*shelf{&b.memories, &b.pointers} {
		s.forget(func(r Record) bool { return r.Frame == frame })
	}
}

// A shelf is a slot's entries of one kind.
type shelf struct {
	size int // the most that are read
	seed Record
	rest []Record // the newest first; never changed in place
}

func (s *shelf) read() []Record {
	records, outdated := append(make([]Record, 0, s.size), s.seed), false
	for _, r := range s.rest {
		if r.Prompted || !outdated {
			records = append(records, r)
		}
		outdated = outdated || r.Prompted
	}
	return records
}

func (s *shelf) next() int {
	entry := s.seed.Entry + 1
	for slices.ContainsFunc(s.rest, func(r Record) bool { return r.Entry == entry }) {
		entry++
	}
	return entry
}

// add makes room by letting go of the oldest ordinary frame. A correction that newer ones push out becomes one.
func (s *shelf) add(newest Record) {
	rest, corrections := make([]Record, 0, s.size), 0
	for _, r := range append([]Record{newest}, s.rest...) {
		r.Age++
		if r.Prompted = r.Prompted && corrections < min(Corrections, s.size-1); r.Prompted {
			corrections++
		}
		if r.Prompted || r.Age < int64(s.size) {
			rest = append(rest, r)
		}
	}
	for i := len(rest) - 1; len(rest) >= s.size; i-- {
		if !rest[i].Prompted {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	s.seed.Age, s.rest = s.seed.Age+1, rest
}

// forget takes out the records that match, as if they had never been added.
func (s *shelf) forget(match func(Record) bool) {
	var rest []Record
	var gone int64
	for _, r := range s.rest {
		if match(r) {
			gone++
		} else {
			r.Age -= gone
			rest = append(rest, r)
		}
	}
	s.seed.Age, s.rest = s.seed.Age-gone, rest
}
