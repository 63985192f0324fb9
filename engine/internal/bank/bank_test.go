package bank

import (
	"slices"
	"testing"
)

// The store is played by the number of the frame that each entry holds.
func TestBankReadsTheSeedThenTheNewestFirst(t *testing.T) {
	layout := Layout{Slots: 3, Memories: 7, Pointers: 16}
	memories, pointers := map[int]int{}, map[int]int{}
	write := func(to Entries, frame int) {
		if to.Memory/8 != 1 || to.Pointer/17 != 1 {
			t.Fatalf("frame %d is written outside its slot, to %v", frame, to)
		}
		memories[to.Memory], pointers[to.Pointer] = frame, frame
	}
	b := layout.Start(1)
	write(layout.Seed(1), 1000)
	for frame := 1; frame < 100; frame++ {
		check := func(entries []int, size int, store map[int]int) {
			want := []int{1000}
			for age := 1; age < min(frame, size); age++ {
				want = append(want, frame-age)
			}
			var got []int
			for _, entry := range entries {
				got = append(got, store[entry])
			}
			if !slices.Equal(got, want) {
				t.Fatalf("frame %d reads %v, want %v", frame, got, want)
			}
		}
		write(b.Next(), -1) // a look that is not kept
		m, p := b.Read(nil, nil)
		check(m, 7, memories)
		check(p, 16, pointers)
		if b.SeedAge() != int64(frame) {
			t.Fatalf("on frame %d the seed's age is %d", frame, b.SeedAge())
		}
		write(b.Next(), frame)
		b.Advance()
	}
	if got := layout.Scratch(); got != (Entries{24, 51}) {
		t.Errorf("scratch is %v", got)
	}
}

func TestPoolReusesBeforeItGrows(t *testing.T) {
	p := Pool{Size: 3}
	var got []int
	take := func() {
		if n, ok := p.Take(); ok {
			got = append(got, n)
		}
	}
	take()
	take()
	p.Return(0)
	if p.Free() != 2 {
		t.Errorf("%d are free, want 2", p.Free())
	}
	take()
	take()
	take()
	if !slices.Equal(got, []int{0, 1, 0, 2}) || p.Free() != 0 {
		t.Errorf("took %v, leaving %d", got, p.Free())
	}
}
