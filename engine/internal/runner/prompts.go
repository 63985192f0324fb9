package runner

import (
	"image"
	"math"
	"time"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// Seed starts an object's bank afresh from a prompt. With a drawn mask and no corrections, that mask is the result, not
// the logits.
func (r *Runner) Seed(t Target, p Prompt) error {
	defer r.Times.Prompt.add(1, time.Now())
	l := r.lanes[t.In.Lane]
	if err := l.decode(t, question{points: p.Points, drawn: p.Drawn}); err != nil {
		return err
	}
	if p.Drawn != nil && len(p.Corrections) > 0 {
		logitsOf(p.Drawn, t.In.Size(), t.Logits)
		p.Drawn = nil
	}
	if err := l.correct(t, p.Corrections, false); err != nil {
		return err
	}
	t.bank, t.views = r.layout.Start(t.Slot), make([]search.View, r.model.Config.Memories+1)
	return l.memorizePrompted(t, p.Drawn, r.layout.Seed(t.Slot))
}

// Refine tracks a seeded object, corrects what it finds, and makes a memory of the result for it to Keep. If the bank
// already holds something of this frame, that is forgotten first.
func (r *Runner) Refine(t Target, corrections [][]sam2.Point) error {
	l := r.lanes[t.In.Lane]
	t.bank.Forget(t.Frame)
	if err := l.find([]Target{t}); err != nil {
		return err
	}
	defer r.Times.Prompt.add(1, time.Now())
	if err := l.correct(t, corrections, true); err != nil {
		return err
	}
	t.corrected = true
	return l.memorizePrompted(t, nil, t.bank.Next())
}

// A question is one run of the prompt graph.
type question struct {
	points   []sam2.Point
	drawn    *mask.Mask
	previous []float32 // the logits that it corrects, if any
	tracked  bool      // and those come from the last run of the track graph
}

// decode gives the object the chosen mask, and leaves its score and pointer in the first row of the host's buffers.
func (l *lane) decode(t Target, q question) error {
	c, cells := &l.model.Config, l.window.Times(4).Tokens()
	tokens, count := l.model.Tokens(q.points, l.window)
	copy(host[float32](l, sam2.Prompt), tokens)
	if err := l.prompt.bind(sam2.Prompt, graph.Float32, []int{2, count, c.Vision.Hidden}); err != nil {
		return err
	}
	l.paint(t, q.drawn)
	previous := row[float32](l, sam2.Previous, 0, cells)
	for i, x := range q.previous {
		previous[i] = min(max(x, -sam2.MaxPrevious), sam2.MaxPrevious)
	}
	host[bool](l, sam2.IsDrawn)[0] = q.drawn != nil
	host[bool](l, sam2.IsCorrection)[0] = q.previous != nil
	host[bool](l, sam2.IsTracked)[0] = q.tracked
	host[int64](l, sam2.FrameRows)[0] = int64(t.Row)
	asked := []string{sam2.FrameRows, sam2.Prompt, sam2.Drawn, sam2.Previous, sam2.IsDrawn, sam2.IsCorrection, sam2.IsTracked}
	if err := l.prompt.run(asked, append(found, sam2.Pointer)); err != nil {
		return err
	}

	chosen, pointer := c.Choose(row[float32](l, sam2.Logits, 0, c.Candidates()*cells), row[float32](l, sam2.Quality, 0, c.Candidates()), len(q.points))
	copy(host[float32](l, sam2.Pointer), row[float32](l, sam2.Pointer, pointer, c.Vision.Hidden))
	if q.drawn != nil { // the user's word stands
		host[float32](l, sam2.Score)[0], host[float32](l, sam2.Quality)[chosen] = math.MaxInt8, 1
	}
	return l.collect(t, 0, chosen)
}

// memorizePrompted writes what decode found to the bank, or in its place the mask that was drawn.
func (l *lane) memorizePrompted(t Target, drawn *mask.Mask, to bank.Entries) error {
	if drawn == nil {
		drawn = t.maskOn(image.Rectangle{Max: t.In.Size()})
	}
	l.paint(t, drawn)
	l.aim(0, to)
	*t.memory(to.Memory) = t.In
	return l.memorizeSeed.run([]string{sam2.Drawn, sam2.Score, sam2.Pointer, sam2.MemoryTarget, sam2.PointerTarget}, nil)
}

func (l *lane) paint(t Target, m *mask.Mask) {
	size := t.In.Size()
	raster.Paint(row[byte](l, sam2.Drawn, 0, size.X*size.Y), size.X, m)
}

// logitsOf writes the logits that SAM 2 takes a drawn mask for.
func logitsOf(drawn *mask.Mask, size image.Point, logits []float32) {
	const sure = 10
	cells := make([]byte, len(logits))
	raster.Paint(cells, size.X/4, raster.Stretch(drawn, image.Rectangle{Max: size}, size.Div(4)))
	for i, on := range cells {
		logits[i] = 2*sure*float32(on) - sure
	}
}
