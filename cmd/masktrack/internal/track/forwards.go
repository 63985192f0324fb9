package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
)

// A taker is given what comes of tracking forwards.
type taker interface {
	// answered has the events of frame n. A reply's Request is its command's index among the job's.
	answered(n int64, events []command.Event)
	write(export.Result) error
}

// A pass is one run through an input, from its first frame to its last.
type pass struct {
	*job
	to    taker
	feed  *feed
	queue command.Queue

	pts, elapsed time.Duration // of the latest frame
	held         []heldFrame   // that wait out the look-back
	full         bool          // that the slots have run out has been noted
}

type heldFrame struct {
	tracked
	picture *media.Frame
}

// forwards tracks each frame in order.
func (j *job) forwards(ctx context.Context, to taker) error {
	p := &pass{job: j, to: to, feed: j.startFeed(j.finding())}
	defer p.close()
	for i, c := range j.commands {
		c.Request = strconv.AppendInt(nil, int64(i), 10)
		j.hear(c.Reply(p.queue.Add(c)))
	}
	n, err := p.trackAll(ctx)
	if err == nil && len(p.held) > 0 {
		var full bool
		full, err = p.feed.lookLast(ctx, p.held[len(p.held)-1].Ticket)
		p.noteFull(n-1, full)
		err = atFrame(n-1, err)
	}
	if err == nil || j.Kind == footage.Live { // a camera's frames cannot be had again
		err = cmp.Or(err, p.release(ctx, func(heldFrame) bool { return true }))
	}
	if err != nil {
		return err
	}
	if n == 0 {
		return errors.New("it has no frames")
	}
	for _, c := range p.queue.Drain() {
		j.hear(c.Reply(fmt.Errorf("the input ended before the frame that is meant: its last is frame %d", n-1)))
	}
	return nil
}

// trackAll returns how many frames it has tracked.
func (p *pass) trackAll(ctx context.Context) (n int64, err error) {
	for ; p.Frames == 0 || n < p.Frames; n++ {
		picture, err := p.reel.Frame(ctx, n)
		if lost, ok := errors.AsType[footage.Lost](err); ok {
			p.notes, p.damaged = append(p.notes, lost.Signs), lost.Damaged
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = p.track(ctx, n, picture)
		}
		if err != nil {
			return n, atFrame(n, err)
		}
		newest := p.held[len(p.held)-1].Ticket
		if err := p.release(ctx, func(old heldFrame) bool { return old.Overtaken(newest) }); err != nil {
			return n, err
		}
		p.advance(p.job, 1, p.position(n))
	}
	return n, nil
}

// track takes a frame that the reel has lent through the model, and holds it.
func (p *pass) track(ctx context.Context, n int64, lent *media.Frame) error {
	keep := lent.Share
	if p.feed.settings.LookBack > 0 {
		keep = lent.Copy // a decoder has only a few
	}
	picture, err := keep()
	if err != nil {
		return err
	}
	t, err := p.feed.track(ctx, p.describe(n, picture.PTS), picture, p.queue.Due(n, picture.PTS))
	if err != nil {
		picture.Close()
		return err
	}
	p.held = append(p.held, heldFrame{t, picture})
	p.noteFull(n, t.full)
	p.to.answered(n, t.events)
	return nil
}

// describe says when the next frame is from.
func (p *pass) describe(n int64, pts time.Duration) driver.Frame {
	switch {
	case n == 0:
	case p.pts != mask.NoPTS && pts > p.pts:
		p.elapsed += pts - p.pts
	default:
		p.elapsed += p.Interval
	}
	p.pts = pts
	frame := driver.Frame{Elapsed: p.elapsed}
	if p.Kind == footage.Live {
		frame.UTC = time.Now()
	}
	return frame
}

// release hands over the oldest frames, for as long as they are due.
func (p *pass) release(ctx context.Context, due func(heldFrame) bool) error {
	for len(p.held) > 0 && due(p.held[0]) {
		h := p.held[0]
		result, err := h.Collect(context.WithoutCancel(ctx)) // it has been tracked, so this does not wait
		if err == nil {
			err = p.to.write(export.Result{Frame: result, Candidates: export.Found(h.events), Picture: h.picture})
		}
		if err != nil {
			p.discard() // no output has a gap
			return err
		}
		h.picture.Close()
		p.held[0], p.held = heldFrame{}, p.held[1:]
	}
	return nil
}

// noteFull notes the first object that follow had no slot for. The input then counts as unfinished, unless that
// is to be hidden by its box.
func (p *pass) noteFull(n int64, full bool) {
	if full && !p.full && p.Privacy != driver.Hiding {
		p.full, p.refused = true, true
		p.notes = append(p.notes, fmt.Sprintf("from frame %d, not all that --follow finds is tracked: raise --max-objects, or lower --jobs", n))
	}
}

// position is how far through its work a job is, on frame n going forwards. The way back is taken to be as long.
func (p *pass) position(n int64) float64 {
	fraction := p.reel.Position()
	if p.Frames > 0 {
		fraction = max(fraction, float64(n+1)/float64(p.Frames))
	}
	if p.Both {
		fraction /= 2
	}
	return min(fraction, 0.99)
}

func (p *pass) discard() {
	for _, h := range p.held {
		h.picture.Close()
	}
	p.held = nil
}

func (p *pass) close() {
	p.feed.close()
	p.discard()
}

// atFrame says where an error, if any, came up.
func atFrame(n int64, err error) error {
	if n == 0 || err == nil {
		return err
	}
	return fmt.Errorf("at frame %d: %w", n, err)
}
