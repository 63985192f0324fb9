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
)

// A start is an object on the frame of its first seed.
type start struct {
	frame int64
	id    int
	name  string
	class string
	mask  mask.RLE
}

// bothWays tracks forwards, then backwards from where each object started, and then writes the two in order. Meanwhile
// the results wait in the work folder.
func (j *job) bothWays(ctx context.Context, work string) error {
	ahead, err := newSpool(work)
	if err != nil {
		return err
	}
	defer ahead.file.Close()
	var starts []start
	known, seen, candidates := map[string]bool{}, map[int]bool{}, map[int64][]export.Candidate{}
	err = j.forwards(ctx, func(r export.Result) error {
		for _, o := range r.Objects {
			if !known[o.Name] && !seen[o.ID] && o.Mask != nil && r.Number > 0 {
				starts = append(starts, start{r.Number, o.ID, o.Name, o.Class, o.Mask.RLE(r.Width, r.Height)})
			}
			known[o.Name], seen[o.ID] = true, true // one that is renamed, or dropped and seeded again, already has a past
		}
		if len(r.Candidates) > 0 {
			candidates[r.Number] = r.Candidates
		}
		return ahead.add(r.Frame)
	})
	if err != nil {
		return err
	}
	behind, err := newSpool(work)
	if err != nil {
		return err
	}
	defer behind.file.Close()
	if err := j.backwards(ctx, starts, behind); err != nil {
		return err
	}
	for n := range ahead.len() {
		r := export.Result{Candidates: candidates[n]}
		if r.Frame, err = ahead.get(n); err != nil {
			return err
		}
		if n < behind.len() {
			earlier, err := behind.get(behind.len() - 1 - n)
			if err != nil {
				return err
			}
			r.Objects = j.merge(r.Objects, earlier.Objects)
		}
		if slices.Contains(j.formats, export.Overlay) {
			if r.Picture, err = j.reel.Frame(ctx, n); err != nil {
				return atFrame(n, err)
			}
		}
		if err := cmp.Or(ctx.Err(), j.write(r)); err != nil {
			return err
		}
	}
	return nil
}

// backwards spools the results from the last start's frame down to frame 0. Each object begins as the mask that it was
// given on the way forwards, however it was prompted, and is reported on the frames before that.
func (j *job) backwards(ctx context.Context, starts []start, out *spool) error {
	if len(starts) == 0 {
		return nil
	}
	camera := j.newCamera()
	defer camera.Close()
	last, begun := starts[len(starts)-1].frame, map[string]start{}
	for n := last; n >= 0; n-- {
		var seeds []command.Command
		first, _ := slices.BinarySearchFunc(starts, n, func(s start, n int64) int { return cmp.Compare(s.frame, n) })
		for _, s := range starts[first:] {
			origin := command.Origin{Source: "going backwards with " + strconv.Quote(s.name)}
			seeds = append(seeds, command.Command{Op: command.Seed, Name: s.name, Class: s.class, Mask: &s.mask, Origin: origin})
			begun[s.name] = s
		}
		starts = starts[:first]
		picture, err := j.reel.Frame(ctx, n)
		if err != nil {
			return atFrame(n, err)
		}
		// The engine counts on frame numbers that rise.
		tracked, err := camera.Track(ctx, j.frame(last-n, picture, seeds))
		if err != nil {
			return atFrame(n, err)
		}
		j.hear(tracked.Events...)
		result := tracked.Frame
		result.Objects = slices.DeleteFunc(result.Objects, func(o mask.Object) bool { return begun[o.Name].frame == n })
		for i, o := range result.Objects {
			result.Objects[i].ID = begun[o.Name].id
		}
		if err := out.add(result); err != nil {
			return err
		}
		j.advance(j, 1, min(0.99, 1-float64(n)/float64(2*last)))
	}
	return nil
}

// merge joins a frame's objects from the two directions, in the order of their ids. The model never saw the two kinds
// together, so a pixel that may not be shared goes to the one that was tracked forwards.
func (j *job) merge(ahead, behind []mask.Object) []mask.Object {
	return clean(slices.Concat(ahead, behind), engine.Options{NoOverlap: j.Camera.NoOverlap})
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
