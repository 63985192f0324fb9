package bank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// A rig plays the store by the number of the frame that each entry holds.
type rig struct {
	*testing.T
	Bank
	stores [2]map[int]int64
}

const seedFrame = 0

var layout = Layout{Slots: 3, Memories: 7, Pointers: 16}

func newRig(t *testing.T) *rig {
	r := &rig{t, layout.Start(1), [2]map[int]int64{{}, {}}}
	r.write(layout.Seed(1), seedFrame)
	return r
}

func (r *rig) write(to Entries, frame int64) {
	if to.Memory/8 != 1 || to.Pointer/17 != 1 {
		r.Fatalf("frame %d is written outside its slot, to %v", frame, to)
	}
	r.stores[0][to.Memory], r.stores[1][to.Pointer] = frame, frame
}

func (r *rig) track(from, to int64) {
	for frame := from; frame <= to; frame++ {
		r.write(r.Next(), frame)
		r.Keep(frame)
	}
}

func (r *rig) correct(frame int64) {
	r.Forget(frame)
	r.write(r.Next(), frame)
	r.Correct(frame)
}

// read is the frames in the memories and in the pointers, each with its age, and with a star if it was prompted.
func (r *rig) read() (text [2]string) {
	r.write(r.Next(), -1) // an attempt that is not kept
	memories, pointers := r.Read()
	for i, records := range [2][]Record{memories, pointers} {
		for _, record := range records {
			text[i] += fmt.Sprintf(" %d%s:%d", r.stores[i][record.Entry], map[bool]string{true: "*"}[record.Prompted], record.Age)
		}
	}
	return text
}

func (r *rig) expect(memories string) {
	r.Helper()
	if got := r.read()[0][1:]; got != memories {
		r.Errorf("the memories are %s, want %s", got, memories)
	}
}

func TestBankReadsTheSeedThenTheNewestFirst(t *testing.T) {
	r := newRig(t)
	for frame := int64(1); frame < 100; frame++ {
		var want [2]string
		for i, size := range []int64{7, 16} {
			want[i] = fmt.Sprintf(" 0*:%d", frame)
			for age := int64(1); age < min(frame, size); age++ {
				want[i] += fmt.Sprintf(" %d:%d", frame-age, age)
			}
		}
		if got := r.read(); got != want {
			t.Fatalf("frame %d reads %v, want %v", frame, got, want)
		}
		r.track(frame, frame)
	}
	if got := layout.Size(); got != (Entries{24, 51}) {
		t.Errorf("scratch is %v", got)
	}
}

func TestTheLatestCorrectionsStay(t *testing.T) {
	r := newRig(t)
	r.track(1, 29)
	r.correct(30)
	r.track(31, 31)
	r.expect("0:6 31:1 30*:2")
	r.track(32, 49)
	r.expect("0:6 49:1 48:2 47:3 46:4 45:5 30*:20")
	r.correct(50)
	r.track(51, 59)
	r.correct(60)
	r.track(61, 69)
	r.expect("0:6 69:1 68:2 67:3 66:4 60*:10 50:6")
	if got, want := r.read()[1], " 0*:70 69:1 68:2 67:3 66:4 65:5 64:6 63:7 62:8 61:9 60*:10 50*:20"; got != want {
		t.Errorf("the pointers are%s, want%s", got, want)
	}
}

func TestAFrameIsCorrectedAgainFromWhatCameBeforeIt(t *testing.T) {
	r := newRig(t)
	r.track(1, 2)
	r.correct(3)
	r.Forget(3)
	r.expect("0*:3 2:1 1:2")
}

func TestACorrectionInThePastForgetsWhatFollowed(t *testing.T) {
	r := newRig(t)
	r.track(1, 3)
	r.correct(3)
	r.correct(3)
	r.track(4, 5)
	r.correct(6)
	r.Forget(5)
	r.correct(4)
	r.track(5, 9)
	r.expect("0:6 9:1 8:2 7:3 6:4 4*:6 3:6")
}

func TestNoRunOfCorrectionsOverfillsABankOrRepeatsAFrame(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	for frame, n := int64(1), 0; n < 5000; frame, n = frame+1, n+1 {
		if random.IntN(3) > 0 {
			r.track(frame, frame)
		} else {
			frame = max(frame-random.Int64N(4), 1)
			r.correct(frame)
		}
		r.read()
		memories, pointers := r.Read()
		for i, records := range [2][]Record{memories, pointers} {
			size, newer := []int{7, 16}[i], Record{Frame: frame + 1}
			for _, record := range records[1:] {
				if len(records) > size || r.stores[i][record.Entry] != record.Frame || record.Frame >= newer.Frame ||
					record.Age < 1 || !record.Prompted && record.Age >= int64(size) {
					t.Fatalf("after frame %d the bank reads %v from %v", frame, records, r.stores[i])
				}
				newer = record
			}
		}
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
