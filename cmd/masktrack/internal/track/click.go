package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/picker"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
)

// click asks for all the seeds before any tracking starts, so that nobody has to wait between inputs.
func (r *run) click(ctx context.Context, jobs []*job) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return j.unusable != nil || j.Kind == footage.Live || exists(j.Path+CommandsSuffix)
	})
	for i, j := range jobs {
		if err := r.openEngine(ctx, j.search); err != nil {
			return err
		}
		window, err := media.OpenWindow()
		if err != nil {
			return err
		}
		err = j.click(ctx, window, fmt.Sprintf("%s (%d of %d)", j.name, i+1, len(jobs)))
		window.Close()
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted: the seeds of earlier inputs are saved")
		case errors.Is(err, picker.ErrClosed):
			return nil
		}
		j.unusable = err
	}
	return nil
}

// click saves what is clicked on an input as the commands file beside it.
func (j *job) click(ctx context.Context, window media.Window, title string) error {
	path := j.Path + CommandsSuffix
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	if err := cmp.Or(os.WriteFile(draft, nil, 0o666), os.Remove(draft)); err != nil { // better known before the clicking
		return fmt.Errorf("clicks cannot be saved beside it: %w", err)
	}
	reel, err := j.Open(j.Memory)
	if err != nil {
		return err
	}
	defer reel.Close()
	seeds, err := picker.Pick(ctx, window, reel, j.SeedFrame, title, j.preview)
	if len(seeds) == 0 {
		return err
	}
	var lines []byte
	for _, seed := range seeds {
		line, _ := seed.MarshalJSON() // its numbers are finite
		lines = append(append(lines, line...), '\n')
	}
	return cmp.Or(replace(path, draft, lines), err)
}

// preview finds the mask that tracking would start from.
func (j *job) preview(ctx context.Context, picture *media.Frame, seed command.Command) (*mask.Mask, error) {
	feed := j.startFeed(driver.Finding{})
	defer feed.close()
	result, _, err := feed.objects(ctx, picture, []command.Command{seed})
	if err != nil || len(result.Objects) == 0 {
		return nil, err
	}
	return result.Objects[0].Mask, nil
}
