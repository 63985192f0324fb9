package detect

import (
	"context"
	"image"
	"math"
	"runtime/debug"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/find"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/owlvit"
)

// The bounds of OWL-ViT's default confidence. docs/performance.md has the measurements behind them.
const (
	neverBelow  = 0.1
	alwaysAbove = 0.25
)

// An owlModel finds any short phrase.
type owlModel struct {
	worker    *worker
	tokenizer *owlvit.Tokenizer

	// These are the worker's.
	text, vision *network
	phrases      *lru.Cache[key, []float32]
}

func (d *Detector) loadOWLViT(_ context.Context, dir string) (_ model, err error) {
	defer debug.FreeOSMemory() // the runtime has its own copy of the weights by then
	m := &owlModel{worker: d.worker}
	if m.tokenizer, err = owlvit.ReadTokenizer(dir); err != nil {
		return nil, err
	}
	m.phrases, _ = lru.New[key, []float32](cachedPhrases) // fails only for a size of 0
	err = checkpoint.Read(dir, func(w checkpoint.Weights) (err error) {
		// A phrase is a hundredth of a picture's work, and is done once, so it is not worth a GPU's memory.
		if m.text, err = newNetwork(owlvit.Text(w), 1, ort.Options{Threads: 1}); err == nil {
			m.vision, err = newNetwork(owlvit.Vision(w), 1, d.sessionOptions())
		}
		return err
	})
	if err != nil {
		m.close()
	}
	return m, err
}

func (m *owlModel) close() {
	m.text.close()
	m.vision.close()
}

// sure is half of the surest box's confidence, within bounds, since phrases differ tenfold in how sure the model is of
// them. It is so ready to see a person that posts and cones pass the lower bound.
func (*owlModel) sure(surest find.Detection) float32 {
	if wording(surest.Class) == person {
		return alwaysAbove
	}
	return max(neverBelow, min(surest.Confidence/2, alwaysAbove))
}

func (*owlModel) faint() float32 { return neverBelow }

func (m *owlModel) see(ctx context.Context, q find.Query, views []image.Rectangle) (_ [][]find.Detection, err error) {
	tokens := make([][]int32, len(q.Phrases))
	for i, phrase := range q.Phrases {
		if tokens[i], err = m.tokenize(phrase); err != nil {
			return nil, err
		}
	}
	doubtful := func(d find.Detection) bool { return !(d.Confidence >= q.Confidence) }
	return m.worker.each(ctx, views, func(view image.Rectangle) (canvas, error) {
		return owlCanvas(q.Picture, view)
	}, func(ctx context.Context, c canvas) (seen []find.Detection, err error) {
		sight, err := m.sight(ctx, c)
		if err != nil {
			return nil, err
		}
		for i, phrase := range q.Phrases {
			embedding, err := m.embed(ctx, tokens[i])
			if err != nil {
				return nil, err
			}
			seen = append(seen, unrepeated(slices.DeleteFunc(propose(sight, c, phrase, embedding), doubtful))...)
		}
		return seen, nil
	})
}

// owlCanvas pads a view as the model's training did.
func owlCanvas(p find.Picture, view image.Rectangle) (canvas, error) {
	const grey = 128
	return padded(p, view, image.Pt(owlvit.Side, owlvit.Side), grey)
}

// propose gives every patch's box that is on the frame, with its confidence for one phrase.
func propose(sight owlvit.Sight, c canvas, phrase string, embedding []float32) (all []find.Detection) {
	for patch := range owlvit.Patches {
		if box, ok := c.place([4]float32(sight.Boxes[4*patch:])); ok {
			all = append(all, find.Detection{Class: phrase, Box: box, Confidence: sigmoid(sight.Logit(patch, embedding))})
		}
	}
	return all
}

func sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

// sight is good until the next.
func (m *owlModel) sight(ctx context.Context, c canvas) (owlvit.Sight, error) {
	in, err := newInput(false, c)
	if err != nil {
		return owlvit.Sight{}, err
	}
	defer in.release()
	out := m.vision.outputs
	return owlvit.Sight{Boxes: out[0], Embeddings: out[1], Gauges: out[2]}, m.vision.see(ctx, &m.worker.scaler, in)
}
