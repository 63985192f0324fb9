package runner

import (
	"errors"
	"slices"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/device"
	"masktrack/engine/internal/frames"
	"masktrack/engine/internal/sam2"
)

// A Picture is a view, and the row of the frame stores that it is to fill.
type Picture struct {
	Pixels []byte        // packed RGB,
	Order  *frames.Order // or else how to make that of a frame on the device
	Row    int
}

// Encode fills rows of one lane's frame stores. Steps are done in order, so the next may read them at once.
func (r *Runner) Encode(lane int, pictures []Picture) *Step {
	l := r.lanes[lane]
	index, batch := l.fit(len(pictures))
	return r.start(func(s *Step) {
		pictures := l.fillPixels(s, pictures)
		s.run(l.launcher(l.frame[index]), size{batch: batch})
		for first, n := 0, 0; first < len(pictures); first += n { // rows that follow each other take one copy
			for n = 1; first+n < len(pictures) && pictures[first+n].Row == pictures[first].Row+n; {
				n++
			}
			for name, store := range l.stores {
				s.copyOut(store.address+uintptr(pictures[first].Row*store.rowSize), name+sam2.Encoded, first*store.rowSize, n*store.rowSize)
			}
		}
		s.end(&r.clock.Frame, len(pictures))
	})
}

// fillPixels puts the pictures in the frame graph's input, where any bytes will do for padding. It returns them in their
// order there: first those that go up, and then those that are made on the device.
func (l *lane) fillPixels(s *Step, pictures []Picture) []Picture {
	var sent, made []Picture
	var orders []*frames.Order
	for _, p := range pictures {
		if p.Order == nil {
			sent = append(sent, p)
		} else {
			made, orders = append(made, p), append(orders, p.Order)
		}
	}
	each := l.window.Times(sam2.Stride).Tokens() * 3
	if len(sent) > 0 {
		pixels := input[byte](s, sam2.Pixels, len(sent)*each)
		for i, p := range sent {
			copy(pixels[i*each:][:each], p.Pixels)
		}
	}
	if len(made) > 0 {
		s.do(func(device.Device) error {
			return s.scaler.Queue(orders, l.buffers[sam2.Pixels].address+uintptr(len(sent)*each))
		})
	}
	return append(sent, made...)
}

// Track looks for seeded objects in views of one lane, and makes a memory of what it finds for each to Keep. The objects
// must be left alone until the step has been waited for.
func (r *Runner) Track(targets []Target) *Step {
	l := r.lanes[targets[0].In.Lane]
	index, batch := l.fit(len(targets))
	return r.start(func(s *Step) {
		l.find(s, targets)
		s.run(l.launcher(l.memorize[index]), size{batch: batch})
		for i, t := range targets {
			if !t.Glance {
				l.remember(s, i, t, t.bank.Next())
			}
			t.corrected = false
		}
		s.end(&r.clock.Memorize, len(targets))
	})
}

// find queues the track graph.
func (l *lane) find(s *Step, targets []Target) {
	c := &l.model.Config
	index, batch := l.fit(len(targets))
	memories, pointers, lengths := make([][]sam2.Run, batch), make([][]sam2.Run, batch), make([]int, batch)
	rows, times := input[int64](s, sam2.FrameRows, batch), input[float32](s, sam2.RunTimes, batch*c.Runs()*c.MemoryChannels)
	for i := range batch {
		t := targets[i%len(targets)] // padding repeats the batch
		memories[i], pointers[i] = l.runs(t)
		rows[i], lengths[i] = int64(t.Row), c.KeyCount(memories[i], pointers[i])
		l.model.Times(memories[i], pointers[i], part(times, i, batch))
	}

	keys := slices.Max(lengths)
	if l.Plan.Batched {
		padded, _ := slices.BinarySearch(l.keys, max(keys, l.testing.keys))
		keys = l.keys[padded]
		mask := l.Plan.Attention.Mask(lengths, l.window.Tokens(), keys)
		copy(input[int32](s, sam2.KeyMask, len(mask)), mask)
	}
	keyRows, places, runs := input[int32](s, sam2.KeyRows, batch*keys), input[int32](s, sam2.KeyPlaces, batch*keys), input[int32](s, sam2.KeyRuns, batch*keys)
	for i := range batch {
		c.Recall(l.window, memories[i], pointers[i], i, sam2.Keys{Rows: part(keyRows, i, batch), Places: part(places, i, batch), Runs: part(runs, i, batch)})
	}

	n := len(targets)
	logits, quality, score := output[float32](s, sam2.Logits, n*l.cells()), output[float32](s, sam2.Quality, n), output[float32](s, sam2.Score, n)
	s.run(l.launcher(l.track[index]), size{batch, keys})
	s.end(&l.clock.Track, n)
	s.collect = func() error {
		for i, t := range targets {
			if err := l.give(t, part(logits, i, n), quality[i], score[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// runs lists what an object's bank holds.
func (l *lane) runs(t Target) (memories, pointers []sam2.Run) {
	memoryRecords, pointerRecords := t.bank.Read()
	memories, pointers = make([]sam2.Run, len(memoryRecords)), make([]sam2.Run, len(pointerRecords))
	for i, record := range memoryRecords {
		memories[i] = t.memory(record.Entry).In(t.In)
		if run := &memories[i]; t.Adrift {
			run.Left, run.Top = (float64(t.In.Grid.Width)-run.Width)/2, (float64(t.In.Grid.Height)-run.Height)/2
		}
		if memories[i].Row = l.memoryRow(record.Entry); !record.Prompted {
			memories[i].Age = record.Age
		}
	}
	for i, record := range pointerRecords {
		if t.Lasting {
			record.Age = min(record.Age, int64(l.model.Config.Pointers-1))
		}
		pointers[i] = sam2.Run{Row: l.pointerRow(record.Entry), Age: record.Age}
	}
	return memories, pointers
}

// remember copies row i of a memorize graph's outputs to the bank.
func (l *lane) remember(s *Step, i int, t Target, to bank.Entries) {
	c := &l.model.Config
	rowSize := c.MemoryChannels * l.Plan.Float.Size()
	memory, pointer := c.MemoryTokens(l.window.Grid)*rowSize, c.PointerTokens()*rowSize
	s.copyOut(l.bank+uintptr(l.memoryRow(to.Memory)*rowSize), sam2.Memory, i*memory, memory)
	s.copyOut(l.bank+uintptr(l.pointerRow(to.Pointer)*rowSize), sam2.PointerTokens, i*pointer, pointer)
	*t.memory(to.Memory) = t.In
}

// give hands an object what has been found of it.
func (l *lane) give(t Target, logits []float32, quality, presence float32) error {
	t.View, t.Logits, t.Quality, t.Presence = t.In, append(t.Logits[:0], logits...), quality, presence
	return l.checkFinite(logits, []float32{quality, presence})
}

func (r *Runner) checkFinite(lists ...[]float32) error {
	for _, values := range lists {
		if slices.ContainsFunc(values, func(x float32) bool { return x*0 != 0 }) {
			return errors.New("the model gave values that are not finite, in " + r.Plan.Precision())
		}
	}
	return nil
}

// cells is the number of logits in a mask.
func (l *lane) cells() int { return l.window.Times(4).Tokens() }

// part is the i'th of so many equal parts.
func part[T any](all []T, i, parts int) []T { return all[i*len(all)/parts:][:len(all)/parts] }
