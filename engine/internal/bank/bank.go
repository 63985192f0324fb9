// Package bank keeps the books of objects' memories: which rows of the device's stores are whose, and how old each is.
// It holds no tensors.
package bank

// A Layout divides the two stores, of memories and of pointers, into equal slots.
type Layout struct {
	Slots    int
	Memories int // rows for each slot: the seed's, and a ring of the latest frames'
	Pointers int // likewise
}

// Rows names one row in each store.
type Rows struct{ Memory, Pointer int }

// Scratch is where padding is written. It follows the last slot, and nothing reads it.
func (l Layout) Scratch() Rows { return l.seed(l.Slots) }

func (l Layout) seed(slot int) Rows { return Rows{slot * l.Memories, slot * l.Pointers} }

// A Bank is one object's slot, and how much of it is filled.
type Bank struct {
	layout  Layout
	slot    int
	tracked int64 // frames written since the seed
}

// Start begins a bank afresh in a slot, and says where to write its seed.
func (l Layout) Start(slot int) (Bank, Rows) { return Bank{layout: l, slot: slot}, l.seed(slot) }

// SeedAge is how many frames the seed lies before the next frame.
func (b *Bank) SeedAge() int64 { return b.tracked + 1 }

// Read lists the rows that the next frame attends to, the seed's and then the newest first, and counts them. Places
// left over repeat the seed's row, so that nothing unwritten is ever read.
func (b *Bank) Read(memoryRows, pointerRows []int32) (memories, pointers int) {
	seed := b.layout.seed(b.slot)
	return b.list(memoryRows, seed.Memory), b.list(pointerRows, seed.Pointer)
}

func (b *Bank) list(rows []int32, seed int) (count int) {
	count = int(min(b.tracked+1, int64(len(rows))))
	for age := range rows {
		rows[age] = int32(seed)
		if 0 < age && age < count {
			rows[age] = int32(ring(seed, len(rows), b.tracked-int64(age)))
		}
	}
	return count
}

// Next is where the next frame is written: over the oldest, once the ring is full.
func (b *Bank) Next() Rows {
	seed := b.layout.seed(b.slot)
	return Rows{ring(seed.Memory, b.layout.Memories, b.tracked), ring(seed.Pointer, b.layout.Pointers, b.tracked)}
}

// Advance records that Next has been written.
func (b *Bank) Advance() { b.tracked++ }

func ring(seed, rows int, frame int64) int { return seed + 1 + int(frame%int64(rows-1)) }
