package bank

import (
	"slices"
	"testing"
)

// The stores are played by the number of the frame that each row holds.
func TestBankReadsTheSeedThenTheNewestFirst(t *testing.T) {
	layout := Layout{Slots: 3, Memories: 7, Pointers: 16}
	memories, pointers := map[int32]int{}, map[int32]int{}
	write := func(to Rows, frame int) {
		if to.Memory/7 != 1 || to.Pointer/16 != 1 {
			t.Fatalf("frame %d is written outside its slot, to %v", frame, to)
		}
		memories[int32(to.Memory)], pointers[int32(to.Pointer)] = frame, frame
	}
	b, seed := layout.Start(1)
	write(seed, 0)
	for frame := 1; frame < 100; frame++ {
		check := func(rows []int32, count int, store map[int32]int) {
			want := make([]int, len(rows)) // padding is the seed again
			for age := 1; age < min(frame, len(rows)); age++ {
				want[age] = frame - age
			}
			var got []int
			for _, row := range rows {
				if held, ok := store[row]; ok {
					got = append(got, held)
				}
			}
			if !slices.Equal(got, want) || count != min(frame, len(rows)) {
				t.Fatalf("frame %d reads %d of %v, want %v", frame, count, got, want)
			}
		}
		memoryRows, pointerRows := make([]int32, 7), make([]int32, 16)
		m, p := b.Read(memoryRows, pointerRows)
		check(memoryRows, m, memories)
		check(pointerRows, p, pointers)
		if b.SeedAge() != int64(frame) {
			t.Fatalf("on frame %d the seed's age is %d", frame, b.SeedAge())
		}
		write(b.Next(), frame)
		b.Advance()
	}
	if got := layout.Scratch(); got != (Rows{21, 48}) {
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
