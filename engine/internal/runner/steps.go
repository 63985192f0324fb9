package runner

import (
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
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
	start, l := time.Now(), r.lanes[targets[0].In.Lane]
	index, batch := l.fit(len(targets))
	for i := range batch { // padding reads what the first row does, and writes to scratch
		if i < len(targets) {
			l.ask(i, targets[i])
			l.aim(i, targets[i].bank.Next())
		} else {
			l.ask(i, targets[0])
			l.aim(i, r.layout.Scratch())
		}
	}
	asked := []string{sam2.FrameRows, sam2.RunStarts, sam2.RunOffsets, sam2.RunPlaces, sam2.BankLengths, sam2.SeedTime}
	if err := l.track[index].run(asked, found); err != nil {
		return err
	}
	for i, t := range targets {
		if err := l.collect(t, i, i); err != nil {
			return err
		}
		*t.memory(t.bank.Next().Memory) = t.In
	}
	r.Times.Track.add(len(targets), start)

	defer r.Times.Memorize.add(len(targets), time.Now())
	return l.memorize[index].run([]string{sam2.MemoryTarget, sam2.PointerTarget}, nil)
}

// ask fills row i of the track graph's inputs.
func (l *lane) ask(i int, t Target) {
	c := &l.model.Config
	memoryEntries, pointerEntries := t.bank.Read(make([]int, 0, 16), make([]int, 0, 16))
	memories, pointers := make([]sam2.Run, 0, 16), make([]sam2.Run, 0, 16)
	for _, entry := range memoryEntries {
		run := t.memory(entry).In(t.In)
		run.Row = l.memoryRow(entry)
		memories = append(memories, run)
	}
	for _, entry := range pointerEntries {
		pointers = append(pointers, sam2.Run{Row: l.pointerRow(entry)})
	}
	length := c.Recall(l.window, memories, pointers,
		row[int32](l, sam2.RunStarts, i, c.Runs()), row[int32](l, sam2.RunOffsets, i, c.Runs()),
		row[float32](l, sam2.RunPlaces, i, c.Runs()*sam2.PlaceFields))
	host[int32](l, sam2.BankLengths)[i] = int32(length)
	host[int64](l, sam2.FrameRows)[i] = int64(t.Row)
	age := t.bank.SeedAge()
	if t.Lasting {
		age = min(age, int64(c.Pointers-1))
	}
	copy(row[float32](l, sam2.SeedTime, i, c.MemoryChannels), l.model.PointerTime(age))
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

// Seed starts an object's bank afresh from a prompt. With a drawn mask, that mask is the result, not the logits.
func (r *Runner) Seed(t Target, p Prompt) error {
	defer r.Times.Prompt.add(1, time.Now())
	l, c, size := r.lanes[t.In.Lane], &r.model.Config, t.In.Size()
	tokens, count := r.model.Tokens(p.Points, l.window)
	copy(host[float32](l, sam2.Prompt), tokens)
	if err := l.prompt.bind(sam2.Prompt, graph.Float32, []int{2, count, c.Vision.Hidden}); err != nil {
		return err
	}
	drawn := row[byte](l, sam2.Drawn, 0, size.X*size.Y)
	raster.Paint(drawn, size.X, p.Drawn)
	host[bool](l, sam2.IsDrawn)[0] = p.Drawn != nil
	host[int64](l, sam2.FrameRows)[0] = int64(t.Row)
	if err := l.prompt.run([]string{sam2.FrameRows, sam2.Prompt, sam2.Drawn, sam2.IsDrawn}, append(found, sam2.Pointer)); err != nil {
		return err
	}

	logits := row[float32](l, sam2.Logits, 0, c.Candidates()*l.window.Times(4).Tokens())
	chosen, pointer := c.Choose(logits, row[float32](l, sam2.Quality, 0, c.Candidates()), len(p.Points))
	copy(host[float32](l, sam2.Pointer), row[float32](l, sam2.Pointer, pointer, c.Vision.Hidden))
	if p.Drawn != nil { // the user's word stands
		host[float32](l, sam2.Score)[0], host[float32](l, sam2.Quality)[chosen] = math.MaxInt8, 1
	}
	if err := l.collect(t, 0, chosen); err != nil {
		return err
	}
	if p.Drawn == nil {
		raster.Paint(drawn, size.X, t.maskOn(image.Rectangle{Max: size}))
	}

	t.bank, t.views = r.layout.Start(t.Slot), slices.Repeat([]search.View{t.In}, c.Memories+1)
	l.aim(0, r.layout.Seed(t.Slot))
	return l.memorizeSeed.run([]string{sam2.Drawn, sam2.Score, sam2.Pointer, sam2.MemoryTarget, sam2.PointerTarget}, nil)
}
