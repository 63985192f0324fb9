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
	"masktrack/engine/mask"
)

// A Picture is packed RGB at the model's size, and the row of the frame stores that it is to fill.
type Picture struct {
	Pixels []byte
	Row    int
}

// An Object is what the runner keeps of one object, and what it last found.
type Object struct {
	Slot    int
	Logits  []float32 // its mask, at a quarter of the model's size
	Score   float32   // how likely it is in view
	Quality float32

	bank bank.Bank
}

// A Target is an object, and the row of the frame stores to find it in.
type Target struct {
	*Object
	Row int
}

// A Prompt is points or a drawn mask, in pixels of the model's picture.
type Prompt struct {
	Points []sam2.Point
	Drawn  *mask.Mask
}

var found = []string{sam2.Logits, sam2.Quality, sam2.Score}

// Encode fills rows of the frame stores.
func (r *Runner) Encode(pictures []Picture) error {
	defer r.Times.Frame.add(len(pictures), time.Now())
	index, batch := r.fit(len(pictures))
	pixels, rows := host[byte](r, sam2.Pixels), host[int64](r, sam2.FrameRows)
	for i := range batch {
		rows[i] = int64(r.Plan.Frames)
		if i < len(pictures) {
			rows[i] = int64(pictures[i].Row)
			copy(pixels[i*r.Size*r.Size*3:], pictures[i].Pixels)
		}
	}
	return r.run(r.frame[index], []string{sam2.Pixels, sam2.FrameRows}, nil)
}

// Track finds seeded objects on their next frames, and adds those to their banks.
func (r *Runner) Track(targets []Target) error {
	start := time.Now()
	index, batch := r.fit(len(targets))
	for i := range batch { // padding reads what the first row does, and writes to scratch
		if i < len(targets) {
			r.ask(i, targets[i])
			r.aim(i, targets[i].bank.Next())
		} else {
			r.ask(i, targets[0])
			r.aim(i, r.layout.Scratch())
		}
	}
	asked := []string{sam2.FrameRows, sam2.MemoryRows, sam2.PointerRows, sam2.RecentMemories, sam2.BankLengths, sam2.SeedTime}
	if err := r.run(r.track[index], asked, found); err != nil {
		return err
	}
	for i, t := range targets {
		if err := r.collect(t.Object, i, i); err != nil {
			return err
		}
	}
	r.Times.Track.add(len(targets), start)

	defer r.Times.Memorize.add(len(targets), time.Now())
	if err := r.run(r.memorize[index], []string{sam2.MemoryTarget, sam2.PointerTarget}, nil); err != nil {
		return err
	}
	for _, t := range targets {
		t.bank.Advance()
	}
	return nil
}

// ask fills row i of the track graph's inputs.
func (r *Runner) ask(i int, t Target) {
	c := &r.model.Config
	memories, pointers := t.bank.Read(row[int32](r, sam2.MemoryRows, i, c.Memories), row[int32](r, sam2.PointerRows, i, c.Pointers))
	host[int64](r, sam2.FrameRows)[i] = int64(t.Row)
	host[int32](r, sam2.RecentMemories)[i] = int32(memories - 1)
	host[int32](r, sam2.BankLengths)[i] = int32(c.BankTokens(r.grid, memories, pointers))
	copy(row[float32](r, sam2.SeedTime, i, c.MemoryChannels), r.model.PointerTime(t.bank.SeedAge()))
}

// aim says where the memorize graph is to write row i.
func (r *Runner) aim(i int, to bank.Rows) {
	host[int64](r, sam2.MemoryTarget)[i] = int64(to.Memory)
	host[int64](r, sam2.PointerTarget)[i] = int64(to.Pointer)
}

// collect copies one mask of the downloaded outputs, and the score in row i, to an object.
func (r *Runner) collect(o *Object, i, candidate int) error {
	o.Logits = append(o.Logits[:0], row[float32](r, sam2.Logits, candidate, r.grid.Times(4).Tokens())...)
	o.Quality = host[float32](r, sam2.Quality)[candidate]
	o.Score = sigmoid(host[float32](r, sam2.Score)[i])
	if (o.Score+o.Quality)*0 != 0 || slices.ContainsFunc(o.Logits, func(x float32) bool { return x*0 != 0 }) {
		return errors.New("the model gave values that are not finite, in " + r.Plan.Precision())
	}
	return nil
}

// Seed starts an object's bank afresh from a prompt. With a drawn mask, that mask is the result, not the logits.
func (r *Runner) Seed(t Target, p Prompt) error {
	defer r.Times.Prompt.add(1, time.Now())
	c := &r.model.Config
	tokens, count := r.model.Tokens(p.Points, r.grid)
	copy(host[float32](r, sam2.Prompt), tokens)
	if err := r.bind(r.prompt, sam2.Prompt, graph.Float32, []int{2, count, c.Vision.Hidden}, 1); err != nil {
		return err
	}
	drawn := row[byte](r, sam2.Drawn, 0, r.Size*r.Size)
	raster.Paint(drawn, r.Size, p.Drawn)
	host[bool](r, sam2.IsDrawn)[0] = p.Drawn != nil
	host[int64](r, sam2.FrameRows)[0] = int64(t.Row)
	if err := r.run(r.prompt, []string{sam2.FrameRows, sam2.Prompt, sam2.Drawn, sam2.IsDrawn}, append(found, sam2.Pointer)); err != nil {
		return err
	}

	logits := row[float32](r, sam2.Logits, 0, c.Candidates()*r.grid.Times(4).Tokens())
	chosen, pointer := c.Choose(logits, row[float32](r, sam2.Quality, 0, c.Candidates()), len(p.Points))
	copy(host[float32](r, sam2.Pointer), row[float32](r, sam2.Pointer, pointer, c.Vision.Hidden))
	if p.Drawn != nil { // the user's word stands
		host[float32](r, sam2.Score)[0], host[float32](r, sam2.Quality)[chosen] = math.MaxInt8, 1
	}
	if err := r.collect(t.Object, 0, chosen); err != nil {
		return err
	}
	if p.Drawn == nil {
		raster.Paint(drawn, r.Size, t.Mask(image.Pt(r.Size, r.Size)))
	}

	var rows bank.Rows
	t.bank, rows = r.layout.Start(t.Slot)
	r.aim(0, rows)
	return r.run(r.memorizeSeed, []string{sam2.Drawn, sam2.Score, sam2.Pointer, sam2.MemoryTarget, sam2.PointerTarget}, nil)
}

// Mask is what was last found, on a frame of the given size: nil if nothing.
func (o *Object) Mask(frame image.Point) *mask.Mask {
	side := int(math.Sqrt(float64(len(o.Logits))))
	return raster.Threshold(o.Logits, image.Pt(side, side), frame)
}

// row is row i of a buffer's twin on the host.
func row[T any](r *Runner, name string, i, width int) []T { return host[T](r, name)[i*width:][:width] }

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
