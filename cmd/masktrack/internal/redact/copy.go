package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/overlay"
)

// write publishes a job's copy and its page, and returns the number of frames. It reports each with how far it has come.
func (r *run) write(ctx context.Context, j *job, advance func(fraction float64)) (frames int64, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	masks, err := checksum(j.masks)
	if err != nil {
		return 0, err
	}
	if len(j.freed.Unmatched(r.classes())) > 0 && outdated(j.page, masks) {
		j.freed = nil
		j.refuse("the masks were made anew, so ids may have changed and nobody is freed: check them on the page, and run this again")
	}
	review, err := surveyJob(ctx, j, r.Regions, r.Tracking.Interval)
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp(r.work, "")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	d := &draft{path: filepath.Join(scratch, "silent"+filepath.Ext(j.copy)), still: j.Kind == footage.Still, interval: r.Tracking.Interval}
	defer d.close()
	err = r.hideAll(ctx, j, func(c cue, hidden *media.Frame) error {
		advance(float64(c.Number) / float64(review.Frames))
		if err := review.illustrate(c, hidden); err != nil {
			hidden.Close()
			return err
		}
		return d.write(hidden)
	})
	if err == nil {
		err = d.finish()
	}
	if err == nil && j.Kind == footage.Video && !r.Mute && !j.Paged() {
		err = d.dub(ctx, j.Path)
	}
	if err != nil {
		return 0, err
	}
	page := filepath.Join(scratch, "page.html")
	if err := cmp.Or(review.write(page, masks), ctx.Err()); err != nil {
		return 0, err
	}
	if err := r.publish(d.path, j.copy); err != nil {
		return 0, err
	}
	return review.Frames, r.publish(page, j.page)
}

// hideAll hands over each frame of an input, hidden as its cue says. Frames and cues must pair off exactly.
func (r *run) hideAll(ctx context.Context, j *job, take func(cue, *media.Frame) error) error {
	script, err := openScript(j, r.Regions)
	if err != nil {
		return err
	}
	defer script.close()
	reel, err := j.Open(0)
	if err != nil {
		return err
	}
	defer reel.Close()
	var painter overlay.Painter
	for n := int64(0); ; n++ {
		picture, err := reel.Frame(ctx, n)
		ended := errors.Is(err, io.EOF)
		lost, _ := errors.AsType[footage.Lost](err)
		if lost.Damaged || err != nil && !ended {
			return err
		} else if lost.Signs != "" && !slices.Contains(j.notes, lost.Signs) { // a first pass that is reused says nothing
			j.notes = append(j.notes, lost.Signs)
		}
		c, err := script.next()
		switch unscripted := errors.Is(err, io.EOF); {
		case ended && unscripted:
			return nil
		case err != nil && !unscripted:
			return err
		case ended || unscripted || c.PTS != picture.PTS || c.size() != picture.Size():
			return script.found.unfit(n)
		}
		canvas, err := picture.Copy()
		if err != nil {
			return err
		}
		c.hide(&painter, canvas.Picture, r.Privacy)
		if err := take(c, canvas); err != nil {
			return fmt.Errorf("writing %s: %w", j.copy, err)
		}
	}
}

// A draft is a copy that does not have its name yet. It is made from pixels and sound alone, so no tag comes along.
type draft struct {
	path     string
	still    bool
	interval time.Duration
	encoder  *media.Encoder // nil until a video's first frame
	start    time.Duration  // of that frame
}

// write takes over a frame.
func (d *draft) write(f *media.Frame) (err error) {
	if d.still {
		defer f.Close()
		return writeStill(d.path, f)
	}
	if d.encoder == nil {
		if d.encoder, err = media.NewEncoder(d.path, d.interval, false); err != nil {
			f.Close()
			return err
		}
		d.start = f.PTS
	}
	return d.encoder.Write(f)
}

func writeStill(path string, f *media.Frame) error {
	img, err := f.Image(f.Size())
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if isJPEG(path) {
		return cmp.Or(jpeg.Encode(file, img, &jpeg.Options{Quality: 95}), file.Close())
	}
	return cmp.Or(png.Encode(file, img), file.Close())
}

func (d *draft) finish() error {
	if d.encoder == nil {
		return nil
	}
	defer d.close()
	return d.encoder.Finish()
}

// dub gives a finished video the sound of its source, if that has any.
func (d *draft) dub(ctx context.Context, source string) error {
	dubbed := filepath.Join(filepath.Dir(d.path), "dubbed.mp4")
	switch err := media.Dub(ctx, dubbed, d.path, d.start, source); {
	case err == nil:
		d.path = dubbed
	case !errors.Is(err, media.ErrNoSound):
		return fmt.Errorf("cannot copy its sound, which --mute leaves out: %w", err)
	}
	return nil
}

func (d *draft) close() {
	if d.encoder != nil {
		d.encoder.Close()
		d.encoder = nil
	}
}
