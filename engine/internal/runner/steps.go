package runner

import (
	"errors"
	"slices"
	"time"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/sam2"
)

// A Picture is a view's pixels as packed RGB, and the row of the frame stores that it is to fill.
type Picture struct {
	Pixels []byte
	Row    int
}

var found = []string{sam2.Logits, sam2.Quality, sam2.Score}

// Encode fills rows of one lane's frame stores.
func (r *Runner) Encode(lane int, pictures []Picture) error {
	defer r.Times.Frame.add(len(pictures), time.Now())
	l := r.lanes[lane]
	index, batch := l.fit(len(pictures))
	rows := host[int64](l, sam2.FrameRows)
	for i := range batch {
		rows[i] = int64(l.Rows)
		if i < len(pictures) {
			rows[i] = int64(pictures[i].Row)
			copy(row[byte](l, sam2.Pixels, i, l.Tokens*sam2.Stride*sam2.Stride*3), pictures[i].Pixels)
		}
	}
	return l.frame[index].run([]string{sam2.Pixels, sam2.FrameRows}, nil)
}

// Track looks for seeded objects in views of one lane, and makes a memory of what it finds for each to Keep.
func (r *Runner) Track(targets []Target) error {
	l := r.lanes[targets[0].In.Lane]
	if err := l.find(targets); err != nil {
		return err
	}
	defer r.Times.Memorize.add(len(targets), time.Now())
	index, batch := l.fit(len(targets))
	for i := len(targets); i < batch; i++ {
		l.aim(i, r.layout.Scratch())
	}
	for i, t := range targets {
		l.aim(i, t.bank.Next())
		*t.memory(t.bank.Next().Memory), t.corrected = t.In, false
	}
	return l.memorize[index].run([]string{sam2.MemoryTarget, sam2.PointerTarget}, nil)
}

// find runs the track graph.
func (l *lane) find(targets []Target) error {
	defer l.Times.Track.add(len(targets), time.Now())
	index, batch := l.fit(len(targets))
	for i := range batch {
		if i < len(targets) {
			l.ask(i, targets[i])
		} else { // padding reads what the first row does
			l.ask(i, targets[0])
		}
	}
	asked := []string{sam2.FrameRows, sam2.RunStarts, sam2.RunOffsets, sam2.RunPlaces, sam2.RunTimes, sam2.BankLengths}
	if err := l.track[index].run(asked, found); err != nil {
		return err
	}
	for i, t := range targets {
		if err := l.collect(t, i, i); err != nil {
			return err
		}
	}
	return nil
}

// ask fills row i of the track graph's inputs.
func (l *lane) ask(i int, t Target) {
	c := &l.model.Config
	memoryRecords, pointerRecords := t.bank.Read()
	memories, pointers := make([]sam2.Run, 0, 16), make([]sam2.Run, 0, 16)
	for _, record := range memoryRecords {
		run := t.memory(record.Entry).In(t.In)
		if run.Row = l.memoryRow(record.Entry); !record.Prompted {
			run.Age = record.Age
		}
		memories = append(memories, run)
	}
	for _, record := range pointerRecords {
		if t.Lasting {
			record.Age = min(record.Age, int64(c.Pointers-1))
		}
		pointers = append(pointers, sam2.Run{Row: l.pointerRow(record.Entry), Age: record.Age})
	}
	length := c.Recall(l.window, memories, pointers,
		row[int32](l, sam2.RunStarts, i, c.Runs()), row[int32](l, sam2.RunOffsets, i, c.Runs()),
		row[float32](l, sam2.RunPlaces, i, c.Runs()*sam2.PlaceFields))
	l.model.Times(memories, pointers, row[float32](l, sam2.RunTimes, i, c.Runs()*c.MemoryChannels))
	host[int32](l, sam2.BankLengths)[i] = int32(length)
	host[int64](l, sam2.FrameRows)[i] = int64(t.Row)
}

// aim says where the memorize graph is to write row i.
func (l *lane) aim(i int, to bank.Entries) {
	host[int64](l, sam2.MemoryTarget)[i] = int64(l.memoryRow(to.Memory))
	host[int64](l, sam2.PointerTarget)[i] = int64(l.pointerRow(to.Pointer))
}

// collect copies one mask of the downloaded outputs, and the score in row i, to an object.
func (l *lane) collect(t Target, i, candidate int) error {
	t.View = t.In
	t.Logits = append(t.Logits[:0], row[float32](l, sam2.Logits, candidate, l.window.Times(4).Tokens())...)
	t.Quality = host[float32](l, sam2.Quality)[candidate]
	t.Presence = host[float32](l, sam2.Score)[i]
	if (t.Presence+t.Quality)*0 != 0 || slices.ContainsFunc(t.Logits, func(x float32) bool { return x*0 != 0 }) {
		return errors.New("the model gave values that are not finite, in " + l.Plan.Precision())
	}
	return nil
}
