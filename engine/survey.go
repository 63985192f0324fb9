package engine

import (
	"context"
	"errors"
	"fmt"
	"image"

	"masktrack/engine/command"
)

// A survey is what an Everything has found on its frame.
type survey struct {
	command.Findings
	seeds []*seed // for each of the masks, if they are to be tracked
}

// survey does the model's part of a frame's Everything commands, on one embedding. A fault of the model refuses the
// command; only an end to the whole frame is an error.
func (c *Camera) survey(ctx context.Context, f Frame, orders []order) error {
	var still *Still
	for i := range orders {
		o := &orders[i]
		if o.Op != command.Everything || o.refusal != nil {
			continue
		}
		if still == nil {
			still, o.refusal = c.encode(ctx, f.Picture, image.Pt(f.Width, f.Height))
		}
		if o.refusal == nil {
			o.survey, o.refusal = still.survey(ctx, o.Command)
		}
		if o.refusal != nil && (ctx.Err() != nil || errors.Is(o.refusal, ErrClosed)) {
			return o.refusal
		}
	}
	return nil
}

// survey keeps the pixels only of the masks that may be tracked.
func (s *Still) survey(ctx context.Context, cmd command.Command) (*survey, error) {
	if cmd.Track > 0 {
		cmd.Options.Limit = min(cmd.Track, s.camera.engine.slots.Size)
	}
	type finding struct {
		command.Finding
		seed *seed
	}
	found, count, err := everything(ctx, s, cmd.Options, func(c Candidate) (f finding) {
		m := c.Mask
		f.Finding = command.Finding{
			Quality: c.Quality, Stability: c.Stability, Box: [4]int{m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y},
			Area: m.Area, Mask: m.RLE(s.view.Frame.X, s.view.Frame.Y),
		}
		if cmd.Track > 0 {
			f.seed = &seed{Prompt: command.Prompt{Mask: m}}
		}
		return f
	})
	v := &survey{Findings: command.Findings{Found: count, Masks: []command.Finding{}}}
	for _, f := range found {
		v.Masks, v.seeds = append(v.Masks, f.Finding), append(v.seeds, f.seed)
	}
	return v, err
}

// answer replies to an Everything, and starts the objects that it asks for. The Engine's lock must be held.
func (c *Camera) answer(o order, frame image.Point) command.Event {
	v := o.survey
	if o.Track > 0 {
		wanted, room := min(o.Track, v.Found), c.engine.slots.Free()
		for i := range min(len(v.Masks), max(room, 1)) {
			started, err := c.seed(identity{}, v.seeds[i], frame)
			if err != nil {
				return o.Reply(err)
			}
			v.Masks[i].ID, v.Masks[i].Name = started.id, started.name
		}
		if room < wanted {
			v.Masks = v.Masks[:min(room, len(v.Masks))]
			v.Note = fmt.Sprintf("only the best %d of %d are tracked, since max-objects=%d leaves no more room", room, wanted, c.engine.slots.Size)
		}
	}
	reply := o.Reply(nil)
	reply.Findings = &v.Findings
	return reply
}
