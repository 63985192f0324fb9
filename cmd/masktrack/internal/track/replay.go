package track

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
)

// A source is result lines that a job writes its outputs from, with no model.
type source struct {
	lines string         // the path of one camera's, in order
	video *footage.Input // that they are of; nil if there is none

	foreign    bool // they may count frames in another way than the video
	alignStart bool // their first is of the video's first frame, whatever its time
}

// replay goes through the lines once for each way in which the formats take them.
func (j *job) replay(ctx context.Context) error {
	groups := [][]export.Format{{export.Lines}, {export.Overlay}, slices.DeleteFunc(slices.Clone(j.formats), func(f export.Format) bool { return !f.Labels() })}
	groups = slices.DeleteFunc(groups, func(g []export.Format) bool { return len(g) == 0 || !slices.Contains(j.formats, g[0]) })
	for i, formats := range groups {
		j.writing, j.frames = formats, 0
		err := j.replayOnce(ctx, func(fraction float64) { j.advance(j, 1, 0.99*(float64(i)+fraction)/float64(len(groups))) })
		if j.close(); err != nil {
			return err
		}
	}
	j.notes = slices.Compact(j.notes)
	return j.store.publish(j)
}

func (j *job) replayOnce(ctx context.Context, advance func(fraction float64)) error {
	file, err := os.Open(j.from.lines)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var video *aligner
	if j.readsVideo() {
		if j.reel, err = j.from.video.Open(0); err != nil {
			return err
		}
		video = &aligner{reel: j.reel, fromStart: j.from.alignStart}
	}
	reader, labels := export.NewReader(file), j.writing[0].Labels()
	var origins export.Origins
	var lines, found, last int64
	for {
		f, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", j.from.lines, err)
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		offset, _ := file.Seek(0, io.SeekCurrent) // only for the progress bar
		advance(float64(offset) / float64(info.Size()))
		if lines++; lines == 1 && video != nil {
			video.first = f
		}
		r, ok := export.Result{Frame: f}, true
		if last, j.clip.Longer = f.Number, true; labels {
			r.Frame, ok = origins.Of(f)
		}
		if !ok {
			continue
		}
		if found++; video != nil {
			if ok, err = video.place(ctx, &r); err != nil {
				return err
			}
		}
		if ok {
			if err := j.write(r); err != nil {
				return err
			}
			j.clip.Longer = r.Number < last
		}
	}
	switch {
	case reader.Cut > 0 || lines == 0: // those from elsewhere have been through split
		return fmt.Errorf("%s has been cut short: delete it, and run this again", j.from.lines)
	case found == 0:
		return errors.New("no frame has masks: every line is stale, or held from a frame that has no line")
	case video != nil:
		if err := j.checkAlignment(ctx, video); err != nil {
			return err
		}
	}
	if found < lines {
		j.notes = append(j.notes, fmt.Sprintf("the model did not see %d of the %d frames, so those have no labels", lines-found, lines))
	}
	return j.finish()
}

// readsVideo reports whether the formats in hand need the video: for its pixels, its numbering, or where it ends.
func (j *job) readsVideo() bool {
	return j.from.video != nil && j.writing[0] != export.Lines &&
		(j.from.foreign || j.Frames > 0 || slices.ContainsFunc(j.writing, export.Format.NeedsPicture))
}

// checkAlignment says what came of matching the lines with the video.
func (j *job) checkAlignment(ctx context.Context, a *aligner) error {
	if j.frames == 0 || a.between > j.frames {
		return fmt.Errorf("the lines' times are not those of %s: give the video that was tracked, or --align start for a recording that began with the first line", j.from.video.Label)
	}
	if missed := a.between + a.outside; missed > 0 {
		j.notes, j.damaged = append(j.notes, fmt.Sprintf("%s lacks %d of the frames, so those are left out", j.from.video.Label, missed)), true
	}
	j.clip.Longer = a.next > a.placed+1 || hasFrame(ctx, j.reel, a.next)
	return nil
}

// hasFrame reports whether a reel goes on as far as frame n, though that may be unreadable.
func hasFrame(ctx context.Context, reel footage.Reel, n int64) bool {
	_, err := reel.Frame(ctx, n)
	return !errors.Is(err, io.EOF)
}
