package runner

import (
	"image"
	"math"

	"masktrack/engine/internal/bank"
	"masktrack/engine/internal/raster"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// Seed starts an object's bank afresh from a prompt. With a drawn mask and no corrections, that mask is the result, not
// the logits.
func (r *Runner) Seed(t Target, p Prompt) error {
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
func (r *Runner) Refine(t Target, corrections []Correction) error {
	l := r.lanes[t.In.Lane]
	t.bank.Forget(t.Frame)
	if err := r.start(func(s *Step) { l.find(s, []Target{t}) }).Wait(); err != nil {
		return err
	}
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
	smallest bool      // of the alternatives is wanted, not the best
}

// decoded is what goes with the mask that decode last chose.
type decoded struct {
	score   float32
	pointer []float32
}

// decode gives the object the chosen mask.
func (l *lane) decode(t Target, q question) error {
	c, candidates := &l.model.Config, l.model.Config.Candidates()
	return l.start(func(s *Step) {
		tokens, count := l.model.Tokens(q.points, l.window)
		copy(input[float32](s, sam2.Prompt, len(tokens)), tokens)
		paint(s, t, q.drawn)
		previous := input[float32](s, sam2.Previous, l.cells())
		clear(previous)
		for i, x := range q.previous {
			previous[i] = min(max(x, -sam2.MaxPrevious), sam2.MaxPrevious)
		}
		input[bool](s, sam2.IsDrawn, 1)[0] = q.drawn != nil
		input[bool](s, sam2.IsCorrection, 1)[0] = q.previous != nil
		input[bool](s, sam2.IsTracked, 1)[0] = q.tracked
		input[int64](s, sam2.FrameRows, 1)[0] = int64(t.Row)
		logits, quality := output[float32](s, sam2.Logits, candidates*l.cells()), output[float32](s, sam2.Quality, candidates)
		score, pointers := output[float32](s, sam2.Score, 1), output[float32](s, sam2.Pointer, candidates*c.Vision.Hidden)
		s.run(l.prompt.launch, size{1, count})
		s.end(&l.clock.Prompt, 0)

		s.collect = func() error {
			chosen, pointer := c.Choose(logits, quality, len(q.points))
			if q.smallest {
				chosen = smallestOf(logits, candidates, chosen)
			}
			if q.drawn != nil { // the user's word stands
				score[0], quality[chosen] = math.MaxInt8, 1
			}
			l.decoded = decoded{score[0], append(l.decoded.pointer[:0], part(pointers, pointer, candidates)...)}
			return l.give(t, part(logits, chosen, candidates), quality[chosen], score[0])
		}
	}).Wait()
}

// memorizePrompted writes what decode found to the bank, or in its place the mask that was drawn.
func (l *lane) memorizePrompted(t Target, drawn *mask.Mask, to bank.Entries) error {
	if drawn == nil {
		drawn = t.maskOn(image.Rectangle{Max: t.In.Size()})
	}
	return l.start(func(s *Step) {
		paint(s, t, drawn)
		input[int64](s, sam2.FrameRows, 1)[0] = int64(t.Row)
		input[float32](s, sam2.Score, 1)[0] = l.decoded.score
		copy(input[float32](s, sam2.Pointer, len(l.decoded.pointer)), l.decoded.pointer)
		s.run(l.memorizeSeed.launch, size{batch: 1})
		l.remember(s, 0, t, to)
		s.end(&l.clock.Prompt, 1)
	}).Wait()
}

func paint(s *Step, t Target, m *mask.Mask) {
	size := t.In.Size()
	raster.Paint(input[byte](s, sam2.Drawn, size.X*size.Y), size.X, m)
}

const sure = 10 // the logit that SAM 2 gives a drawn mask

// logitsOf writes the logits that SAM 2 takes a drawn mask for.
func logitsOf(drawn *mask.Mask, size image.Point, logits []float32) {
	cells := make([]byte, len(logits))
	raster.Paint(cells, size.X/4, raster.Stretch(drawn, image.Rectangle{Max: size}, size.Div(4)))
	for i, on := range cells {
		logits[i] = 2*sure*float32(on) - sure
	}
}
