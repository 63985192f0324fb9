package track

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/engine/unsure"
	"masktrack/internal/driver"
)

// A start is an object on the frame of its first seed.
type start struct {
	frame int64
	id    int
	name  string
	class string
	mask  mask.RLE
}

// halves are the results of an input's two directions, which wait on disk.
type halves struct {
	*job
	ahead, behind *spool // the second runs from the last start's frame down to 0
	starts        []start
	refines       []refine
	candidates    map[int64][]export.Candidate
	known         map[string]bool
	seen          map[int]bool
}

// bothWays tracks forwards, then backwards from where each object started, and then writes the two in order.
func (j *job) bothWays(ctx context.Context) (err error) {
	h := &halves{job: j, candidates: map[int64][]export.Candidate{}, known: map[string]bool{}, seen: map[int]bool{}}
	if h.ahead, err = newSpool(j.scratch); err != nil {
		return err
	}
	defer h.ahead.file.Close()
	if h.behind, err = newSpool(j.scratch); err != nil {
		return err
	}
	defer h.behind.file.Close()
	notes, refused := slices.Clone(j.notes), j.refused
	if err := j.forwards(ctx, h); err != nil {
		return err
	}
	if err := h.backwards(ctx); err != nil {
		return err
	}
	switch named, err := h.nameStrayRefines(); {
	case err != nil:
		return err
	case named:
		j.notes, j.refused = notes, refused
		return j.bothWays(ctx)
	}
	return h.writeMerged(ctx)
}

// write implements taker.
func (h *halves) write(r export.Result) error {
	for _, o := range r.Objects {
		if !h.known[o.Name] && !h.seen[o.ID] && o.Mask != nil && r.Number > 0 {
			h.starts = append(h.starts, start{r.Number, o.ID, o.Name, o.Class, o.Mask.RLE(r.Width, r.Height)})
		}
		h.known[o.Name], h.seen[o.ID] = true, true // one that is renamed, or dropped and seeded again, already has a past
	}
	if len(r.Candidates) > 0 {
		h.candidates[r.Number] = r.Candidates
	}
	return h.ahead.add(r.Frame)
}

// backwards tracks from the last start's frame down to frame 0. Each object begins as the mask that it was given on the
// way forwards, however it was prompted, and is reported on the frames before that.
func (h *halves) backwards(ctx context.Context) error {
	commands := h.refinesForTheWayBack()
	if len(h.starts) == 0 {
		return nil
	}
	begun := map[string]start{}
	for _, s := range h.starts {
		origin := command.Origin{Source: "going backwards with " + strconv.Quote(s.name)}
		commands[s.frame] = append(commands[s.frame], command.Command{Op: command.Seed, Name: s.name, Class: s.class, Mask: &s.mask, Origin: origin})
		begun[s.name] = s
	}
	var finding driver.Finding
	if h.Privacy == driver.Hiding { // what is lost on the way back stays hidden too
		finding.Privacy = h.Privacy
	}
	feed := h.startFeed(finding)
	defer feed.close()
	last := h.starts[len(h.starts)-1].frame
	for n := last; n >= 0; n-- {
		picture, err := h.reel.Frame(ctx, n)
		if err != nil {
			return atFrame(n, err)
		}
		result, events, err := feed.objects(ctx, picture, commands[n])
		if err != nil {
			return atFrame(n, err)
		}
		h.hear(events...)
		result.Objects = slices.DeleteFunc(result.Objects, func(o mask.Object) bool { return begun[o.Name].frame == n })
		for i, o := range result.Objects {
			result.Objects[i].ID = begun[o.Name].id
		}
		for i := range result.Unsure {
			result.Unsure[i].ID = 0 // it is the way back's own
		}
		if err := h.behind.add(result); err != nil {
			return err
		}
		h.advance(h.job, 1, min(0.99, 1-float64(n)/float64(2*last)))
	}
	return nil
}

// goingBack returns what is tracked backwards on a frame.
func (h *halves) goingBack(n int64) (mask.Frame, error) {
	if n >= h.behind.len() {
		return mask.Frame{}, nil
	}
	return h.behind.get(h.behind.len() - 1 - n)
}

// writeMerged joins each frame's objects from the two directions. The model never saw the two kinds together, so a
// pixel that may not be shared goes to the one that was tracked forwards.
func (h *halves) writeMerged(ctx context.Context) (err error) {
	for n := range h.ahead.len() {
		r := export.Result{Candidates: h.candidates[n]}
		if r.Frame, err = h.ahead.get(n); err != nil {
			return err
		}
		back, err := h.goingBack(n)
		if err != nil {
			return err
		}
		r.Unsure = unsure.Limited(append(r.Unsure, back.Unsure...))
		if len(back.Objects) > 0 {
			r.Objects = clean(slices.Concat(r.Objects, back.Objects), engine.Options{NoOverlap: h.Camera.NoOverlap})
		}
		if slices.ContainsFunc(h.formats, export.Format.NeedsPicture) {
			if r.Picture, err = h.reel.Frame(ctx, n); err != nil {
				return atFrame(n, err)
			}
		}
		if err := cmp.Or(ctx.Err(), h.job.write(r)); err != nil {
			return err
		}
	}
	return nil
}

// clean applies the options to objects, of which the earlier win a pixel, and returns them in the order of their ids.
func clean(objects []mask.Object, options engine.Options) []mask.Object {
	masks := make([]*mask.Mask, len(objects))
	for i, o := range objects {
		masks[i] = o.Mask
	}
	for i, m := range options.Clean(masks) {
		objects[i].Mask = m
	}
	slices.SortFunc(objects, func(a, b mask.Object) int { return a.ID - b.ID })
	return objects
}
