package track

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"masktrack/cmd/masktrack/internal/footage"
	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/picker"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/driver"
)

// A visit is an input's turn in the window.
type visit struct {
	*job
	given []command.Command // the commands that it has already
	finds bool              // those, or --follow, ask the finder
	lines string            // the results that those gave; empty if it has not been tracked
}

// click asks about all the inputs before any tracking starts, so that nobody has to wait between them. Those that have
// nothing yet come first, and then those with masks to correct.
func (r *run) click(ctx context.Context, jobs []*job, shared []command.Command) error {
	var fresh, tracked []visit
	for _, j := range jobs {
		if j.unusable != nil || j.Kind == footage.Live {
			continue
		}
		probe := *j
		_ = probe.prepare(shared) // what is wrong is told when the job itself is prepared
		if lines := cmp.Or(r.store.linesOf(&probe), r.store.unvouchedLinesOf(j)); lines != "" {
			tracked = append(tracked, visit{j, probe.commands, probe.finds(), lines})
		} else if !exists(j.Path + CommandsSuffix) {
			fresh = append(fresh, visit{j, probe.commands, probe.finds(), ""})
		}
	}
	visits := slices.Concat(fresh, tracked)
	for i, v := range visits {
		window, err := media.OpenWindow()
		if err != nil && v.lines != "" { // the same command must still resume where there is no screen
			v.notes = append(v.notes, "its masks are not shown: "+err.Error())
			return nil
		} else if err != nil {
			return err
		}
		if err := r.openEngine(ctx, v.search); err != nil {
			window.Close()
			return err
		}
		err = v.click(ctx, window, fmt.Sprintf("%s (%d of %d)", v.name, i+1, len(visits)))
		window.Close()
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted: the clicks on earlier inputs are saved")
		case errors.Is(err, picker.ErrClosed):
			return nil
		}
		v.unusable = err
	}
	return nil
}

// numbered matches the names that the picker and the engine choose.
var numbered = regexp.MustCompile(`object-(\d{1,9})\b`)

// click adds what is clicked on an input to the commands file beside it.
func (v visit) click(ctx context.Context, window media.Window, title string) error {
	path := v.Path + CommandsSuffix
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	if err := cmp.Or(os.WriteFile(draft, nil, 0o666), os.Remove(draft)); err != nil { // better known before the clicking
		return fmt.Errorf("clicks cannot be saved beside it: %w", err)
	}
	reel, err := v.Open(v.Memory)
	if err != nil {
		return err
	}
	defer reel.Close()
	s := picker.Subject{Reel: reel, Title: title, First: v.SeedFrame, Still: v.Kind == footage.Still, Preview: v.preview, Nearest: pointedAt}
	noteNames := func(text []byte) {
		for _, match := range numbered.FindAllSubmatch(text, -1) {
			n, _ := strconv.Atoi(string(match[1])) // it has only digits
			s.Taken = max(s.Taken, n)
		}
	}
	s.Finds = v.finds
	for _, c := range v.given {
		if c.Op == command.Seed || c.Op == command.Rename {
			s.Named = append(s.Named, cmp.Or(c.To, c.Name))
		}
		noteNames([]byte(c.Name + " " + c.To))
	}
	if v.lines != "" {
		results, err := openSpool(v.lines, noteNames)
		if err != nil {
			return err
		}
		defer results.file.Close()
		s.Tracked = func(n int64) ([]mask.Object, error) {
			if n >= results.len() { // --frames stopped before it
				return nil, nil
			}
			f, err := results.get(n)
			return f.Objects, err
		}
	}
	commands, err := picker.Pick(ctx, window, s)
	if len(commands) == 0 {
		return err
	}
	return cmp.Or(addCommands(path, draft, commands), err)
}

// addCommands keeps what a file has, as UTF-8.
func addCommands(path, draft string, commands []command.Command) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return err
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	for _, c := range commands {
		line, _ := c.MarshalJSON() // its numbers are finite
		text = append(append(text, line...), '\n')
	}
	return replace(path, draft, text)
}

// preview finds the mask that some commands give an object, with no memory of other frames. Each has the picture as a frame
// of its own, so that a correction is of a mask that is remembered, as it will be in tracking.
func (j *job) preview(ctx context.Context, picture *media.Frame, commands ...command.Command) (m *mask.Mask, err error) {
	feed := j.startFeed(driver.Finding{})
	defer feed.close()
	for _, c := range commands {
		result, _, err := feed.objects(ctx, picture, []command.Command{c})
		if err != nil || len(result.Objects) == 0 {
			return nil, err
		}
		m = result.Objects[0].Mask
	}
	return m, nil
}
