// Package bank keeps the books of objects' memories: which entries of the device's store are whose, and how old each is.
// It holds no tensors.
package bank

// A Layout gives each slot a fixed number of entries for memories, and for pointers: the seed's, and a ring of the
// latest frames'. A ring has one entry more than is read, so that a frame can be written, judged and written again.
type Layout struct {
	Slots    int
	Memories int // read from a full bank, with the seed's
	Pointers int // likewise
}

// Entries names one entry of each kind.
type Entries struct{ Memory, Pointer int }

// Scratch is where padding is written. It follows the last slot, and nothing reads it.
func (l Layout) Scratch() Entries { return l.Seed(l.Slots) }

// Seed is where a slot's seed is written. Its ring follows.
func (l Layout) Seed(slot int) Entries {
	return Entries{slot * (l.Memories + 1), slot * (l.Pointers + 1)}
}

// A Bank is one object's slot, and how much of it is filled.
type Bank struct {
	layout  Layout
	slot    int
	tracked int64 // frames kept since the seed
}

// Start begins a bank afresh in a slot.
func (l Layout) Start(slot int) Bank { return Bank{layout: l, slot: slot} }

// SeedAge is how many kept frames the seed lies before the next.
func (b *Bank) SeedAge() int64 { return b.tracked + 1 }

// Read appends the entries that the next frame attends to: the seed's, and then the newest first.
func (b *Bank) Read(memories, pointers []int) ([]int, []int) {
	seed := b.layout.Seed(b.slot)
	return b.list(memories, seed.Memory, b.layout.Memories), b.list(pointers, seed.Pointer, b.layout.Pointers)
}

func (b *Bank) list(entries []int, seed, size int) []int {
	entries = append(entries, seed)
	for age := int64(1); age < min(b.tracked+1, int64(size)); age++ {
		entries = append(entries, ring(seed, size, b.tracked-age))
	}
	return entries
}

// Next is where the next frame is written. Nothing that Read lists is there.
func (b *Bank) Next() Entries {
	seed := b.layout.Seed(b.slot)
	return Entries{ring(seed.Memory, b.layout.Memories, b.tracked), ring(seed.Pointer, b.layout.Pointers, b.tracked)}
}

// Advance keeps what has been written to Next.
func (b *Bank) Advance() { b.tracked++ }

func ring(seed, size int, frame int64) int { return seed + 1 + int(frame%int64(size)) }
